"""Evaluators of the arith dialect."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from payload_ir.analysis.evaluation import floats, integers
from payload_ir.analysis.evaluation.integers import fits, signed, wrap
from payload_ir.analysis.evaluation.table import EVALUATORS, Evaluator, Poisoned, format_of, width_of
from payload_ir.dialects import arith
from payload_ir.ir.floats import FLOAT_FORMATS, FloatFormat

_INTEGER: dict[type[arith.IntegerBinary], integers.Binary] = {
    arith.AddI: integers.add,
    arith.SubI: integers.subtract,
    arith.MulI: integers.multiply,
    arith.DivSI: integers.divide_signed,
    arith.DivUI: integers.divide_unsigned,
    arith.CeilDivSI: integers.ceil_divide_signed,
    arith.CeilDivUI: integers.ceil_divide_unsigned,
    arith.FloorDivSI: integers.floor_divide_signed,
    arith.RemSI: integers.remainder_signed,
    arith.RemUI: integers.remainder_unsigned,
    arith.AndI: integers.bitwise_and,
    arith.OrI: integers.bitwise_or,
    arith.XOrI: integers.bitwise_xor,
    arith.ShLI: integers.shift_left,
    arith.ShRSI: integers.shift_right_signed,
    arith.ShRUI: integers.shift_right_unsigned,
    arith.MaxSI: integers.max_signed,
    arith.MaxUI: integers.max_unsigned,
    arith.MinSI: integers.min_signed,
    arith.MinUI: integers.min_unsigned,
}

_UNBOUNDED: dict[type[arith.Overflowing], integers.Exact] = {
    arith.AddI: operator.add,
    arith.SubI: operator.sub,
    arith.MulI: operator.mul,
    arith.ShLI: operator.lshift,
}

_FLOAT: dict[type[arith.FloatBinary | arith.FloatUnary], floats.Function] = {
    arith.NegF: floats.negate,
    arith.AddF: floats.add,
    arith.SubF: floats.subtract,
    arith.MulF: floats.multiply,
    arith.DivF: floats.divide,
    arith.RemF: floats.remainder,
    arith.MaximumF: floats.maximum,
    arith.MinimumF: floats.minimum,
    arith.MaxNumF: floats.maximum_number,
    arith.MinNumF: floats.minimum_number,
}


def _integer(op: arith.IntegerBinary) -> Callable[[int, int], int]:
    return partial(_INTEGER[type(op)], width_of(op.result))


EVALUATORS.of(arith.IntegerBinary)(_integer)


def _unless_wrapped(overflow: arith.Overflow, width: int, as_unsigned: int, as_signed: int) -> int:
    """The bits of a result, given its unbounded value for each reading of the operands."""
    bits = wrap(width, as_unsigned)
    for flag, number in (("nsw", as_signed), ("nuw", as_unsigned)):
        if flag in overflow.flags and not fits(width, number, as_signed=flag == "nsw"):
            raise Poisoned(f"the result overflows, which '{flag}' rules out", bits)
    return bits


@EVALUATORS.of(arith.Overflowing)
def _overflowing(op: arith.Overflowing) -> Evaluator:
    plain, unbounded, width, overflow = _integer(op), _UNBOUNDED[type(op)], width_of(op.result), op.overflow

    def checked(lhs: int, rhs: int) -> int:
        plain(lhs, rhs)  # which rejects a shift that is too far
        return _unless_wrapped(overflow, width, unbounded(lhs, rhs), unbounded(signed(width, lhs), signed(width, rhs)))

    return checked if overflow.flags else plain


@EVALUATORS.of(arith.MaybeExact)
def _maybe_exact(op: arith.MaybeExact) -> Evaluator:
    plain, width = _integer(op), width_of(op.result)
    undo = integers.multiply if isinstance(op, arith.Division) else integers.shift_left

    def checked(lhs: int, rhs: int) -> int:
        result = plain(lhs, rhs)
        if undo(width, result, rhs) != lhs:
            raise Poisoned("there is a remainder, which 'exact' rules out", result)
        return result

    return checked if op.exact else plain


@EVALUATORS.of(arith.AddUIExtended)
def _sum_and_carry(op: arith.AddUIExtended) -> Evaluator:
    width = width_of(op.sum)
    return lambda lhs, rhs: (wrap(width, lhs + rhs), (lhs + rhs) >> width)


@EVALUATORS.of(arith.ExtendedProduct)
def _both_halves(op: arith.ExtendedProduct) -> Evaluator:
    width, is_signed = width_of(op.low), isinstance(op, arith.MulSIExtended)

    def multiply(lhs: int, rhs: int) -> tuple[int, int]:
        product = signed(width, lhs) * signed(width, rhs) if is_signed else lhs * rhs
        return wrap(width, product), wrap(width, product >> width)

    return multiply


@EVALUATORS.of(*_FLOAT)
def _float(op: arith.FloatBinary | arith.FloatUnary) -> Evaluator:
    return partial(_FLOAT[type(op)], format_of(op.result))


@EVALUATORS.of(arith.CmpI)
def _compare_integers(op: arith.CmpI) -> Evaluator:
    return partial(integers.comparison(op.predicate), width_of(op.lhs))


@EVALUATORS.of(arith.CmpF)
def _compare_floats(op: arith.CmpF) -> Evaluator:
    return partial(floats.comparison(op.predicate), format_of(op.lhs))


@EVALUATORS.of(arith.Select)
def _select(op: arith.Select) -> Evaluator:
    return lambda condition, if_true, if_false: if_true if condition else if_false


@EVALUATORS.of(arith.IntegerExtension, arith.IndexConversion, arith.Bitcast)
def _resize(op: arith.Conversion) -> Evaluator:
    as_signed = isinstance(op, arith.ExtSI | arith.IndexCast)
    return partial(integers.resize, width_of(op.input), width_of(op.result), as_signed=as_signed)


@EVALUATORS.of(arith.TruncI)
def _truncate(op: arith.TruncI) -> Evaluator:
    old, new, overflow = width_of(op.input), width_of(op.result), op.overflow
    return lambda bits: _unless_wrapped(overflow, new, bits, signed(old, bits))


@EVALUATORS.of(arith.ExtF, arith.TruncF)
def _resize_float(op: arith.ExtF | arith.TruncF) -> Evaluator:
    rounding = op.rounding if isinstance(op, arith.TruncF) else None
    return partial(floats.convert, format_of(op.input), format_of(op.result), rounding=rounding)


def _scale_in(target: FloatFormat, op: arith.ScalingExtF | arith.ScalingTruncF) -> Callable[[int], int]:
    """Only the exponent of a scale counts."""
    source, exponent = format_of(op.scale), FLOAT_FORMATS["f8E8M0FNU"]
    return lambda scale: floats.convert(exponent, target, floats.convert(source, exponent, scale, "toward_zero"))


@EVALUATORS.of(arith.ScalingExtF)
def _scale_up(op: arith.ScalingExtF) -> Evaluator:
    source, target = format_of(op.input), format_of(op.result)
    factor = _scale_in(target, op)
    return lambda bits, scale: floats.multiply(target, floats.convert(source, target, bits), factor(scale))


@EVALUATORS.of(arith.ScalingTruncF)
def _scale_down(op: arith.ScalingTruncF) -> Evaluator:
    source, target, rounding = format_of(op.input), format_of(op.result), op.rounding
    factor = _scale_in(source, op)
    return lambda bits, scale: floats.convert(source, target, floats.divide(source, bits, factor(scale)), rounding)


@EVALUATORS.of(arith.IntegerToFloat)
def _to_float(op: arith.IntegerToFloat) -> Evaluator:
    width, format, is_signed = width_of(op.input), format_of(op.result), isinstance(op, arith.SIToFP)
    return lambda bits: format.encode(Fraction(signed(width, bits) if is_signed else bits))


@EVALUATORS.of(arith.FloatToInteger)
def _to_integer(op: arith.FloatToInteger) -> Evaluator:
    format, width, is_signed = format_of(op.input), width_of(op.result), isinstance(op, arith.FPToSI)

    def truncate(bits: int) -> int:
        if format.is_finite(bits) and fits(width, whole := math.trunc(format.exact(bits)), as_signed=is_signed):
            return wrap(width, whole)
        raise Poisoned(f"{format.decode(bits)} does not fit in {width} bits")

    return truncate
