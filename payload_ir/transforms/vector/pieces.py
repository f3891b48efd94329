"""Takes vectors apart and puts them together, which every lowering does."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import product, takewhile
from math import prod

from payload_ir.dialects import arith, ub, vector
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.rewriting.limits import check_new_ops
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.building.arith import number_constant

Position = tuple[int, ...]


def extract(builder: Builder, source: Value, *position: int) -> Value:
    return builder.value(vector.Extract.of(source, position))


def extract_optional(builder: Builder, source: Value | None, *position: int) -> Value | None:
    """For an accumulator or a mask that may be absent."""
    return source and extract(builder, source, *position)


def insert(builder: Builder, value: Value, dest: Value, *position: int) -> Value:
    return builder.value(vector.Insert.of(value, dest, position))


def poison(builder: Builder, type: Type) -> Value:
    return builder.value(ub.Poison(result_types=[type]))


def zeros(builder: Builder, type: Type) -> Value:
    return number_constant(builder, 0, type)


def where(builder: Builder, mask: Value | None, active: Value, otherwise: Value) -> Value:
    """`active` in the lanes that the mask leaves on; everywhere if there is none."""
    if mask is None:
        return active
    return builder.value(arith.Select(condition=mask, true_value=active, false_value=otherwise))


def positions(op: Operation, shape: Sequence[int], ops_each: int) -> Iterable[Position]:
    """Every position in a shape, for a lowering of `op` that makes about `ops_each` ops at each. It may refuse."""
    check_size(op, prod(shape) * ops_each)
    return product(*map(range, shape))


def check_size(op: Operation, new_ops: int) -> None:
    check_new_ops(op, new_ops, f"lowering this '{op.name}'")


def unrollable_shape(type: Type) -> list[int]:
    """The dimensions before the last one, up to the first that is scalable."""
    return [dim.size for dim in takewhile(lambda dim: not dim.scalable, vector.dims_of(type)[:-1])]


def part_type(type: Type, depth: int = 1) -> Type:
    """What an extract at a position of that length gives."""
    return vector.vector_or_scalar(vector.dims_of(type)[depth:], vector.lane_type(type))


def assemble(builder: Builder, start: Value, places: Iterable[Position], part: Callable[[Position], Value]) -> Value:
    """Builds each part in turn, and inserts it."""
    for place in places:
        start = insert(builder, part(place), start, *place)
    return start
