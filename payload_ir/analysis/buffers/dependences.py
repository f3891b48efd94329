"""The pairs of accesses that may meet in memory, so that their order matters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from payload_ir.analysis.buffers.accesses import buffers_among
from payload_ir.analysis.buffers.mod_ref import ModRef
from payload_ir.analysis.indices.footprints import Access, Locator, Neighbours, Whereabouts
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.analyses import AnalysisManager
from payload_ir.schema import (
    ALLOCATE,
    ALLOCATE_ON_STACK,
    MEMORY,
    READ,
    Loop,
    OnTensorsOnly,
    Op,
    Resource,
)


class Touch(NamedTuple):
    """One read or write, known or possible."""

    op: Operation
    buffer: Value | None
    """None for all of the resource: output, say, or whatever a call does."""
    changes: bool
    resource: Resource = MEMORY

    @property
    def access(self) -> Access:
        return Access(self.op, self.buffer)


Conflict = tuple[Touch, Touch]


class Dependences:
    """For the ops of the function around a given one."""

    def __init__(self, inside: Operation, analyses: AnalysisManager | None = None) -> None:
        self._memory = ModRef(inside, analyses)

    def between(self, first: Operation, second: Operation) -> Iterator[Conflict]:
        """The pairs of accesses, one in each op, whose order may matter."""
        return self._conflicts(first, second, lambda access: (access.whole, ()))

    def between_iterations(self, first: Loop, second: Loop) -> Iterator[Conflict]:
        """`between` loops with the same bounds, without the pairs that plainly never touch the same element."""
        return self._conflicts(first, second, cache(Locator(*dict.fromkeys((first, second))).locate))

    def _conflicts(
        self, first: Operation, second: Operation, locate: Callable[[Access], Whereabouts]
    ) -> Iterator[Conflict]:
        theirs = list(_touches(second))
        changes = [touch for touch in theirs if touch.changes]
        of_change, of_read = (
            (touches, Neighbours(self._memory, [locate(touch.access) for touch in touches]))
            for touches in (theirs, changes)
        )
        for one in _touches(first) if theirs else ():
            rivals, neighbours = of_change if one.changes else of_read
            near = (rivals[position] for position in neighbours.of(*locate(one.access)))
            yield from ((one, other) for other in near if self._meet(one, other))

    def _meet(self, one: Touch, other: Touch) -> bool:
        if one.buffer is not None and other.buffer is not None:
            return self._memory.may_alias(one.buffer, other.buffer)
        general, buffer = (one, other.buffer) if one.buffer is None else (other, one.buffer)
        return one.resource.overlaps(other.resource) if buffer is None else self._memory.may_touch(general.op, buffer)


def _touches(root: Operation) -> Iterator[Touch]:
    for op in root.walk():
        effects = op.effects() if isinstance(op, Op) else None
        if effects is None and not isinstance(op, OnTensorsOnly):
            yield from (Touch(op, buffer, True) for buffer in (None, *buffers_among(op.operands)))
        for effect in effects or ():
            is_on_tensor = effect.value is not None and isinstance(effect.value.type, TensorType)
            if effect.access not in (ALLOCATE, ALLOCATE_ON_STACK) and not is_on_tensor:
                yield Touch(op, effect.value, effect.access is not READ, effect.resource)
