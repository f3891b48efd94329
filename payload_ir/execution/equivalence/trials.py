"""Finds inputs on which a function is worth comparing: it does not fault, its results tell something, and its
branches go each way."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from payload_ir.dialects import func
from payload_ir.execution.equivalence.coverage import Coverage
from payload_ir.execution.equivalence.information import Information, information_in
from payload_ir.execution.equivalence.inputs import InputGenerator, Inputs
from payload_ir.execution.equivalence.recipes import REMEDIES, Recipe
from payload_ir.execution.equivalence.runners import Runner
from payload_ir.execution.equivalence.settings import Function, Settings
from payload_ir.execution.equivalence.steering import Steering
from payload_ir.execution.equivalence.tiles import pins_for_tiles
from payload_ir.execution.machine.faults import ExecutionError, Fault
from payload_ir.execution.machine.outcome import Ending, Execution

_TOLERABLY_SPOILT = 0.25
_MAX_GUESSES = 200
_STEPS_FOR_GUESSES = 50_000
"""Or as many as the scheduled trials took, if that is more."""
STEPS_FOR_TILES = 200_000
"""For one run of either version on large sizes."""


class Trial(NamedTuple):
    """Inputs on which the original function runs to its end."""

    inputs: Inputs
    original: Execution
    ending: Ending
    information: Information


class TrialSearch:
    """Iterating raises ExecutionError if the function can't be run, or faults on all inputs."""

    def __init__(self, function: func.Func, settings: Settings, runner: Runner) -> None:
        self._runner, self._settings = runner, settings
        self._generator = InputGenerator(function, settings.seed, settings.limits.memory)
        has_room = settings.trials is None or settings.trials > len(self._generator.schedule)
        self._steering = Steering(self._generator) if has_room and self._generator.parameters else None
        self._remedies = list(REMEDIES) if self._generator.parameters else []
        self._spoilt: list[Trial] = []
        self._rejections: list[Fault] = []
        self._steps = 0
        self._model: Recipe | None = None
        """The first recipe on which the function ended and its loops ran. The trials across tiles start from it."""

    def __iter__(self) -> Iterator[Trial]:
        scheduled = len(self._generator.schedule)
        wanted = self._settings.trials if self._generator.parameters else 1
        first, further = range(min(wanted or scheduled, scheduled)), range(scheduled, wanted or scheduled)
        # Spoilt trials come last. They still show a change in how NaNs spread.
        trials = chain(self._scheduled(first), self._steered(), self._scheduled(further), self._spoilt)
        found = False
        for trial in islice(trials, wanted):
            found = True
            self._model = self._model or (None if trial.inputs.recipe.may_idle else trial.inputs.recipe)
            yield trial
        if not found:
            fault = self._rejections[0]
            raise ExecutionError(f"the original faults on every input tried, with {fault.summary}", fault.location)

    def across_tiles(self, changed: Function) -> Iterator[Trial]:
        """With sizes that fit the tiles of either version. To be asked for after the other trials."""
        if self._model is not None:
            for pins in pins_for_tiles(self._generator, (self._runner.function, changed)):
                trial, _ = self._attempt(self._model._replace(pins={**self._model.pins, **pins}), STEPS_FOR_TILES)
                if trial:
                    yield trial

    def _run(self, inputs: Inputs, steps: int | None = None) -> tuple[Trial | None, bool]:
        """The trial, unless the function faults, and whether it went a new way."""
        coverage: Coverage | None = self._steering.new_coverage() if self._steering else None
        given = inputs.arrays, inputs.gap, coverage
        run = self._runner.run(*given) if steps is None else self._runner.attempt(*given, steps)
        self._steps += run.steps
        if run.ending is None:
            self._rejections.append(run.faults[-1])
            return None, False
        trial = Trial(inputs, run, run.ending, information_in(run.ending, run.tokens, inputs.arrays))
        return trial, bool(self._steering and self._steering.record(inputs, coverage))

    def _scheduled(self, numbers: range) -> Iterator[Trial]:
        for number in numbers:
            if trial := self._first_fit(number):
                remedied = self._remedied(trial)
                if remedied is not trial and len(self._spoilt) < 2:
                    self._spoilt.append(trial)
                yield remedied

    def _first_fit(self, number: int) -> Trial | None:
        for recipe in self._generator.recipes(number):
            if recipe.is_risky:
                trial, _ = self._attempt(recipe, self._allowance)
            else:
                trial, _ = self._run(self._generator.draw(recipe))
            if trial:
                return trial
        return None

    @property
    def _allowance(self) -> int:
        return max(_STEPS_FOR_GUESSES, self._steps)

    def _attempt(self, recipe: Recipe, steps: int) -> tuple[Trial | None, bool]:
        """Like `_run`, for inputs that may make the function run for ever or ask for all memory: it gives up."""
        steps = min(steps, self._settings.limits.steps)
        try:
            return self._run(self._generator.draw(recipe), steps)
        except ExecutionError:
            self._steps += steps // 4
            return None, False

    def _remedied(self, trial: Trial) -> Trial:
        """Repeats a trial with other palettes, and keeps the least spoilt. One that helped goes first next time."""
        best = trial
        for palette in self._remedies:
            if best.information.spoilt <= _TOLERABLY_SPOILT:
                break
            if palette != trial.inputs.recipe.palette:
                other, _ = self._attempt(trial.inputs.recipe._replace(palette=palette), self._allowance)
                best = other if other and other.information.spoilt < best.information.spoilt else best
        if best is not trial:
            self._remedies.sort(key=lambda palette: palette != best.inputs.recipe.palette)
        elif trial.information.spoilt > _TOLERABLY_SPOILT and not trial.inputs.recipe.may_idle:
            del self._remedies[1:]  # none has helped, so little is spent on them again
        return best

    def _steered(self) -> Iterator[Trial]:
        if self._steering is None:
            return
        allowance = self._allowance
        end = self._steps + allowance
        for recipe in islice(self._steering.guesses(), _MAX_GUESSES):
            if self._steps >= end:
                return
            trial, is_new = self._attempt(recipe, allowance)
            if trial and is_new:
                yield trial
