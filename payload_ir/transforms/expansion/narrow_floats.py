"""Conversions from and to bf16, f8E8M0FNU and f4E2M1FN, as integer arithmetic on their bits."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from math import inf

from payload_ir.dialects import arith
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.types import FloatType, IntegerType, element_type, f32, f64, i8, i32, i64
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.arith import convert
from payload_ir.transforms.expansion.formulas import Formula, has_constants

BF16, E8M0, E2M1 = FloatType("bf16"), FloatType("f8E8M0FNU"), FloatType("f4E2M1FN")

_I4, _I16 = IntegerType(4), IntegerType(16)
_E2M1_MAGNITUDES = (0, 0.5, 1, 1.5, 2, 3, 4, 6)


def conversion_patterns(narrow: FloatType) -> PatternSet:
    """Expands `extf` from the type and `truncf` to it. A rounding mode that has no expansion is refused."""
    extend, truncate = _EXPANSIONS[narrow]
    patterns = PatternSet()

    @patterns.of(arith.ExtF)
    def extend_bits(op: arith.ExtF, rewriter: Rewriter) -> bool:
        target = element_type(op.result.type)
        if element_type(op.input.type) is not narrow or not has_constants(op.result.type):
            return rewriter.no_match(f"it does not extend a static shape of {narrow}")
        f = Formula(rewriter, op)
        return f.give(convert(f.builder, f.cast(arith.Bitcast, extend(f, op.input), f32), target))

    @patterns.of(arith.TruncF)
    def truncate_bits(op: arith.TruncF, rewriter: Rewriter) -> bool:
        if element_type(op.result.type) is not narrow or not has_constants(op.result.type):
            return rewriter.no_match(f"it does not truncate to a static shape of {narrow}")
        if float_type(op.input).width > {BF16: f32.width, E8M0: f64.width}.get(narrow, inf):
            return rewriter.no_match("its source is so wide that the expansion would round twice")
        if op.rounding not in (None, "to_nearest_even") and (narrow, op.rounding) != (E8M0, "toward_zero"):
            raise Refusal(f"cannot expand a truncation to {narrow} with the rounding mode '{op.rounding}'", op.location)
        f = Formula(rewriter, op)
        return f.give(f.cast(arith.Bitcast, truncate(f, _widened(f.builder, op.input), op.rounding), narrow))

    return patterns


def _widened(builder: Builder, value: Value) -> Value:
    """The same numbers, in f32 or a wider type."""
    return convert(builder, value, f32) if float_type(value).width < f32.width else value


def float_type(value: Value) -> FloatType:
    type = element_type(value.type)
    assert isinstance(type, FloatType)
    return type


def _from_bf16(f: Formula, value: Value) -> Value:
    """A bf16 is the upper half of an f32."""
    bits = f.cast(arith.ExtUI, f.cast(arith.Bitcast, value, _I16), i32)
    return f.binary(arith.ShLI, bits, *f.constants(i32, 16))


def _to_bf16(f: Formula, value: Value, _: str | None) -> Value:
    """Adding just under half a unit, and the last kept bit, rounds ties to even. A carry raises the exponent."""
    is_nan = f.compare("une", value, value)
    (almost_half,), (nan,), (shift, one) = f.constants(i32, 0x7FFF), f.constants(_I16, 0x7FC0), f.constants(i32, 16, 1)
    bits = f.cast(arith.Bitcast, value, i32)
    last_kept = f.binary(arith.AndI, f.binary(arith.ShRUI, bits, shift), one)
    rounded = f.binary(arith.AddI, bits, f.binary(arith.AddI, last_kept, almost_half))
    return f.select(is_nan, nan, f.cast(arith.TruncI, f.binary(arith.ShRUI, rounded, shift), _I16))


def _from_e8m0(f: Formula, value: Value) -> Value:
    """The bits are the exponent field of an f32, but for the NaN and for 2^-127, which is subnormal there."""
    bits = f.cast(arith.Bitcast, value, i8)
    (nan_code, least_code), (nan, least, shift) = f.constants(i8, -1, 0), f.constants(i32, -1, 1 << 22, 23)
    normal = f.binary(arith.ShLI, f.cast(arith.ExtUI, bits, i32), shift)
    number = f.select(f.compare("eq", bits, least_code), least, normal)
    return f.select(f.compare("eq", bits, nan_code), nan, number)


def _to_e8m0(f: Formula, value: Value, rounding: str | None) -> Value:
    """Keeps the exponent field. That of an f32 is the code already; any other case is rounded and clamped in f64."""
    if rounding == "toward_zero" and float_type(value) is f32:
        field = f.binary(arith.ShRUI, f.cast(arith.Bitcast, value, i32), *f.constants(i32, 23))
        return f.cast(arith.TruncI, field, i8)
    half, largest = (0, 254) if rounding == "toward_zero" else (1 << 51, 255)
    bits = _without_sign(f, convert(f.builder, value, f64))
    field = f.binary(arith.ShRUI, f.binary(arith.AddI, bits, *f.constants(i64, half)), *f.constants(i64, 52))
    code = f.binary(arith.SubI, field, *f.constants(i64, f64.format.bias - E8M0.format.bias))
    low, high, infinity, nan = f.constants(i64, 0, largest, f64.format.largest + 1, 255)
    code = f.select(f.compare("slt", code, low), low, f.select(f.compare("sgt", code, high), high, code))
    return f.cast(arith.TruncI, f.select(f.compare("uge", bits, infinity), nan, code), i8)


def _without_sign(f: Formula, value: Value) -> Value:
    """The bits of the magnitude."""
    type = float_type(value)
    integer = IntegerType(type.width)
    return f.binary(arith.AndI, f.cast(arith.Bitcast, value, integer), *f.constants(integer, type.format.sign_bit - 1))


def _from_e2m1(f: Formula, value: Value) -> Value:
    """The two lowest bits go to the border of the f32's exponent and fraction, and the others select what to add."""
    bits = f.cast(arith.Bitcast, value, _I4)
    zero, one, two, four, seven = f.constants(_I4, 0, 1, 2, 4, 7)
    magnitude = f.binary(arith.AndI, bits, seven)
    (shift,) = f.constants(i32, 20)
    low = f.binary(arith.ShLI, magnitude, two)
    low = f.select(f.compare("eq", magnitude, one), zero, low)
    low = f.binary(arith.ShLI, f.cast(arith.ExtUI, low, i32), shift)
    none, large, small = f.constants(i32, 0, 0x40000000, 0x3F000000)
    high = f.select(f.compare("uge", magnitude, four), large, small)
    high = f.select(f.compare("eq", magnitude, zero), none, high)
    (minus,), (first_negative,) = f.constants(i32, -(1 << 31)), f.constants(_I4, -8)
    sign = f.select(f.compare("uge", bits, first_negative), minus, none)
    return f.binary(arith.AddI, f.binary(arith.AddI, low, high), sign)


def _to_e2m1(f: Formula, value: Value, _: str | None) -> Value:
    """There are eight magnitudes, so it compares with the midpoints between them. A tie goes to the even code."""
    type = float_type(value)
    integer = IntegerType(type.width)
    bits = f.cast(arith.Bitcast, value, integer)
    magnitude = f.cast(arith.Bitcast, _without_sign(f, value), type)
    code, minus = f.constants(_I4, 0, -8)
    sign = f.select(f.compare("slt", bits, *f.constants(integer, 0)), minus, code)
    for upper, neighbours in enumerate(pairwise(_E2M1_MAGNITUDES), 1):
        is_above = f.compare("ogt" if upper % 2 else "oge", magnitude, *f.constants(type, sum(neighbours) / 2))
        code = f.select(is_above, f.constants(_I4, upper)[0], code)
    return f.binary(arith.OrI, sign, code)


_Extension = Callable[[Formula, Value], Value]
"""Gives the bits of an f32."""

_Truncation = Callable[[Formula, Value, str | None], Value]
"""Takes an f32 or wider and a rounding mode, and gives the bits of the narrow type."""

_EXPANSIONS: dict[FloatType, tuple[_Extension, _Truncation]] = {
    BF16: (_from_bf16, _to_bf16),
    E8M0: (_from_e8m0, _to_e8m0),
    E2M1: (_from_e2m1, _to_e2m1),
}
