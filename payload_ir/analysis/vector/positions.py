"""Where elements lie in the row-major order of a static shape."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod

from payload_ir.dialects import vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import VectorType


def linear_position(position: Sequence[int], shape: Sequence[int]) -> int:
    """Of the first element at a position, which may be shorter than the shape."""
    linear = 0
    for dim, size in enumerate(shape):
        linear = linear * size + (position[dim] if dim < len(position) else 0)
    return linear


def position_at(linear: int, shape: Sequence[int]) -> list[int]:
    position = []
    for size in reversed(shape):
        linear, index = divmod(linear, size)
        position.append(index)
    return position[::-1]


def window_positions(shape: Sequence[int], offsets: Sequence[int], sizes: Sequence[int]) -> list[int]:
    """The linear positions of a slice. Dimensions past the offsets start at 0."""
    starts = [*offsets, *[0] * (len(shape) - len(offsets))]
    ranges = [range(start, start + size) for start, size in zip(starts, sizes, strict=True)]
    return [linear_position(position, shape) for position in product(*ranges)]


def shape_of(value: Value) -> tuple[int, ...]:
    return value.type.shape if isinstance(value.type, VectorType) else ()


def is_static(op: vector.Extract | vector.Insert) -> bool:
    return all(index >= 0 for index in op.static_position)


def span_of(op: vector.Extract | vector.Insert) -> range:
    """The linear positions that an op with a static position touches."""
    shape = shape_of(op.source if isinstance(op, vector.Extract) else op.dest)
    start = linear_position(op.static_position, shape)
    return range(start, start + prod(shape[len(op.static_position) :]))
