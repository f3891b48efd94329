"""Runs functions before and after a transform on the same inputs, and compares what they do."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import NamedTuple

from payload_ir.dialects import func
from payload_ir.execution.equivalence.correspondence import Correspondence
from payload_ir.execution.equivalence.differences import contents_difference, output_difference
from payload_ir.execution.equivalence.inputs import InputGenerator, Inputs
from payload_ir.execution.machine.faults import ExecutionError, Fault, FaultKind
from payload_ir.execution.machine.limits import Limits
from payload_ir.execution.machine.memory import MemoryFigures
from payload_ir.execution.machine.outcome import Ending, Execution
from payload_ir.execution.machine.running import functions_in, run_function
from payload_ir.ir.diagnostics import Diagnostic
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import AnyTensorType, MemRefType


@dataclass(frozen=True)
class Settings:
    trials: int | None = None
    """None leaves it to the input generator."""
    seed: int = 0
    tolerance: float | None = None
    """Floats agree within this times the larger of 1 and the original. None chooses it by their type."""
    limits: Limits = field(default_factory=Limits)
    tick: Callable[[int], None] | None = None

    def __post_init__(self) -> None:
        if (self.trials is not None and self.trials < 1) or not (self.tolerance or 0) >= 0:
            raise ValueError("there must be at least one trial, and the tolerance can't be negative")


class Trial(NamedTuple):
    """Inputs on which the original function runs to its end."""

    inputs: Inputs
    original: Execution
    ending: Ending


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

    def trials(self) -> Iterator[Trial]:
        """Raises ExecutionError if the function can't be run, or faults on all inputs."""
        settings, function = self._settings, self.function
        generator = InputGenerator(function, settings.seed, settings.limits.memory)
        rejections: list[Fault] = []
        found = False
        for number in range(generator.trial_count(settings.trials)):
            for inputs in generator.candidates(number):
                run = run_function(
                    function,
                    inputs.arrays,
                    settings.limits,
                    gap=inputs.gap,
                    tick=settings.tick,
                    clock=count(1).__next__,
                )
                if run.ending:
                    found = True
                    yield Trial(inputs, run, run.ending)
                    break
                rejections.append(run.faults[-1])
        if not found:
            fault = rejections[0]
            raise ExecutionError(f"the original faults on every input tried, with {fault.summary}", fault.location)

    def judge(self, changed: func.Func | None, deallocated: Container[str]) -> Verdict:
        """Leaks count in the functions that `deallocated` names."""
        verdict = Verdict(self.name)
        try:
            for trial in self.trials():
                run, verdict.fault = self.repeat(trial, changed, deallocated)
                verdict.trials += 1
                if verdict.before is None:
                    verdict.before, verdict.after = trial.original.memory, run.memory if run.finished else None
                if verdict.fault:
                    verdict.witness = trial
                    break
        except ExecutionError as error:
            verdict.obstacle = error.diagnostics[0]
        return verdict

    def repeat(
        self, trial: Trial, changed: func.Func | None, deallocated: Container[str]
    ) -> tuple[Execution, Fault | None]:
        """Runs the changed function on the inputs of a trial. Raises ExecutionError if it can't."""
        if changed is None:
            raise ExecutionError("it no longer exists", self.function.location)
        settings, correspondence = self._settings, Correspondence(self.function, changed, self._settings.tolerance)
        arguments = [*trial.inputs.arrays, *correspondence.out_parameters(trial.ending)]
        run = run_function(
            changed, arguments, settings.limits, gap=trial.inputs.gap, tick=settings.tick, clock=count(1).__next__
        )
        if run.ending is None:
            return run, run.faults[-1]
        if difference := self._difference(trial, run, run.ending, correspondence):
            known = {fault.message for fault in trial.original.faults}
            return run, next((fault for fault in run.faults if fault.message not in known), difference)
        # A program that freed all its buffers has had its deallocation step.
        tidy = run.leaks and trial.original.memory.frees and not trial.ending.leaks and not self._has_tensors
        return run, next((leak.fault for leak in run.ending.leaks if tidy or leak.holder in deallocated), None)

    def _difference(self, trial: Trial, run: Execution, ending: Ending, correspondence: Correspondence) -> Fault | None:
        tolerance = self._settings.tolerance
        for subject, expected, actual in correspondence.pairs(trial.ending, ending):
            if message := contents_difference(subject, expected, actual, tolerance):
                return Fault(FaultKind.DIFFERENCE, message, ending.location)
        if found := output_difference(trial.original.tokens, run.tokens, tolerance):
            message, number = found
            return Fault(FaultKind.DIFFERENCE, message, number.location if number else ending.location)
        return None


def compare(
    before: Operation, after: Operation, *, leaks: bool = False, settings: Settings | None = None
) -> Sequence[Verdict]:
    """A verdict on each function of `before`. With `leaks`, a buffer that `after` does not free is a fault."""
    changed = functions_in(after)
    return [
        Baseline(name, function, settings or Settings()).judge(changed.get(name), changed if leaks else ())
        for name, function in functions_in(before).items()
    ]


def assert_same_behaviour(
    before: Operation, after: Operation, *, leaks: bool = False, settings: Settings | None = None
) -> Sequence[Verdict]:
    """For tests: like `compare`, but every function must be checked, and pass."""
    verdicts = compare(before, after, leaks=leaks, settings=settings)
    for verdict in verdicts:
        if problem := verdict.fault or verdict.obstacle:
            inputs = f"\ninputs: {verdict.witness.inputs.arrays}" if verdict.witness else ""
            raise AssertionError(f"@{verdict.name}: {problem}{inputs}\n\nbefore:\n{before}\n\nafter:\n{after}")
    return verdicts
