"""Whether the slices that a nest of loops takes of a tensor are disjoint, and whether they leave nothing out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.dialects import scf, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Operation, Value
from payload_ir.schema import Bounds, Loop
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.tiling.alignment import runs_once
from payload_ir.transforms.tiling.polynomials import ONE, ZERO, Algebra, Polynomial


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


class Sweep:
    """The slices of a tensor that some loops go through. It knows the forms that tiling gives them."""

    def __init__(self, loops: Sequence[Loop], whole: Value, part: Slice) -> None:
        self._loops, self._whole, self._part = loops, whole, part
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

    @property
    def is_partition(self) -> bool:
        """Whether each element is in the slice of exactly one iteration."""
        dims = range(len(self._part.sizes))
        movers = [next((each for each in self._counters if self._steps_past(dim, each)), None) for dim in dims]
        return (
            self._part.has_unit_strides
            and all(movers.count(counter) == 1 for counter in self._counters)
            and all(self._spans(dim, movers[dim], self._algebra.extent(self._whole, dim)) for dim in dims)
        )

    def _scale(self, dim: int, counter: Value) -> Polynomial | None:
        """The `k` of an offset that is `k * counter`, if it stays the same throughout the loops."""
        offset, name = self._algebra.of(self._part.offsets[dim]), self._algebra.of(counter)
        scale = offset.divided_by(name)
        fixed = scale is not None and self._is_invariant(scale, *map(self._algebra.of, self._counters[counter]))
        return scale if fixed else None

    def _is_invariant(self, *items: Polynomial) -> bool:
        return not any(self._loops[0].contains(value) for item in items for value in self._algebra.inputs(item))

    def _steps_past(self, dim: int, counter: Value) -> bool:
        """Whether each step of a counter moves the slice by at least its size."""
        if (scale := self._scale(dim, counter)) is None:
            return False
        stride = scale * self._algebra.of(self._counters[counter].step)
        return self._algebra.is_at_most(self._algebra.of(self._part.sizes[dim]), stride)

    def _spans(self, dim: int, counter: Value | None, extent: Polynomial) -> bool:
        algebra = self._algebra
        offset, size = algebra.of(self._part.offsets[dim]), algebra.of(self._part.sizes[dim])
        if counter is None:
            return offset == ZERO and size == extent
        scale, bounds = self._scale(dim, counter), self._counters[counter]
        assert scale is not None
        stride = scale * algebra.of(bounds.step)
        clipped = algebra.minimum(extent - offset, stride)
        return size in (stride, clipped, algebra.maximum(ZERO, clipped)) and self._reaches(bounds, scale, extent)

    def _reaches(self, bounds: Bounds, scale: Polynomial, extent: Polynomial) -> bool:
        algebra = self._algebra
        lower, upper, step = map(algebra.of, bounds)
        spare = (algebra.ceil_divide(upper, step) * step * scale - extent).constant
        return lower == ZERO and (
            upper * scale == extent
            or (spare is not None and spare >= 0)
            or (step == ONE and upper == algebra.ceil_divide(extent, scale))
            or (step == ONE and scale == algebra.ceil_divide(extent, upper))
        )
