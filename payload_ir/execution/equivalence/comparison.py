"""Runs functions before and after a transform on the same inputs, and compares what they do."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from payload_ir.dialects import func, llvm
from payload_ir.execution.equivalence.correspondence import Correspondence, type_before_lowering
from payload_ir.execution.equivalence.differences import Output, Unlike, paired_contents, paired_prints
from payload_ir.execution.equivalence.information import information_in
from payload_ir.execution.equivalence.inputs import Inputs
from payload_ir.execution.equivalence.recipes import SCHEDULE, Recipe
from payload_ir.execution.equivalence.rounding import needs_second_look, not_explained_by_rounding
from payload_ir.execution.equivalence.runners import Runner
from payload_ir.execution.equivalence.settings import Function, Settings
from payload_ir.execution.equivalence.trials import STEPS_FOR_TILES, Trial, TrialSearch
from payload_ir.execution.equivalence.weights import with_weights_filled
from payload_ir.execution.equivalence.widening import in_doubles, rounds_new_constants, wide_limits
from payload_ir.execution.machine.cells import Array
from payload_ir.execution.machine.faults import ExecutionError, Fault
from payload_ir.execution.machine.memory import MemoryFigures
from payload_ir.execution.machine.outcome import Execution
from payload_ir.execution.machine.running import functions_in
from payload_ir.ir.caching import cached_property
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
    is_compiled: bool = False
    """Whether the changed function ran as compiled code."""


class _Version(NamedTuple):
    """A changed function, which is compiled at most once for all trials."""

    runner: Runner
    in_doubles: Callable[[], Runner | None]


class Baseline:
    """What one function did before it was transformed."""

    def __init__(self, name: str, function: func.Func, settings: Settings) -> None:
        self.name, self.function, self._settings = name, with_weights_filled(function, settings.seed), settings
        self._original = Runner(self.function, settings, is_original=True)
        self._is_slow = False
        """Whether a changed version was compiled. The others then are too, without a try on the machine."""

    @property
    def has_open_layout(self) -> bool:
        return any(isinstance(type, MemRefType) and type.layout for type in self.function.function_type.inputs)

    @cached_property
    def _has_tensors(self) -> bool:
        return any(isinstance(value.type, AnyTensorType) for op in self.function.root.walk() for value in op.operands)

    @cached_property
    def _in_doubles(self) -> Runner | None:
        return self._widened(self._original, is_original=True)

    def _widened(self, narrow: Runner, *, is_original: bool = False) -> Runner | None:
        wide = in_doubles(narrow.function) if isinstance(narrow.function, func.Func) else None
        settings = replace(self._settings, limits=wide_limits(self._settings.limits))
        return Runner(wide, settings, is_original=is_original, is_slow=narrow.is_compiled) if wide else None

    def _version(self, changed: Function | None) -> _Version:
        if changed is None:
            raise ExecutionError("it no longer exists", self.function.location)
        changed = with_weights_filled(changed, self._settings.seed)
        type = type_before_lowering(self.function.function_type, changed) if isinstance(changed, llvm.Func) else None
        runner = Runner(changed, self._settings, type, is_slow=self._is_slow)

        def widened() -> Runner | None:
            return None if rounds_new_constants(self.function, runner.function) else self._widened(runner)

        return _Version(runner, cache(widened))

    def trials(self, given: Sequence[Array] | None = None) -> Iterator[Trial]:
        """Starts with a trial on the `given` arguments. Iterating raises ExecutionError if the function can't run."""
        if given is not None:
            run = self._original.run(given, 0)
            if run.ending is None:
                raise ExecutionError.of([run.faults[-1].as_diagnostic()])
            inputs = Inputs(list(given), 0, Recipe(0, *SCHEDULE[0]))
            yield Trial(inputs, run, run.ending, information_in(run.ending, run.tokens, inputs.arrays))
        yield from TrialSearch(self.function, self._settings, self._original)

    def judge(
        self, changed: Function | None, deallocated: Container[str], trials: Sequence[Trial] | None = None
    ) -> Verdict:
        """Leaks count in the functions that `deallocated` names. Whoever judges many versions keeps the `trials`."""
        verdict = Verdict(self.name)
        blindness: list[bool] = []
        try:
            version, search = None, trials or TrialSearch(self.function, self._settings, self._original)
            for trial in search:
                version = version or self._version(changed)
                run, verdict.fault = self._repeat(trial, version, deallocated)
                verdict.trials += 1
                verdict.is_compiled = version.runner.is_compiled
                self._is_slow = verdict.is_compiled and isinstance(changed, func.Func)
                if verdict.trials == 1 and not (verdict.is_compiled or self._original.is_compiled):
                    verdict.before, verdict.after = trial.original.memory, run.memory if run.finished else None
                if verdict.fault:
                    verdict.witness = trial
                    return verdict
                if trial.information.elements and not trial.inputs.recipe.may_idle:
                    blindness.append(trial.information.is_blind)
        except ExecutionError as error:
            verdict.obstacle = error.diagnostics[0]
            return verdict
        if version is not None and isinstance(search, TrialSearch):
            self._judge_across_tiles(verdict, search, version, deallocated)
        if blindness and all(blindness) and not verdict.fault:
            reason = "its results tell nothing: they are all NaN, infinite or undefined, whatever numbers were tried"
            verdict.obstacle, verdict.is_blind = Diagnostic(Severity.ERROR, reason, self.function.location), True
        return verdict

    def _judge_across_tiles(
        self, verdict: Verdict, search: TrialSearch, version: _Version, deallocated: Container[str]
    ) -> None:
        """Adds trials with sizes that span several tiles. If one is too large to run, the verdict so far stands."""
        wanted = self._settings.trials
        trials = islice(search.across_tiles(version.runner.function), wanted and max(wanted - verdict.trials, 0))
        with suppress(ExecutionError):
            for trial in trials:
                _, verdict.fault = self._repeat(trial, version, deallocated, STEPS_FOR_TILES)
                verdict.trials += 1
                if verdict.fault:
                    verdict.witness = trial
                    return

    def repeat(
        self, trial: Trial, changed: Function | None, deallocated: Container[str]
    ) -> tuple[Execution, Fault | None]:
        """Runs the changed function on the inputs of a trial. Raises ExecutionError if it can't."""
        return self._repeat(trial, self._version(changed), deallocated)

    def _repeat(
        self, trial: Trial, changed: _Version, deallocated: Container[str], steps: int | None = None
    ) -> tuple[Execution, Fault | None]:
        rerun = _Rerun(self.function, trial.original, changed.runner, trial.inputs, self._settings, steps)
        if (run := rerun.execution).ending is None:
            return run, run.faults[-1]
        if difference := self._difference(rerun, changed, trial.inputs):
            known = {fault.message for fault in trial.original.faults}
            return run, next((fault for fault in run.faults if fault.message not in known), difference)
        # A program that freed all its buffers has had its deallocation step.
        tidy = run.leaks and trial.original.memory.frees and not trial.ending.leaks and not self._has_tensors
        return run, next((leak.fault for leak in run.ending.leaks if tidy or leak.holder in deallocated), None)

    def _difference(self, rerun: _Rerun, changed: _Version, inputs: Inputs) -> Fault | None:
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

    def _second_look(self, outputs: Sequence[Output], changed: _Version, inputs: Inputs) -> list[Array] | None:
        """The wrong elements of each output, as runs in doubles tell them. None if these can't or need not be had."""
        if not needs_second_look(outputs) or (runner := self._in_doubles) is None:
            return None
        original = runner.function
        assert isinstance(original, func.Func)
        with suppress(ExecutionError, Unlike):
            reference = runner.run(inputs.arrays, inputs.gap)
            if not reference.finished:
                return None
            with suppress(ExecutionError):
                rerun = (
                    _Rerun(original, reference, wide, inputs, self._settings)
                    if (wide := changed.in_doubles())
                    else None
                )
                if rerun and rerun.execution.finished and _line_up(outputs, pairs := rerun.outputs()):
                    return list(map(not_explained_by_rounding, outputs, pairs))
            if _line_up(outputs, pairs := _outputs(reference, reference, Correspondence(original, runner, None))):
                return [output.wrong(None, exact.expected) for output, exact in zip(outputs, pairs, strict=True)]
        return None


class _Rerun:
    """A changed function, run on the inputs of a run of the original that has ended."""

    def __init__(
        self,
        original: func.Func,
        first: Execution,
        changed: Runner,
        inputs: Inputs,
        settings: Settings,
        steps: int | None = None,
    ) -> None:
        assert first.ending is not None
        self._first, self._correspondence = first, Correspondence(original, changed, settings.tolerance)
        arguments = [*inputs.arrays, *self._correspondence.out_parameters(first.ending)]
        given = arguments, inputs.gap, None
        self.execution = changed.run(*given) if steps is None else changed.attempt(*given, steps)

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
