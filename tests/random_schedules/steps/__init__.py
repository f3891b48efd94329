"""The steps of random schedules. Each module of this package is a family, and is found without being listed.

    @step(loops=2)
    def unroll(schedule):
        schedule.apply("loop.unroll", schedule.pick(scf.For), factor=schedule.random.randint(2, 3))

A step draws only from `schedule.random`, so that a seed repeats. It raises `NoTarget` if it has nothing to work on.
"""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import NamedTuple

RECURRING_PHASES = ("tiling", "reshaping", "vectorizing", "loops", "tidying", "buffers")
SINGLE_PHASES = ("bufferization", "deallocation")
"""These come at most once in a schedule, and their steps are drawn nowhere else."""


class Step(NamedTuple):
    function: Callable
    phases: tuple
    """Each as many times as its weight."""

    @property
    def family(self):
        return self.function.__module__.rpartition(".")[2]

    @property
    def recurs(self):
        return any(phase in RECURRING_PHASES for phase in self.phases)

    def __call__(self, schedule):
        self.function(schedule)

    def __repr__(self):
        return f"{self.family}.{self.function.__name__}"


def step(**weights):
    """Takes the phases in which the step is drawn, each with a weight. Those of most steps are from 1 to 4."""
    phases = RECURRING_PHASES + SINGLE_PHASES
    assert weights and set(weights) <= set(phases), f"give a weight for some of {phases}"
    return lambda function: Step(function, tuple(phase for phase, weight in weights.items() for _ in range(weight)))


@cache
def all_steps():
    families = [import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    return list(dict.fromkeys(each for family in families for each in vars(family).values() if isinstance(each, Step)))


def steps_of(*phases):
    """Each as many times as its weight."""
    return [each for each in all_steps() for phase in each.phases if phase in phases]
