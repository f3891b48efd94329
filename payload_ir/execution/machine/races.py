"""Finds elements that two iterations of a parallel loop touch, where the order would matter."""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum

import numpy as np

from payload_ir.execution.machine.buffers import Positions
from payload_ir.execution.machine.cells import Array
from payload_ir.execution.machine.faults import FaultKind, Site, Trap
from payload_ir.ir.graph import Operation


class Touch(Enum):
    READ = "reads"
    WRITE = "writes"
    ATOMIC = "atomically updates"


_CONFLICTS = {
    Touch.READ: (Touch.WRITE, Touch.ATOMIC),
    Touch.WRITE: (Touch.WRITE, Touch.READ, Touch.ATOMIC),
    Touch.ATOMIC: (Touch.WRITE, Touch.READ),
}
_NEVER = np.iinfo(np.int32).max


class RaceDetector:
    """Iterations run one after another, so it is enough to know the first access of each kind to each element."""

    def __init__(self, loop: Operation, first_private: int) -> None:
        self.loop = loop
        self.first_private = first_private
        """Allocations with this serial or a later one were made inside the loop."""
        self._accesses: list[tuple[Operation, tuple[int, ...]]] = []
        self._iteration: tuple[int, ...] = ()
        self._iteration_start = 0
        self._first: dict[tuple[Hashable, Touch], Array] = {}

    def begin(self, iteration: tuple[int, ...]) -> None:
        self._iteration, self._iteration_start = iteration, len(self._accesses)

    def touch(self, target: Hashable, size: int, positions: Positions, how: Touch, op: Operation, *sites: Site) -> None:
        """`target` has `size` elements."""
        for other in _CONFLICTS[how]:
            if (first := self._first.get((target, other))) is not None:
                earliest = int(np.min(first[positions], initial=_NEVER))
                if earliest < self._iteration_start:
                    raise self._race(how, other, earliest, sites)
        if (own := self._first.get((target, how))) is None:
            own = self._first[target, how] = np.full(size, _NEVER, np.int32)
        own[positions] = np.minimum(own[positions], len(self._accesses))
        self._accesses.append((op, self._iteration))

    def _race(self, how: Touch, other: Touch, access: int, sites: tuple[Site, ...]) -> Trap:
        op, iteration = self._accesses[access]
        return Trap(
            FaultKind.RACE,
            f"iteration {list(self._iteration)} {how.value} an element that iteration {list(iteration)} {other.value}",
            Site(f"iteration {list(iteration)} {other.value} it here", op.location),
            Site("the iterations of this loop may run at the same time", self.loop.location),
            *sites,
        )
