"""Times several calls against each other. They take turns, so that a busy or throttled CPU slows them alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from statistics import median
from time import perf_counter
from typing import NamedTuple

from payload_ir.native.isolation import Limited

_SHORTEST_SAMPLE = 1e-4
"""In seconds. Quicker calls are timed in batches."""
_LARGEST_BATCH = 20
_FEWEST_SAMPLES, _MOST_SAMPLES = 3, 1000


class Timing(NamedTuple):
    samples: Sequence[float]
    """The seconds that a call took, each time it was measured."""

    @property
    def median(self) -> float:
        return median(self.samples)

    @property
    def best(self) -> float:
        return min(self.samples)

    @property
    def spread(self) -> float:
        """The median distance of a sample from the median, as a share of that. A few slow samples do not move it."""
        middle = self.median
        return median(abs(sample - middle) for sample in self.samples) / middle

    def __str__(self) -> str:
        return f"{print_seconds(self.median)} ± {self.spread:.1%}"


def print_seconds(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    return f"{seconds * scale:.{3 if seconds * scale < 999.5 else 4}g} {unit}"


class Contender(NamedTuple):
    call: Callable[[], object]
    reset: Callable[[], object] = lambda: None
    """Restores what the call changes. It runs before each sample, and is not timed."""


def time_interleaved(
    contenders: Sequence[Contender], seconds_each: float = 0.5, limited: Limited = nullcontext
) -> list[Timing]:
    """Each is warmed up, and then gets about `seconds_each`, but at least three samples.

    A call that takes longer than that by itself needs no warming up, so its first run counts too.
    """

    def sample(contender: Contender, batch: int) -> float:
        call = contender.call
        contender.reset()
        with limited():
            start = perf_counter()
            for _ in range(batch):
                call()
            return (perf_counter() - start) / batch

    samples: list[list[float]] = []
    batches, wanted = [], []
    for contender in contenders:
        first = sample(contender, 1)
        samples.append([first] if first > seconds_each else [])
        estimate = max(first if first > seconds_each else sample(contender, 1), 1e-9)
        batches.append(min(int(_SHORTEST_SAMPLE / estimate) + 1, _LARGEST_BATCH))
        wanted.append(min(max(int(seconds_each / estimate / batches[-1]), _FEWEST_SAMPLES), _MOST_SAMPLES))
    rounds = min(wanted, default=0)
    for done in range(1, rounds + 1):
        for contender, taken, batch, count in zip(contenders, samples, batches, wanted, strict=True):
            while len(taken) < count * done // rounds:
                taken.append(sample(contender, batch))
    return list(map(Timing, samples))
