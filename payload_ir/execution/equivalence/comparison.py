"""Runs functions before and after a transform on the same inputs, and compares what they do."""

from __future__ import annotations

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from payload_ir.dialects import func
from payload_ir.execution.equivalence.correspondence import Correspondence
from payload_ir.execution.equivalence.differences import Output, Unlike, paired_contents, paired_prints
from payload_ir.execution.equivalence.inputs import Inputs
from payload_ir.execution.equivalence.rounding import needs_second_look, not_explained_by_rounding
from payload_ir.execution.equivalence.settings import Settings
from payload_ir.execution.equivalence.trials import Trial, TrialSearch
from payload_ir.execution.equivalence.widening import in_doubles, rounds_new_constants, wide_limits
from payload_ir.execution.machine.cells import Array
from payload_ir.execution.machine.faults import ExecutionError, Fault
from payload_ir.execution.machine.memory import MemoryFigures
from payload_ir.execution.machine.outcome import Execution
from payload_ir.execution.machine.running import functions_in
from payload_ir.ir.diagnostics import Diagnostic, Severity
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import AnyTensorType, MemRefType
from payload_ir.plugins import Plugin, registry_with
from payload_ir.schema.registry import active_registry

__all__ = ["Baseline", "Settings", "Trial", "Verdict", "assert_same_behaviour", "compare"]


@dataclass
class Verdict:
    """On one function. It passed if there is neither a fault nor an obstacle."""

    name: str
    trials: int = 0
    fault: Fault | None = None
    witness: Trial | None = None
    obstacle: Diagnostic | None = None
    """Why the function was not checked."""
    before: MemoryFigures | None = None
    after: MemoryFigures | None = None
    """The figures are those of the first trial."""
    is_blind: bool = False
    """Whether the obstacle is only that the results tell nothing. Faults and leaks were still looked for."""


class Baseline:
    """What one function did before it was transformed."""

    def __init__(self, name: str, function: func.Func, settings: Settings) -> None:
        self.name, self.function, self._settings = name, function, settings

    @property
    def has_open_layout(self) -> bool:
        return any(isinstance(type, MemRefType) and type.layout for type in self.function.function_type.inputs)

    @cached_property
    def _has_tensors(self) -> bool:
        return any(isinstance(value.type, AnyTensorType) for op in self.function.root.walk() for value in op.operands)

    @cached_property
    def _in_doubles(self) -> func.Func | None:
        return in_doubles(self.function)

    def judge(self, changed: func.Func | None, deallocated: Container[str]) -> Verdict:
        """Leaks count in the functions that `deallocated` names."""
        verdict = Verdict(self.name)
        blindness: list[bool] = []
        try:
            for trial in TrialSearch(self.function, self._settings):
                run, verdict.fault = self.repeat(trial, changed, deallocated)
                verdict.trials += 1
                if verdict.before is None:
                    verdict.before, verdict.after = trial.original.memory, run.memory if run.finished else None
                if verdict.fault:
                    verdict.witness = trial
                    return verdict
                if trial.information.elements and not trial.inputs.recipe.may_idle:
                    blindness.append(trial.information.is_blind)
        except ExecutionError as error:
            verdict.obstacle = error.diagnostics[0]
            return verdict
        if blindness and all(blindness):
            reason = "its results tell nothing: they are all NaN, infinite or undefined, whatever numbers were tried"
            verdict.obstacle, verdict.is_blind = Diagnostic(Severity.ERROR, reason, self.function.location), True
        return verdict

    def repeat(
        self, trial: Trial, changed: func.Func | None, deallocated: Container[str]
    ) -> tuple[Execution, Fault | None]:
        """Runs the changed function on the inputs of a trial. Raises ExecutionError if it can't."""
        if changed is None:
            raise ExecutionError("it no longer exists", self.function.location)
        rerun = _Rerun(self.function, trial.original, changed, trial.inputs, self._settings)
        if (run := rerun.execution).ending is None:
            return run, run.faults[-1]
        if difference := self._difference(rerun, changed, trial.inputs):
            known = {fault.message for fault in trial.original.faults}
            return run, next((fault for fault in run.faults if fault.message not in known), difference)
        # A program that freed all its buffers has had its deallocation step.
        tidy = run.leaks and trial.original.memory.frees and not trial.ending.leaks and not self._has_tensors
        return run, next((leak.fault for leak in run.ending.leaks if tidy or leak.holder in deallocated), None)

    def _difference(self, rerun: _Rerun, changed: func.Func, inputs: Inputs) -> Fault | None:
        try:
            outputs = rerun.outputs()
        except Unlike as unlike:
            return unlike.fault
        tolerance = self._settings.tolerance
        verdicts = self._second_look(outputs, changed, inputs) if tolerance is None else None
        for output, wrong in zip(outputs, verdicts or (it.wrong(tolerance) for it in outputs), strict=True):
            if wrong.any():
                return output.fault_at(wrong)
        return None

    def _second_look(self, outputs: Sequence[Output], changed: func.Func, inputs: Inputs) -> list[Array] | None:
        """The wrong elements of each output, as runs in doubles tell them. None if these can't or need not be had."""
        if not needs_second_look(outputs) or (original := self._in_doubles) is None:
            return None
        settings = replace(self._settings, limits=wide_limits(self._settings.limits))
        with suppress(ExecutionError, Unlike):
            reference = settings.run(original, inputs.arrays, inputs.gap)
            if not reference.finished:
                return None
            wide = None if rounds_new_constants(self.function, changed) else in_doubles(changed)
            rerun = _Rerun(original, reference, wide, inputs, settings) if wide else None
            if rerun and rerun.execution.finished and _line_up(outputs, pairs := rerun.outputs()):
                return list(map(not_explained_by_rounding, outputs, pairs))
            if _line_up(outputs, pairs := _outputs(reference, reference, Correspondence(original, original, None))):
                return [output.wrong(None, exact.expected) for output, exact in zip(outputs, pairs, strict=True)]
        return None


class _Rerun:
    """A changed function, run on the inputs of a run of the original that has ended."""

    def __init__(
        self, original: func.Func, first: Execution, changed: func.Func, inputs: Inputs, settings: Settings
    ) -> None:
        assert first.ending is not None
        self._first, self._correspondence = first, Correspondence(original, changed, settings.tolerance)
        arguments = [*inputs.arrays, *self._correspondence.out_parameters(first.ending)]
        self.execution = settings.run(changed, arguments, inputs.gap)

    def outputs(self) -> list[Output]:
        return _outputs(self._first, self.execution, self._correspondence)


def _outputs(first: Execution, second: Execution, correspondence: Correspondence) -> list[Output]:
    assert first.ending is not None and second.ending is not None
    end = second.ending.location
    contents = [paired_contents(*pair, end) for pair in correspondence.pairs(first.ending, second.ending)]
    return [*contents, *paired_prints(first.tokens, second.tokens, end)]


def _line_up(first: Sequence[Output], second: Sequence[Output]) -> bool:
    return [it.expected.shape for it in first] == [it.expected.shape for it in second]


def compare(
    before: Operation,
    after: Operation,
    *,
    leaks: bool = False,
    settings: Settings | None = None,
    plugins: Sequence[Plugin] = (),
) -> Sequence[Verdict]:
    """A verdict on each function of `before`. With `leaks`, a buffer that `after` does not free is a fault.

    `plugins` are needed for their models of built-in ops; those of their own ops count in any case.
    """
    changed = functions_in(after)
    with (registry_with(plugins) if plugins else active_registry()).activated():
        return [
            Baseline(name, function, settings or Settings()).judge(changed.get(name), changed if leaks else ())
            for name, function in functions_in(before).items()
        ]


def assert_same_behaviour(
    before: Operation,
    after: Operation,
    *,
    leaks: bool = False,
    settings: Settings | None = None,
    plugins: Sequence[Plugin] = (),
    strict: bool = False,
) -> Sequence[Verdict]:
    """For tests: like `compare`, but every function must run, and pass.

    With `strict`, its results must also tell something.
    """
    verdicts = compare(before, after, leaks=leaks, settings=settings, plugins=plugins)
    for verdict in verdicts:
        if (problem := verdict.fault or verdict.obstacle) and (strict or not verdict.is_blind):
            inputs = f"\ninputs: {verdict.witness.inputs.arrays}" if verdict.witness else ""
            raise AssertionError(f"@{verdict.name}: {problem}{inputs}\n\nbefore:\n{before}\n\nafter:\n{after}")
    return verdicts
