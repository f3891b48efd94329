"""The steps of a run, nested as they were executed, with their times and outcomes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from time import perf_counter

from interpreter.core.engine import Engine, StepObserver
from interpreter.records import Place, as_text
from interpreter.report.layout import ShallowPrinter
from interpreter.report.places import Places, shortened
from interpreter.report.trace import Rollback, Step
from payload_ir import Diagnostic, DiagnosticError, Operation, Value
from payload_ir.ir.graph import Block
from payload_ir.rewriting.events import Event, PassFinished, PassStarted
from payload_ir.rewriting.listeners import Listener
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.symbols import symbol_name
from transform_ops.ops.tune import TunedAlternatives
from transform_ops.schema import Silenceable, TransformOp


class StepLog(Listener, StepObserver):
    """All that `--timing` needs. A subclass can look at the state at each moment, off the clock."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.latest: dict[Operation, int] = {}
        """The last step of each transform op."""
        self.places = Places()
        self.moment = 0
        self._open: list[tuple[int, float]] = []
        """The steps that are running, with their starting times."""
        self._silenceable: dict[int, Diagnostic] = {}
        self._last_failure: tuple[DiagnosticError, int] | None = None
        """While one is on its way out: it, and the step in which it arose."""
        self._printers: dict[Operation, ShallowPrinter] = {}
        self._texts: dict[Operation, str] = {}
        self.overhead = 0.0

    @property
    def running(self) -> int | None:
        return self._open[-1][0] if self._open else None

    def follow(self, root: Operation, rewriter: Rewriter) -> None:
        """Call this before the first step."""
        rewriter.attach(self)

    def on_event(self, event: Event) -> None:
        """The passes of a pipeline are steps inside that of its flag."""
        if not isinstance(event, PassStarted | PassFinished) or not self._open:
            return
        in_pipeline = self.steps[self._open[0][0]].name == "--pass-pipeline"
        if in_pipeline and isinstance(event, PassStarted) and len(self._open) == 1:
            target = f"@{symbol}" if (symbol := symbol_name(event.op)) else event.op.name
            with self.off_the_clock() as now:
                self._start(event.name, as_text(f"{event.name} on {target}"), None, None, now)
        elif in_pipeline and isinstance(event, PassFinished) and len(self._open) == 2:
            self._finish(None, None)

    def observe(self, engine: Engine | None) -> None:
        """Called at each moment. Passes have no engine."""

    def step_started(self, op: TransformOp, engine: Engine) -> None:
        with self.off_the_clock() as now:
            self.latest[op] = len(self.steps)
            self._start(op.name, self._text_of(op), self.places.place(op.location), engine, now)

    def step_finished(self, op: TransformOp, engine: Engine, failure: DiagnosticError | None) -> None:
        engine.rewriter.on_roll_back(partial(self._undo, self._finish(engine, failure)))

    def _undo(self, step: Step) -> None:
        """The payload is next looked at when the rollback is over."""
        cause = self._last_failure[1] if self._last_failure else self.running
        step.undone = Rollback(moment=self.moment + 1, cause=cause)
        if step.outcome == "applied":
            step.outcome = "rolled back"

    def block_entered(self, block: Block) -> None:
        if self.running is None or block.region is None or (owner := block.parent) is None:
            return
        blocks = self.steps[self.running].blocks
        if symbol := symbol_name(owner):
            blocks.append(as_text(f"@{symbol}"))
        elif isinstance(owner, TransformOp) and owner.repeats:
            blocks.append(f"iteration {len(blocks) + 1}")
        elif isinstance(owner, TunedAlternatives):  # as `--knob` makes the choice
            blocks.append(as_text(f"{owner.key}={list(owner.regions).index(block.region)}"))
        elif len(owner.regions) > 1:
            blocks.append(f"region {list(owner.regions).index(block.region) + 1}")

    @contextmanager
    def running_pass(self, flag: str) -> Iterator[None]:
        with self.off_the_clock() as now:
            self._start(as_text(f"--{flag.partition('=')[0]}"), as_text(f"--{flag}"), None, None, now)
        try:
            yield
        except DiagnosticError as failure:
            while self._open:
                self._finish(None, failure)
            raise
        self._finish(None, None)

    def close(self, errors: Sequence[Diagnostic]) -> None:
        """Only now is it known which silenceable failures nothing silenced."""
        while self._open:
            self._finish(None, None).outcome = "failed"
        fatal = set(map(id, errors))
        for number, diagnostic in self._silenceable.items():
            self.steps[number].outcome = "failed" if id(diagnostic) in fatal else "silenced"
        self._advance(None)

    def name_of(self, handle: Value) -> str:
        assert handle.block is not None and handle.block.parent is not None
        return self._printer_for(handle.block.parent).lasting_names.of(handle)

    @contextmanager
    def off_the_clock(self) -> Iterator[float]:
        """Gives the time, by a clock that stands still in here."""
        entered = perf_counter()
        yield entered - self.overhead
        self.overhead += perf_counter() - entered

    def _advance(self, engine: Engine | None) -> None:
        self.moment += 1
        self.observe(engine)

    def _start(self, name: str, text: str, place: Place | None, engine: Engine | None, now: float) -> None:
        self._advance(engine)
        step = Step(name=name, text=text, location=place, parent=self.running, start=self.moment, end=self.moment)
        if step.parent is not None and (blocks := self.steps[step.parent].blocks):
            step.block = len(blocks) - 1
        self._last_failure = None
        self._open.append((len(self.steps), now))
        self.steps.append(step)

    def _finish(self, engine: Engine | None, failure: DiagnosticError | None) -> Step:
        with self.off_the_clock() as now:
            self._advance(engine)
            number, started = self._open.pop()
            step = self.steps[number]
            step.end, step.seconds = self.moment, round(now - started, 6)
            if failure is None:
                self._last_failure = None
            else:
                step.outcome, step.failure = "failed", list(map(self.places.diagnostic, failure.diagnostics))
                if self._last_failure is None or self._last_failure[0] is not failure:
                    self._last_failure = failure, number
            if isinstance(failure, Silenceable) and failure.diagnostics:
                self._silenceable[number] = failure.diagnostics[0]
        return step

    def _printer_for(self, op: Operation) -> ShallowPrinter:
        sequence = [op, *(outer for outer in op.ancestors() if outer.dialect == "transform")][-1]
        if sequence not in self._printers:
            self._printers[sequence] = ShallowPrinter(sequence, unique_names=False)
        return self._printers[sequence]

    def _text_of(self, op: Operation) -> str:
        if op not in self._texts:
            lines = self._printer_for(op).parts(op, "")
            self._texts[op] = shortened(" ".join(line.strip() for line in lines if isinstance(line, str)))
        return self._texts[op]
