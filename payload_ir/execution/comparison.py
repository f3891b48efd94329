"""Runs functions before and after a transform on the same inputs, and compares what they do."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from payload_ir.dialects import func
from payload_ir.execution.differences import contents_difference, output_difference
from payload_ir.execution.faults import ExecutionError, Fault, FaultKind
from payload_ir.execution.inputs import InputGenerator, Inputs
from payload_ir.execution.limits import Limits
from payload_ir.execution.memory import MemoryFigures
from payload_ir.execution.running import Blank, Contents, Execution, functions_in, run_function
from payload_ir.ir.diagnostics import Diagnostic
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Type
from payload_ir.ir.types import AnyMemRefType, AnyTensorType, MemRefType, ShapedType


@dataclass(frozen=True)
class Settings:
    trials: int = 8
    seed: int = 0
    tolerance: float | None = None
    """Floats agree within this times the larger of 1 and the original. None chooses it by their type."""
    limits: Limits = field(default_factory=Limits)
    tick: Callable[[int], None] | None = None

    def __post_init__(self) -> None:
        if self.trials < 1 or not (self.tolerance is None or self.tolerance >= 0):
            raise ValueError("there must be at least one trial, and the tolerance can't be negative")


class Trial(NamedTuple):
    """Inputs on which the original function runs to its end."""

    inputs: Inputs
    original: Execution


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
        return any(isinstance(value.type, AnyTensorType) for op in self.function.walk() for value in op.operands)

    def trials(self) -> Iterator[Trial]:
        """Raises ExecutionError if the function can't be run, or faults on all inputs."""
        settings, function = self._settings, self.function
        generator = InputGenerator(function, settings.seed, settings.limits.memory)
        rejections: list[Fault] = []
        found = False
        for number in range(settings.trials if function.function_type.inputs else 1):
            for inputs in generator.candidates(number):
                run = run_function(function, inputs.arrays, settings.limits, gap=inputs.gap, tick=settings.tick)
                if run.finished:
                    found = True
                    yield Trial(inputs, run)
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
        original, settings = trial.original, self._settings
        outputs = _out_parameters(self.function, changed)
        arguments = [*trial.inputs.arrays, *(Blank(original._results[at].cells.shape) for at in outputs)]
        run = run_function(changed, arguments, settings.limits, gap=trial.inputs.gap, tick=settings.tick)
        if not run.finished:
            return run, run.faults[-1]
        if difference := self._difference(original, run, changed, outputs):
            known = {fault.message for fault in original.faults}
            return run, next((fault for fault in run.faults if fault.message not in known), difference)
        # A program that freed all its buffers has had its deallocation step.
        tidy = original.memory.frees and not original._leaks and not self._has_tensors
        return run, next((leak.fault for leak in run._leaks if tidy or leak.holder in deallocated), None)

    def _difference(self, original: Execution, run: Execution, changed: func.Func, outputs: list[int]) -> Fault | None:
        tolerance, end = self._settings.tolerance, run._end or changed.location
        pairs = [
            *self._result_pairs(original, run, changed, outputs),
            *((f"argument #{at}", old, run._buffers[at]) for at, old in original._buffers.items()),
            *((f"@{name}", old, run._globals[name]) for name, old in original._globals.items() if name in run._globals),
        ]
        for subject, expected, actual in pairs:
            if message := contents_difference(subject, expected, actual, tolerance):
                return Fault(FaultKind.DIFFERENCE, message, end)
        if found := output_difference(original._output, run._output, tolerance):
            return Fault(FaultKind.DIFFERENCE, found[0], found[1].location if found[1] else end)
        return None

    def _result_pairs(
        self, original: Execution, run: Execution, changed: func.Func, outputs: list[int]
    ) -> Iterator[tuple[str, Contents, Contents]]:
        """A result that is no longer returned is looked for in the buffers that were passed in."""
        old_types, first_output = self.function.function_type.results, len(self.function.function_type.inputs)
        returned = list(zip(changed.function_type.results, run._results, strict=True))
        missing = len(old_types) - len(outputs) - len(returned)
        for at, (type, expected) in enumerate(zip(old_types, original._results, strict=True)):
            if at in outputs:
                yield f"result #{at}", expected, run._buffers[first_output + outputs.index(at)]
                continue
            is_next = bool(returned) and _corresponds(type, returned[0][0])
            if missing > 0 and _is_array(type) and not (is_next and self._agree(expected, returned[0][1])):
                homes = [it for it in run._buffers.values() if it.cells.shape == expected.cells.shape]
                home = next((it for it in homes if self._agree(expected, it)), None)
                if home is not None or (homes and not is_next):
                    missing -= 1
                    yield f"result #{at}, now left in an argument,", expected, homes[-1] if home is None else home
                    continue
            if not is_next:
                raise _signature_changed(changed)
            yield f"result #{at}", expected, returned.pop(0)[1]

    def _agree(self, expected: Contents, actual: Contents) -> bool:
        return contents_difference("", expected, actual, self._settings.tolerance) is None


def _is_array(type: Type) -> bool:
    return isinstance(type, AnyTensorType | AnyMemRefType)


def _corresponds(old: Type, new: Type) -> bool:
    """Whether a value of one type can stand for one of the other, as a buffer does for a tensor."""
    if isinstance(old, ShapedType) and isinstance(new, ShapedType) and _is_array(old) and _is_array(new):
        return old.element is new.element and (isinstance(old, AnyTensorType) or isinstance(new, AnyMemRefType))
    return old is new


def _signature_changed(changed: func.Func) -> ExecutionError:
    return ExecutionError(f"its type became {changed.function_type}, which the check can't map", changed.location)


def _out_parameters(original: func.Func, changed: func.Func) -> list[int]:
    """The results that have become extra arguments."""
    old, new = original.function_type, changed.function_type
    extra = new.inputs[len(old.inputs) :]
    moved = [at for at, type in enumerate(old.results) if _is_array(type)] if extra else []
    expected = [*old.inputs, *(old.results[at] for at in moved)]
    if len(expected) != len(new.inputs) or not all(map(_corresponds, expected, new.inputs)):
        raise _signature_changed(changed)
    return moved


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
