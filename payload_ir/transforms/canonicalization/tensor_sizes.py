"""Whether a `tensor.cast` forgets sizes or asserts them, which the patterns of several dialects ask."""

from __future__ import annotations

from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.sizes import is_refinement
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import TensorType


def knows_as_much(type: Type, other: Type) -> bool:
    """Whether a ranked tensor type differs from another only by more static sizes, if at all."""
    return (
        isinstance(type, TensorType)
        and isinstance(other, TensorType)
        and is_refinement(type.shape, other.shape)
        and type.with_shape(other.shape) is other
    )


def before_forgetting(value: Value) -> Value:
    """The source of the cast that gives the value, if that cast only forgets sizes. Otherwise the value itself."""
    cast = value.producer
    return cast.source if isinstance(cast, tensor.Cast) and knows_as_much(cast.source.type, value.type) else value


def only_asserts(cast: tensor.Cast) -> bool:
    """Whether the cast forgets nothing, and at most makes sizes static."""
    return knows_as_much(cast.result.type, cast.source.type)
