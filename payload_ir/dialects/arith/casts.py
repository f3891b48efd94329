"""Conversions between number types."""

from __future__ import annotations

from typing import ClassVar

from payload_ir.dialects.arith.flags import FAST_MATH, OVERFLOW, ROUNDING_MODE, FastMath, Overflow
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    MemRefType,
    UnrankedTensorType,
    element_type,
    index,
    sizes_compatible,
    with_element,
)
from payload_ir.schema import AddressArithmetic, Elementwise, Pure, attribute, operand, result_of
from payload_ir.schema.constraints import (
    FLOAT,
    FLOAT_LIKE,
    INTEGER_LIKE,
    MEMREF,
    SIGNLESS_INTEGER,
    SIGNLESS_OR_INDEX,
    scalar_or_elementwise,
    shaped_of,
)

_FIXED_WIDTH = scalar_or_elementwise("signless-fixed-width-integer-like", SIGNLESS_INTEGER)
_INDEX_CASTABLE = INTEGER_LIKE | shaped_of(MEMREF, SIGNLESS_OR_INDEX)
_BIT_CASTABLE = _FIXED_WIDTH | FLOAT_LIKE | shaped_of(MEMREF, SIGNLESS_INTEGER | FLOAT)


def _width(type: Type) -> int:
    element = element_type(type)
    assert isinstance(element, NumberType)
    return element.width


def _same_container(source: Type, target: Type) -> bool:
    if isinstance(source, MemRefType) and isinstance(target, MemRefType):
        return sizes_compatible(source.shape, target.shape)
    return with_element(source, element_type(target)) is target


class Conversion(Pure, Elementwise, syntax="$input attr-dict `:` type($input) `to` type($result)"):
    """Changes the element type and keeps the shape."""

    input: Value = operand()
    result: Value = result_of()

    width_change: ClassVar[int | None] = None
    """The sign of the change in width, where only one is allowed."""

    def converts(self, source: Type, target: Type) -> bool:
        growth = _width(target) - _width(source)
        return self.width_change in (None, (growth > 0) - (growth < 0))

    def verify(self) -> None:
        source, target = self.input.type, self.result.type
        if isinstance(source, UnrankedTensorType):
            raise self.error("failed to verify that input and output have the same tensor dimensions")
        if not _same_container(source, target) or not self.converts(source, target):
            raise self.error(f"operand type '{source}' and result type '{target}' are cast incompatible")


class IntegerResize(Conversion):
    input: Value = operand(_FIXED_WIDTH)
    result: Value = result_of(_FIXED_WIDTH)


class IntegerExtension(IntegerResize):
    width_change = 1


class TruncI(
    IntegerResize,
    name="arith.trunci",
    syntax="$input (`overflow` `` $overflow^)? attr-dict `:` type($input) `to` type($result)",
):
    overflow: Overflow = attribute(OVERFLOW, key="overflowFlags", default=Overflow())

    width_change = -1


class FloatResize(Conversion):
    input: Value = operand(FLOAT_LIKE)
    fastmath: FastMath | None = attribute(FAST_MATH, default=None)
    result: Value = result_of(FLOAT_LIKE)


class FloatExtension(FloatResize):
    width_change = 1


class FloatTruncation(FloatResize):
    rounding: str | None = attribute(ROUNDING_MODE, key="roundingmode", default=None)

    width_change = -1


_FAST_MATH_CLAUSE = "(`fastmath` `` $fastmath^)? attr-dict `:` type($input)"


class ExtF(FloatExtension, name="arith.extf", syntax=f"$input {_FAST_MATH_CLAUSE} `to` type($result)"): ...


class TruncF(
    FloatTruncation, name="arith.truncf", syntax=f"$input ($rounding^)? {_FAST_MATH_CLAUSE} `to` type($result)"
): ...


class ScalingExtF(
    FloatExtension,
    name="arith.scaling_extf",
    syntax=f"$input `,` $scale {_FAST_MATH_CLAUSE} `,` type($scale) `to` type($result)",
):
    scale: Value = operand(FLOAT_LIKE)


class ScalingTruncF(
    FloatTruncation,
    name="arith.scaling_truncf",
    syntax=f"$input `,` $scale ($rounding^)? {_FAST_MATH_CLAUSE} `,` type($scale) `to` type($result)",
):
    scale: Value = operand(FLOAT_LIKE)


class IntegerToFloat(Conversion):
    input: Value = operand(_FIXED_WIDTH)
    result: Value = result_of(FLOAT_LIKE)


class FloatToInteger(Conversion):
    input: Value = operand(FLOAT_LIKE)
    result: Value = result_of(_FIXED_WIDTH)


class IndexConversion(Conversion):
    input: Value = operand(_INDEX_CASTABLE)
    result: Value = result_of(_INDEX_CASTABLE)

    def converts(self, source: Type, target: Type) -> bool:
        return (element_type(source) is index) != (element_type(target) is index)


class Bitcast(Conversion, name="arith.bitcast"):
    input: Value = operand(_BIT_CASTABLE)
    result: Value = result_of(_BIT_CASTABLE)

    width_change = 0


# fmt: off
class ExtUI(IntegerExtension, name="arith.extui"): ...
class ExtSI(IntegerExtension, name="arith.extsi"): ...
class UIToFP(IntegerToFloat, name="arith.uitofp"): ...
class SIToFP(IntegerToFloat, name="arith.sitofp"): ...
class FPToUI(FloatToInteger, name="arith.fptoui"): ...
class FPToSI(FloatToInteger, name="arith.fptosi"): ...
class IndexCast(IndexConversion, AddressArithmetic, name="arith.index_cast"): ...
class IndexCastUI(IndexConversion, AddressArithmetic, name="arith.index_castui"): ...
# fmt: on
