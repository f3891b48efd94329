"""Constants."""

from __future__ import annotations

from collections.abc import Iterable

from payload_ir.dialects import arith
from payload_ir.ir.attributes import FloatAttr, IntegerAttr, TypedAttr
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, IndexType, IntegerType, RankedType, i1, index
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed


def number_attr(number: float, type: Type) -> TypedAttr:
    """The number as a scalar of the type, or in every element of it."""
    if isinstance(type, RankedType):
        return DenseElementsAttr.splat(number_attr(number, type.element), type)
    if isinstance(type, FloatType):
        return FloatAttr.of(number, type)
    assert isinstance(type, IntegerType | IndexType), f"{type} holds no plain number"
    return IntegerAttr(int(number), type)


def constant(builder: Builder, value: TypedAttr) -> Value:
    return builder.value(arith.Constant(value=value))


def number_constant(builder: Builder, number: float, type: Type) -> Value:
    return constant(builder, number_attr(number, type))


def index_constant(builder: Builder, number: int) -> Value:
    return number_constant(builder, number, index)


def bool_constant(builder: Builder, truth: bool) -> Value:
    return number_constant(builder, truth, i1)


def as_value(builder: Builder, item: Mixed) -> Value:
    return index_constant(builder, item) if isinstance(item, int) else item


def as_values(builder: Builder, items: Iterable[Mixed]) -> list[Value]:
    return [as_value(builder, item) for item in items]
