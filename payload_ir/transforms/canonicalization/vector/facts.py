"""What can be seen of a vector from the op that made it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import dropwhile, product

from payload_ir.dialects import arith, vector
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import VectorType
from payload_ir.schema.mixed import Mixed, constant_int, folded
from payload_ir.schema.traits import constant_of

MAX_SPELLED_OUT = 256
"""A fold makes no constant with more elements than this out of a splat, or out of one that stays in use."""


def dense_constant(value: Value) -> DenseElementsAttr | None:
    constant = constant_of(value)
    return constant if isinstance(constant, DenseElementsAttr) else None


def without_leading_units(dims: Iterable[vector.Dim]) -> list[vector.Dim]:
    return list(dropwhile(vector.UNIT_DIM.__eq__, dims))


def broadcast_source(value: Value) -> Value | None:
    """What the value is a broadcast of. A shape cast that only adds leading unit dimensions is one too."""
    producer = value.producer
    if isinstance(producer, vector.ShapeCast):
        given, wanted = vector.dims_of(producer.source.type), vector.dims_of(value.type)
        return producer.source if wanted == (vector.UNIT_DIM,) * (len(wanted) - len(given)) + given else None
    return producer.source if isinstance(producer, vector.Broadcast) else None


def splat_source(value: Value) -> Value | None:
    source = broadcast_source(value)
    return None if source is None or isinstance(source.type, VectorType) else source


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


def mask_sizes(mask: Value) -> list[Mixed] | None:
    """How many leading lanes are set in each dimension, for a mask that has that form."""
    producer = mask.producer
    if isinstance(producer, vector.ConstantMask):
        return list(producer.sizes)
    return [folded(size) for size in producer.sizes] if isinstance(producer, vector.CreateMask) else None


def vscale_multiple(value: Value) -> int | None:
    """The `n` of a value that is `n * vscale`."""
    producer = value.producer
    if isinstance(producer, arith.MulI):
        for factor, other in (producer.operands, producer.operands[::-1]):
            if isinstance(other.producer, vector.VScale):
                return constant_int(factor)
    return 1 if isinstance(producer, vector.VScale) else None


def uniform_mask(mask: Value) -> bool | None:
    """The value of every lane, if they are known to be the same."""
    if (constant := arith.uniform_constant(mask)) is not None:
        return bool(constant.value)
    shape = mask.type_as(VectorType).shape or (1,)
    if isinstance(mask.producer, vector.ConstantMask) and tuple(mask.producer.sizes) == shape:
        return True
    return False if any(isinstance(size, int) and size <= 0 for size in mask_sizes(mask) or ()) else None
