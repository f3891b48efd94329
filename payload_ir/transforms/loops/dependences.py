"""Whether the order of ops, or of the iterations of two loops, shows in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from payload_ir.analysis.buffers import ModRef, buffers_among, viewed
from payload_ir.analysis.indices.footprints import Access, Locator, Neighbours, Sweep, Whereabouts, are_disjoint
from payload_ir.analysis.indices.trip_counts import trip_count
from payload_ir.dialects import vector
from payload_ir.dialects.memref.accesses import ElementAccess
from payload_ir.dialects.shaped.slices import Slice, Subset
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
    View,
)
from payload_ir.schema.mixed import Mixed, constant_int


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


def keeps_its_order(conflict: Conflict, first: Loop, second: Loop) -> bool:
    """Whether it is safe to run each iteration of `second` right after that of `first`, which has the same bounds.

    It is if the two accesses never meet in different iterations. In sequential loops they may, as long as that of
    the first loop still comes first.
    """
    bounds = first.bounds or ()
    if trip_count(first).at_most_once:
        return True
    one, other = _footprint(conflict[0], first), _footprint(conflict[1], second)
    if one is None or other is None or one[0] is not other[0]:
        return False
    counters = zip(first.induction_variables, second.induction_variables, bounds, strict=True)
    return Sweep([first], one[1]).keeps_pace_with(second, other[1]) or all(
        _lie_apart(other[1], one[1], theirs, ours, step)
        and (not first.is_parallel or _lie_apart(one[1], other[1], ours, theirs, step))
        for ours, theirs, (_, _, step) in counters
    )


def _footprint(touch: Touch, loop: Loop) -> tuple[Value, Slice] | None:
    """A buffer from outside the loop, and a box in it that holds the access."""
    op, buffer, box = touch.op, touch.buffer, None
    if isinstance(op, ElementAccess):
        box = Slice.of(op.indices, [1] * len(op.indices))
    elif isinstance(op, vector.Transfer):
        box = op.subset
    while buffer is not None and loop.contains(buffer):
        view = buffer.producer
        if not isinstance(view, View) or not view.stays_inside:
            return None
        box = view.slice if isinstance(view, Subset) and view.slice.has_unit_strides else None
        buffer = viewed(buffer)
    return None if buffer is None or box is None else (buffer, box)


def _lie_apart(earlier: Slice, later: Slice, early_counter: Value, late_counter: Value, step: Mixed) -> bool:
    gap = constant_int(step) or 1
    return are_disjoint(earlier, later, lambda facts: facts.at_most(early_counter, late_counter, gap))
