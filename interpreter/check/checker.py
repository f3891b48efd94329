"""Checks what a rewriter has done to a module."""

from __future__ import annotations

from dataclasses import asdict, replace
from time import monotonic

import numpy as np

from interpreter.check.blame import Bisector, Blame
from interpreter.check.history import History, Step
from interpreter.check.report import CheckReport, Finding, FunctionReport, MemoryRecord, SiteRecord, Status, StepRecord
from interpreter.progress import Progress
from interpreter.records import DiagnosticRecord, Place, as_text
from payload_ir import Diagnostic, Module, Severity
from payload_ir.execution.equivalence.comparison import Baseline, Settings, Trial, Verdict
from payload_ir.execution.equivalence.runners import definitions_in
from payload_ir.execution.equivalence.settings import CompiledRun, Function
from payload_ir.execution.machine.buffers import print_shape
from payload_ir.execution.machine.cells import Array
from payload_ir.execution.machine.faults import FaultKind
from payload_ir.execution.machine.memory import MemoryFigures
from payload_ir.execution.machine.running import functions_in
from payload_ir.ir.location import UNKNOWN
from payload_ir.ir.types import FunctionType
from payload_ir.rewriting.rewriter import Rewriter


class Checker:
    """Make it before the module is transformed, and give `history` to each engine as an observer.

    Only the last state is run, unless it is at fault: so a long script that is right costs no more than a short one.
    """

    def __init__(
        self,
        module: Module,
        rewriter: Rewriter,
        settings: Settings,
        progress: Progress | None = None,
        *,
        strict: bool = False,
        past: tuple[Module, History] | None = None,
    ) -> None:
        """It can also be made afterwards, given the `past`: a copy of the original, and the history since."""
        self._original, self.history = past or (module.clone(), History(rewriter))
        self.diagnostics: list[Diagnostic] = []
        self.culprits: list[Step | None] = []
        """The step that each finding blames."""
        self._is_strict = strict
        self._module = module
        self._progress, self._activity = progress, ""
        self._settings = replace(settings, tick=self._show_progress, compiler=self._compile)

    def run(self) -> CheckReport:
        report = CheckReport(seed=self._settings.seed, tolerance=self._settings.tolerance, strict=self._is_strict)
        originals, changed = functions_in(self._original), definitions_in(self._module)
        failures, severity = [], Severity.ERROR if self._is_strict else Severity.WARNING
        for number, (name, function) in enumerate(originals.items(), 1):
            self._begin(f"checking @{name} ({number} of {len(originals)})")
            baseline = Baseline(name, function, self._settings)
            verdict = baseline.judge(changed.get(name), self.history.states[-1].deallocated)
            report.functions.append(_function_report(baseline, verdict))
            if verdict.fault and verdict.witness:
                failures.append((baseline, verdict.witness, verdict.fault))
            elif obstacle := verdict.obstacle:
                message = f"@{name} is not checked: {obstacle.message}"
                self.diagnostics.append(replace(obstacle, severity=severity, message=message))
        if self._is_strict and not originals:
            self.diagnostics.append(Diagnostic(severity, "there is no function to check", self._module.location))
        with self.history.travelling():
            bisector = Bisector(self.history, self._module)
            for baseline, trial, fault in failures:
                self._begin(f"looking for the step that breaks @{baseline.name}")
                report.findings.append(self._finding(baseline, trial, bisector.blame(baseline, trial, fault)))
        return report

    def _begin(self, activity: str) -> None:
        self._activity = activity
        self._show_progress(0)

    def _show_progress(self, steps: int) -> None:
        if self._progress:
            self._progress.show(f"{self._activity}: {steps:,} steps")

    def _compile(self, function: Function, type: FunctionType, settings: Settings, is_original: bool) -> CompiledRun:
        from payload_ir.native.checking.running import CheckedKernel  # most checks never need the compiler

        start = monotonic()

        def waiting() -> None:
            if self._progress:
                self._progress.show(f"{self._activity}: as compiled code, {monotonic() - start:.0f} s")

        return CheckedKernel(function, type, settings, is_original, waiting)

    def _finding(self, baseline: Baseline, trial: Trial, blame: Blame) -> Finding:
        step, fault = blame.step, blame.fault
        inputs = [f"#{position} = {_abridged(array)}" for position, array in enumerate(trial.inputs.arrays)]
        diagnostic = _explain(baseline.name, blame)
        if inputs:
            spread = (
                ", with gaps in the buffers of open layout" if trial.inputs.gap and baseline.has_open_layout else ""
            )
            diagnostic.note(f"with the arguments {', '.join(inputs)}{spread}", baseline.function.location)
        self.diagnostics.append(diagnostic)
        self.culprits.append(step)
        return Finding(
            function=as_text(baseline.name),
            kind=fault.kind,
            message=as_text(fault.message),
            step=StepRecord(name=step.name, location=Place.of(step.location)) if step else None,
            location=Place.of(fault.location),
            sites=[SiteRecord(role=site.role, location=Place.of(site.location)) for site in fault.sites],
            inputs=inputs,
            diagnostic=DiagnosticRecord.of(diagnostic),
        )


def _explain(name: str, blame: Blame) -> Diagnostic:
    step, fault = blame.step, blame.fault
    if fault.kind is FaultKind.DIFFERENCE:
        effect = f"changes what @{name} does: {fault.message}"
    else:
        effect = f"causes a fault in @{name}: {fault.summary}"
    has_line = step is not None and step.location is not UNKNOWN
    error = Diagnostic(
        Severity.ERROR,
        f"{step or 'an edit that bypassed the rewriter'} {effect}",
        step.location if step and has_line else fault.location,
    )
    if has_line:
        error.note("it shows here in the payload", fault.location)
    for site in fault.sites:
        error.note(*site)
    for outer in step.inside if step else ():
        error.note(f"the step ran inside this '{outer.name}'", outer.location)
    for earlier in blame.unclear[:3]:
        error.note(f"the payload could not be run after {earlier}, which may be the cause instead", earlier.location)
    return error


def _abridged(array: Array) -> str:
    if not array.ndim:
        return str(array).lower()
    numbers = ", ".join(map(str, np.ravel(array)[:6]))
    return f"{print_shape(array.shape)} [{numbers.lower()}{', ...' * (array.size > 6)}]"


def _function_report(baseline: Baseline, verdict: Verdict) -> FunctionReport:
    status: Status = "failed" if verdict.fault else "not checked" if verdict.obstacle else "passed"
    return FunctionReport(
        name=as_text(verdict.name),
        location=Place.of(baseline.function.location),
        status=status,
        trials=verdict.trials,
        reason=as_text(verdict.obstacle.message) if verdict.obstacle else None,
        ran_as="compiled" if verdict.is_compiled else "machine" if verdict.trials else None,
        before=_memory_record(verdict.before),
        after=_memory_record(verdict.after),
    )


def _memory_record(figures: MemoryFigures | None) -> MemoryRecord | None:
    return MemoryRecord(**asdict(figures)) if figures else None
