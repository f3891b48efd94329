"""Records a whole run: its steps, and the payload and the handles at each."""

from __future__ import annotations

from collections.abc import Sequence

from interpreter.check import history
from interpreter.check.report import CheckReport
from interpreter.core.engine import Engine
from interpreter.records import as_text
from interpreter.report.handles import HandleHistory
from interpreter.report.payload import PayloadHistory
from interpreter.report.plans import arena_record
from interpreter.report.steps import StepLog
from interpreter.report.trace import Operand, Remark, Run
from payload_ir import Diagnostic, Operation
from payload_ir.rewriting.events import Event, PassStarted
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.allocation.planning.plan import MemoryPlan, PlanObservers
from transform_ops.schema import TransformOp


class Recorder(StepLog):
    """Give it to the engine as an observer."""

    def __init__(self) -> None:
        super().__init__()
        self._payload: PayloadHistory | None = None
        self._handles: HandleHistory | None = None
        self._explained: dict[int, tuple[Diagnostic, Remark, list[Operation]]] = {}
        """The remarks since the last moment, by identity: one can be both reported and given as an explanation."""
        self._started: list[int | None] = []
        """The step of each transform op and each pass, in the order by which the check numbers them."""

    def follow(self, root: Operation, rewriter: Rewriter) -> None:
        """Also takes the remarks that go through the rewriter, and asks it for explanations."""
        super().follow(root, rewriter)
        self._payload = PayloadHistory(root, self.places, lambda: self.running)
        self._handles = HandleHistory(self.name_of, self._payload.target, self.latest)
        rewriter.attach(self._payload)
        report = rewriter.report

        def note_and_report(diagnostic: Diagnostic) -> None:
            self.note(diagnostic)
            report(diagnostic)

        rewriter.report, rewriter.explain = note_and_report, self.note
        rewriter.memo(PlanObservers).callbacks.append(self._note_plan)

    def note(self, diagnostic: Diagnostic, about: Sequence[Operation] = ()) -> None:
        """Adds a remark to the running step."""
        if self.running is None:
            return
        if id(diagnostic) not in self._explained:
            remark = Remark(diagnostic=self.places.diagnostic(diagnostic))
            self.steps[self.running].remarks.append(remark)
            self._explained[id(diagnostic)] = diagnostic, remark, []
        self._explained[id(diagnostic)][2].extend(about)

    def _note_plan(self, plan: MemoryPlan) -> None:
        if self.running is not None and self._payload is not None:
            with self.off_the_clock():
                numbers = self._payload.origins.numbers
                self.steps[self.running].arenas += [arena_record(plan, arena, numbers) for arena in plan.arenas]
                for remark in plan.unplanned:
                    self.note(remark)

    def on_event(self, event: Event) -> None:
        super().on_event(event)
        if isinstance(event, PassStarted):
            self._started.append(self.running)

    def observe(self, engine: Engine | None) -> None:
        if self._payload is None or self._handles is None:
            return
        origins = self._payload.origins
        explained = [(remark, origins.outcome_of(ops)) for _, remark, ops in self._explained.values()]
        self._explained.clear()
        self._payload.advance(self.moment)
        for remark, ops in explained:
            remark.about = origins.shown(ops)
        self._handles.advance(engine.table.bindings if engine else {}, self.moment)

    def step_started(self, op: TransformOp, engine: Engine) -> None:
        super().step_started(op, engine)
        self._started.append(self.running)
        assert self._handles is not None
        with self.off_the_clock():
            consumed = op.consumed_positions()
            self.steps[-1].operands = [
                Operand(handle=self._handles.number_of(engine.table.bindings[handle]), consumed=position in consumed)
                for position, handle in enumerate(op.operands)
            ]

    def blame(self, finding: int, culprit: history.Step) -> None:
        if culprit.number and (step := self._started[culprit.number - 1]) is not None:
            self.steps[step].findings.append(finding)

    def run(self, title: str, printed: Sequence[Diagnostic], check: CheckReport | None = None) -> Run:
        """Call `close` first. A payload that could not be read has only its diagnostics."""
        payload = self._payload
        return Run(
            title=as_text(title),
            failed=any(diagnostic.is_failure for diagnostic in printed),
            diagnostics=list(map(self.places.diagnostic, printed)),
            last_moment=self.moment,
            steps=self.steps,
            ops=payload.origins.records if payload else [],
            undone_replacements=payload.origins.undone_replacements if payload else [],
            lines=payload.weave.lines() if payload else [],
            handles=self._handles.records if self._handles else [],
            buffers=payload.buffers.buffers if payload else [],
            releases=payload.buffers.releases if payload else [],
            excerpts=self.places.excerpts,
            check=check,
        )
