"""In which iterations of a loop two accesses can touch the same element: dependence distances.

Each access becomes linear constraints on the coordinates of an element that it touches. Two accesses meet only if the
constraints of both have a solution, once the values that the loop defines are told apart by iteration.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import product
from math import ceil, inf
from typing import NamedTuple

from payload_ir.analysis.buffers.accesses import accessed, viewed, without_views
from payload_ir.analysis.indices.bounds import Facts, Quantity, Size, ValueBounds, each_result
from payload_ir.analysis.indices.bounds.inequalities import Row, System, combined
from payload_ir.dialects import affine, memref, vector
from payload_ir.dialects.affine import BoundMap
from payload_ir.dialects.memref.accesses import ElementAccess
from payload_ir.dialects.shaped.slices import Slice, without_dims
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import AnyMemRefType, RankedType, VectorType
from payload_ir.schema import ALLOCATE, ALLOCATE_ON_STACK, CountingLoop, DestinationStyle, Loop, View
from payload_ir.schema.mixed import Mixed, constant_int
from payload_ir.schema.subsets import SubsetOp


class Access(NamedTuple):
    op: Operation
    whole: Value | None
    """The buffer or tensor that it uses, if that is known."""


class _Footprint(NamedTuple):
    root: Value
    """What the coordinates refer to."""
    cases: Sequence[System]


class _Coordinate(NamedTuple):
    dimension: int


class _Later(NamedTuple):
    """An unknown as the second access sees it."""

    unknown: Hashable


_Range = tuple[Quantity, Mixed | Size, Mixed]
"""An offset, a size and a stride."""


class Meetings:
    """For accesses inside one loop. Those to tensors are taken to be to versions of one tensor."""

    def __init__(self, loop: CountingLoop) -> None:
        self._loop = loop
        self._footprints: dict[Access, _Footprint | None] = {}

    def ever(self, first: Access, second: Access) -> bool:
        """Whether they may meet in any two iterations."""
        return self._least_gap(first, second, System()) != inf

    def within_an_iteration(self, first: Access, second: Access) -> bool:
        counter = self._loop.induction_variable
        return self._least_gap(first, second, System([{counter: 1, _Later(counter): -1}])) != inf

    def distance(
        self, early: Access, late: Access, level: Sequence[CountingLoop] = (), behind: CountingLoop | None = None
    ) -> float:
        """The fewest iterations, from 1, after which `late` may touch what `early` did. Infinite if it never does.

        `level` and `behind` are inner loops around both. Only those meetings count for which `late` is in the same
        iteration of each of `level` as `early` was, and in an earlier one of `behind`.
        """
        loop, order = self._loop, System()
        if early.whole and late.whole and self._is_private(early.whole, late.whole):
            return inf
        step = step_of(loop)
        stride = constant_int(step)
        if not loop.is_unsigned:
            gap: Row = {step: 1} if stride is None else {None: stride}
            order.order(combined(({loop.induction_variable: 1}, 1), (gap, 1)), {_Later(loop.induction_variable): 1})
        for inner in level:
            order.equate({inner.induction_variable: 1}, {_Later(inner.induction_variable): 1})
        if behind and not behind.is_unsigned:
            order.order({_Later(behind.induction_variable): 1}, {behind.induction_variable: 1}, gap=1)
        least = self._least_gap(early, late, order)
        if least == inf:
            return inf
        return ceil(least / stride) if stride and not loop.is_unsigned and least > stride > 0 else 1

    def _is_private(self, first: Value, second: Value) -> bool:
        """Whether both are views of a buffer that each iteration allocates for itself."""
        root = without_views(first)
        if root is not without_views(second) or root.producer is None or not self._loop.contains(root):
            return False
        return root in accessed(root.producer, ALLOCATE | ALLOCATE_ON_STACK)

    def _least_gap(self, first: Access, second: Access, order: System) -> float:
        """A lower bound on how far the counter has moved on when `second` touches what `first` did."""
        ours, theirs = self._footprint(first), self._footprint(second)
        if ours is None or theirs is None or not self._are_one(ours.root, theirs.root):
            return -inf
        counter, gap, least = self._loop.induction_variable, object(), inf
        for one, other in product(ours.cases, theirs.cases):
            both = System(
                [*one.zeros, *map(self._as_later, other.zeros), *order.zeros],
                [*one.nonnegatives, *map(self._as_later, other.nonnegatives), *order.nonnegatives],
            )
            both.equate({gap: 1}, {_Later(counter): 1, counter: -1})
            low, high = both.range_of(gap)
            least = min(least, low) if low <= high else least
        return least

    def _are_one(self, first: Value, second: Value) -> bool:
        is_tensor = not isinstance(first.type, AnyMemRefType)
        return is_tensor or (first is second and not self._loop.contains(first))

    def _as_later(self, row: Row) -> Row:
        def is_shared(unknown: Hashable) -> bool:
            value = unknown.shaped if isinstance(unknown, Size) else unknown
            return not self._loop.contains(value) if isinstance(value, Value) else isinstance(value, _Coordinate | None)

        return {unknown if is_shared(unknown) else _Later(unknown): factor for unknown, factor in row.items()}

    def _footprint(self, access: Access) -> _Footprint | None:
        if access not in self._footprints:
            self._footprints[access] = _footprint(access)
        return self._footprints[access]


def step_of(loop: Loop, dim: int = 0) -> Mixed:
    return loop.step if isinstance(loop, affine.For) else loop.bounds[dim].step if loop.bounds else 1


def _footprint(access: Access) -> _Footprint | None:
    op, whole = access
    if whole is None or not isinstance(whole.type, RankedType) or (ranges := ranges_of(op, whole)) is None:
        return None
    facts = Facts(ValueBounds())
    point = [_somewhere_in(facts, *each) for each in ranges]
    while True:
        for dim, coordinate in enumerate(point):
            facts.system.order({}, coordinate)
            facts.system.order(coordinate, facts.row(Size(whole, dim)), gap=1)
        view, source = whole.producer, viewed(whole)
        if source is None or not (isinstance(view, View) and view.stays_inside and isinstance(source.type, RankedType)):
            break
        if isinstance(view, memref.SubView):
            steps = dict(zip(without_dims(range(source.type.rank), view.dropped_dims), point, strict=True))
            places = enumerate(zip(view.offsets, view.strides, strict=True))
            point = [_stepped(facts, offset, stride, steps.get(dim, {})) for dim, (offset, stride) in places]
        elif not isinstance(view, memref.Cast):
            point = [{object(): 1} for _ in source.type.shape]
        whole = source
    for dim, coordinate in enumerate(point):
        facts.system.equate({_Coordinate(dim): 1}, coordinate)
    return _Footprint(whole, [case.system for case in facts.cases()])


def _somewhere_in(facts: Facts, offset: Quantity, size: Mixed | Size, stride: Mixed) -> Row:
    if size == 1:
        return facts.row(offset)
    steps: Row = {object(): 1}
    facts.system.order({}, steps)
    facts.system.order(steps, facts.row(size), gap=1)
    return _stepped(facts, offset, stride, steps)


def _stepped(facts: Facts, offset: Quantity, stride: Mixed, steps: Row) -> Row:
    """`offset + steps * stride`, or anything if that is not linear."""
    number = constant_int(stride)
    return {object(): 1} if number is None and steps else combined((facts.row(offset), 1), (steps, number or 0))


def ranges_of(op: Operation, whole: Value) -> Sequence[_Range] | None:
    """What an op touches along each dimension. None if it may reach outside the view that it is given."""
    if isinstance(op, ElementAccess):
        return [(index, 1, 1) for index in op.indices]
    if isinstance(op, affine.Load | affine.Store):
        return [(index, 1, 1) for index in _affine_indices(op)]
    if isinstance(op, SubsetOp) and op.whole is whole and isinstance(part := op.subset, Slice):
        return list(zip(*part, strict=True))
    if isinstance(op, vector.Load | vector.Store):
        return _rows(whole, op.indices, op.results[0] if op.results else op.operands[0])
    if isinstance(op, affine.VectorLoad | affine.VectorStore):
        return _rows(whole, _affine_indices(op), op.results[0] if op.results else op.operands[0])
    if isinstance(op, DestinationStyle | memref.Copy | vector.Transfer):
        return [(0, Size(whole, dim), 1) for dim in range(whole.type_as(RankedType).rank)]
    return None


def _affine_indices(op: affine.Access) -> list[BoundMap]:
    return each_result(BoundMap(op.map, op.operands[op.operands.index(op.buffer) + 1 :]))


def _rows(whole: Value, indices: Sequence[Quantity], moved: Value) -> list[_Range] | None:
    """A vector that is loaded or stored whole may run on into the next row, so it must be known not to."""
    type, lanes = whole.type_as(RankedType), moved.type_as(VectorType)
    if lanes.element is not type.element or lanes.rank > type.rank or any(lanes.scalable):
        return None
    sizes = [*[1] * (type.rank - lanes.rank), *lanes.shape]
    has_one_row = type.rank == 1 and viewed(whole) is None
    for dim, (index, size) in enumerate(zip(indices, sizes, strict=True)):
        if size > 1 and not has_one_row and ValueBounds().range_of(Size(whole, dim), index)[0] < size:
            return None
    return [(index, size, 1) for index, size in zip(indices, sizes, strict=True)]
