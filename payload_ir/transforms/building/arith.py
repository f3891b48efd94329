"""Constants, and conversions between number types."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from payload_ir.dialects import arith, complex
from payload_ir.ir.attributes import FloatAttr, IntegerAttr, TypedAttr
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    FloatType,
    IndexType,
    IntegerType,
    RankedType,
    element_type,
    f32,
    i1,
    i64,
    index,
    with_element,
)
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
    if isinstance(value, complex.NumberAttr):
        return builder.value(complex.Constant(value=value.parts, result_types=[value.type]))
    return builder.value(arith.Constant(value=value))


def number_constant(builder: Builder, number: float, type: Type) -> Value:
    return constant(builder, number_attr(number, type))


def index_constant(builder: Builder, number: int) -> Value:
    return number_constant(builder, number, index)


def bool_constant(builder: Builder, truth: bool) -> Value:
    return number_constant(builder, truth, i1)


def all_of(builder: Builder, conditions: Iterable[Value]) -> Value:
    """The conjunction of one or more `i1`."""
    return reduce(lambda lhs, rhs: builder.value(arith.AndI(lhs=lhs, rhs=rhs)), conditions)


def as_value(builder: Builder, item: Mixed) -> Value:
    """A number becomes an index constant: MLIR's `getValueOrCreateConstantIndexOp`."""
    return index_constant(builder, item) if isinstance(item, int) else item


def as_values(builder: Builder, items: Iterable[Mixed]) -> list[Value]:
    return [as_value(builder, item) for item in items]


def convert(builder: Builder, value: Value, element: Type, *, unsigned: bool = False) -> Value:
    """The numbers of a scalar, vector or tensor, in another element type."""
    for kind, step in _conversion_steps(element_type(value.type), element, unsigned):
        value = builder.value(kind(input=value, result_types=[with_element(value.type, step)]))
    return value


def _conversion_steps(source: Type, target: Type, unsigned: bool) -> list[tuple[type[arith.Conversion], Type]]:
    def through(middle: Type) -> list[tuple[type[arith.Conversion], Type]]:
        return _conversion_steps(source, middle, unsigned) + _conversion_steps(middle, target, unsigned)

    match source, target:
        case _ if source is target:
            return []
        case (IndexType(), FloatType()) | (FloatType(), IndexType()):
            return through(i64)
        case (IndexType(), IntegerType()) | (IntegerType(), IndexType()):
            return [(arith.IndexCastUI if unsigned else arith.IndexCast, target)]
        case IntegerType(old), IntegerType(new):
            return [(arith.TruncI if new < old else arith.ExtUI if unsigned else arith.ExtSI, target)]
        case IntegerType(), FloatType():
            return [(arith.UIToFP if unsigned else arith.SIToFP, target)]
        case FloatType(), IntegerType():
            return [(arith.FPToUI if unsigned else arith.FPToSI, target)]
        case FloatType(width=old), FloatType(width=new):
            return through(f32) if old == new else [(arith.TruncF if new < old else arith.ExtF, target)]
    raise AssertionError(f"{source} and {target} are not both number types")
