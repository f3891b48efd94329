"""Whether the slices that a nest of loops takes of a tensor are disjoint, and whether they leave nothing out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from payload_ir.dialects import scf, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Operation, Value
from payload_ir.schema import Bounds, Loop
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.tiling.alignment import runs_once
from payload_ir.transforms.tiling.polynomials import ONE, ZERO, Algebra, Polynomial
from payload_ir.transforms.tiling.spans import Span


class Carrier(NamedTuple):
    """Loops, outermost first, that pass a tensor inwards and replace one slice of it in each iteration."""

    loops: Sequence[Loop]
    inside: Value
    """The tensor as the innermost body sees it."""
    write: tensor.SliceInsertion

    @property
    def readers(self) -> list[Operation]:
        """The ops that see the elements."""
        return [op for op in self.inside.users if op is not self.write and not isinstance(op, tensor.Dim)]


def find_carrier(loop: Operation, carried: int) -> Carrier | None:
    """Follows one of a loop's carried values to the place where it is updated."""
    loops: list[Loop] = []
    while isinstance(loop, scf.For | scf.Forall):
        loops.append(loop)
        inside = loop.iter_args[carried]
        updates = loop.writes_into(inside) if isinstance(loop, scf.Forall) else [loop.yielded[carried].producer]
        if len(updates) != 1 or (update := updates[0]) is None:
            return None
        if isinstance(update, tensor.SliceInsertion):
            is_last = update.dest is inside and all(result.has_one_use for result in update.results)
            return Carrier(loops, inside, update) if is_last and update.source is not inside else None
        if not (isinstance(loop, scf.For) and isinstance(update, scf.For | scf.Forall)):
            return None
        result = loop.yielded[carried]
        if not (inside.has_one_use and result.has_one_use and update.inits[result.position] is inside):
            return None
        loop, carried = update, result.position
    return None


class _Course(NamedTuple):
    """A slice's offset is `scale` times a number that counts like a loop."""

    scale: Polynomial
    lower: Polynomial
    upper: Polynomial
    step: Polynomial

    @property
    def stride(self) -> Polynomial:
        return self.scale * self.step


class Sweep:
    """The slices of a tensor that some loops go through. It knows the forms that tiling gives them."""

    def __init__(self, loops: Sequence[Loop], part: Slice) -> None:
        self._loops, self._part = loops, part
        counters: dict[Value, Bounds] = {
            counter: bounds
            for loop in loops
            for counter, bounds in zip(loop.induction_variables, loop.bounds or (), strict=True)
        }
        fixed = {counter: constant_int(each.lower) or 0 for counter, each in counters.items() if runs_once(each)}
        self._counters = {counter: bounds for counter, bounds in counters.items() if counter not in fixed}
        self._algebra = Algebra(fixed)

    def is_at(self, other: Slice) -> bool:
        """Whether another slice is the same in every iteration."""
        return all(
            list(map(self._algebra.of, ours)) == list(map(self._algebra.of, theirs))
            for ours, theirs in zip(self._part, other, strict=True)
        )

    @property
    def is_disjoint(self) -> bool:
        """Whether no element is in the slices of two iterations."""
        dims = range(len(self._part.sizes))
        return self._part.has_unit_strides and all(
            any(self._steps_past(dim, counter) for dim in dims) for counter in self._counters
        )

    def partitions(self, whole: Value, spans: Sequence[Span]) -> bool:
        """Whether each element is in the slice of exactly one iteration."""
        dims = range(len(self._part.sizes))
        movers = [next((each for each in self._counters if self._steps_past(dim, each)), None) for dim in dims]
        return (
            self._part.has_unit_strides
            and all(movers.count(counter) == 1 for counter in self._counters)
            and all(
                any(self._covers(dim, movers[dim], extent) for extent in self._extents(whole, dim, spans))
                for dim in dims
            )
        )

    def _extents(self, whole: Value, dim: int, spans: Sequence[Span]) -> Iterator[Polynomial]:
        """The ways to write the size of one dimension."""
        yield (own := self._algebra.extent(whole, dim))
        yield from (self._algebra.of(extent) for size, extent in spans if self._algebra.extent(*size) == own)

    def _course(self, dim: int, counter: Value) -> _Course | None:
        """How a counter moves the slice along a dimension, if that stays the same throughout the loops."""
        algebra = self._algebra
        offset, name = algebra.of(self._part.offsets[dim]), algebra.of(counter)
        lower, upper, step = map(algebra.of, self._counters[counter])
        if (scale := offset.divided_by(name)) is not None:
            course = _Course(scale, lower, upper, step)
        elif lower == ZERO and offset == algebra.floor_divide(name, step):  # the number of the iteration
            course = _Course(ONE, ZERO, algebra.ceil_divide(upper, step), ONE)
        else:
            return None
        return course if self._is_invariant(*course) else None

    def _is_invariant(self, *items: Polynomial) -> bool:
        return not any(self._loops[0].contains(value) for item in items for value in self._algebra.inputs(item))

    def _steps_past(self, dim: int, counter: Value) -> bool:
        """Whether each step of a counter moves the slice by at least its size."""
        course = self._course(dim, counter)
        return course is not None and self._algebra.is_at_most(self._algebra.of(self._part.sizes[dim]), course.stride)

    def _covers(self, dim: int, counter: Value | None, extent: Polynomial) -> bool:
        algebra = self._algebra
        offset, size = algebra.of(self._part.offsets[dim]), algebra.of(self._part.sizes[dim])
        if counter is None:
            return offset == ZERO and size == extent
        course = self._course(dim, counter)
        assert course is not None
        clipped = algebra.minimum(extent - offset, course.stride)
        return size in (course.stride, clipped, algebra.maximum(ZERO, clipped)) and self._reaches(course, extent)

    def _reaches(self, course: _Course, extent: Polynomial) -> bool:
        algebra, (scale, lower, upper, step) = self._algebra, course
        spare = (algebra.ceil_divide(upper, step) * step * scale - extent).constant
        return lower == ZERO and (
            upper * scale == extent
            or (spare is not None and spare >= 0)
            or (step == ONE and upper == algebra.ceil_divide(extent, scale))
            or (step == ONE and scale == algebra.ceil_divide(extent, upper))
        )
