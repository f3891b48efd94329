"""What can be seen of a vector from the op that made it."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import dropwhile

from payload_ir.dialects import arith, vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import VectorType
from payload_ir.schema.mixed import Mixed, constant_int, folded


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
