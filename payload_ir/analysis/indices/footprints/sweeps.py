"""Whether the slices that a nest of loops takes are disjoint, and whether they leave nothing out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from payload_ir.analysis.indices.bounds import Size
from payload_ir.analysis.indices.bounds.polynomials import ONE, ZERO, Algebra, Polynomial
from payload_ir.analysis.indices.trip_counts import constant_trip_counts
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.schema import Bounds, Loop
from payload_ir.schema.mixed import Mixed, constant_int


class KnownSize(NamedTuple):
    """A dimension that is known to be exactly as long as some number or index value."""

    size: Size
    extent: Mixed


class _Motion(NamedTuple):
    """How a slice moves along one dimension: its offset is `scale * i`, for `i` from `lower` to `upper` by `step`."""

    scale: Polynomial
    lower: Polynomial
    upper: Polynomial
    step: Polynomial

    @property
    def stride(self) -> Polynomial:
        return self.scale * self.step


class Sweep:
    """The slices of a tensor or a buffer that a loop nest takes, one in each iteration.

    It compares polynomials, since with dynamic tile sizes an offset such as `i * size` is not linear.
    """

    def __init__(self, loops: Sequence[Loop], part: Slice, algebra: Algebra | None = None) -> None:
        self._loops, self._part, self._algebra = loops, part, algebra or Algebra()
        self._counters: dict[Value, Bounds] = {}
        for loop in loops:
            dimensions = zip(loop.induction_variables, loop.bounds or (), constant_trip_counts(loop), strict=True)
            for counter, bounds, trips in dimensions:
                if trips == 1 and (only := constant_int(bounds.lower)) is not None:
                    self._algebra.assume(counter, only)
                else:
                    self._counters[counter] = bounds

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

    def keeps_pace_with(self, loop: Loop, part: Slice) -> bool:
        """Whether the slices of another loop, with the same bounds, overlap these only in the same iteration."""
        other, dims = Sweep([loop], part, self._algebra), range(len(part.sizes))

        def moves_both(dim: int, ours: Value, theirs: Value) -> bool:
            in_step = self._motion(dim, ours) == other._motion(dim, theirs)
            return in_step and self._steps_past(dim, ours) and other._steps_past(dim, theirs)

        pairs = zip(self._counters, other._counters, strict=True)
        is_dense = self._part.has_unit_strides and part.has_unit_strides
        return is_dense and all(any(moves_both(dim, *pair) for dim in dims) for pair in pairs)

    @property
    def moved_dims(self) -> list[int]:
        """The dimensions along which each counter in turn moves the slice by at least its size."""
        dims = range(len(self._part.sizes))
        return [dim for counter in self._counters for dim in dims if self._steps_past(dim, counter)]

    def partitions(self, whole: Value, known_sizes: Sequence[KnownSize]) -> bool:
        """Whether each element is in the slice of exactly one iteration."""
        dims = range(len(self._part.sizes))
        movers = [next((each for each in self._counters if self._steps_past(dim, each)), None) for dim in dims]
        return (
            self._part.has_unit_strides
            and all(movers.count(counter) == 1 for counter in self._counters)
            and all(
                any(self._covers(dim, movers[dim], extent) for extent in self._extents(whole, dim, known_sizes))
                for dim in dims
            )
        )

    def _extents(self, whole: Value, dim: int, known_sizes: Sequence[KnownSize]) -> Iterable[Polynomial]:
        """The ways to write the size of one dimension."""
        algebra = self._algebra
        pairs = [{algebra.extent(*size), algebra.of(extent)} for size, extent in known_sizes]
        return reachable_from(
            [algebra.extent(whole, dim)], lambda own: [each for pair in pairs if own in pair for each in pair]
        )

    def _motion(self, dim: int, counter: Value) -> _Motion | None:
        """How a counter moves the slice along a dimension, if that stays the same throughout the loops."""
        algebra = self._algebra
        offset, name = algebra.of(self._part.offsets[dim]), algebra.of(counter)
        lower, upper, step = map(algebra.of, self._counters[counter])
        if (scale := offset.divided_by(name)) is not None:
            motion = _Motion(scale, lower, upper, step)
        elif lower == ZERO and offset == algebra.floor_divide(name, step):  # the number of the iteration
            motion = _Motion(ONE, ZERO, algebra.ceil_divide(upper, step), ONE)
        else:
            return None
        return motion if self._is_invariant(*motion) else None

    def _is_invariant(self, *items: Polynomial) -> bool:
        return not any(self._loops[0].contains(value) for item in items for value in self._algebra.inputs(item))

    def _steps_past(self, dim: int, counter: Value) -> bool:
        """Whether each step of a counter moves the slice by at least its size."""
        motion = self._motion(dim, counter)
        return motion is not None and self._algebra.is_at_most(self._algebra.of(self._part.sizes[dim]), motion.stride)

    def _covers(self, dim: int, counter: Value | None, extent: Polynomial) -> bool:
        """Whether the slices leave no gap along a dimension. `counter` is the one that moves them along it."""
        algebra = self._algebra
        offset, size = algebra.of(self._part.offsets[dim]), algebra.of(self._part.sizes[dim])
        if counter is None:
            return offset == ZERO and size == extent
        motion = self._motion(dim, counter)
        assert motion is not None
        clipped = algebra.minimum(extent - offset, motion.stride)
        return size in (motion.stride, clipped, algebra.maximum(ZERO, clipped)) and self._reaches(motion, extent)

    def _reaches(self, motion: _Motion, extent: Polynomial) -> bool:
        """Whether the first slice starts at 0 and the last one gets to `extent`."""
        algebra, (scale, lower, upper, step) = self._algebra, motion
        spare = (algebra.ceil_divide(upper, step) * step * scale - extent).constant
        return lower == ZERO and (
            upper * scale == extent
            or (spare is not None and spare >= 0)
            or (step == ONE and upper == algebra.ceil_divide(extent, scale))
            or (step == ONE and scale == algebra.ceil_divide(extent, upper))
        )
