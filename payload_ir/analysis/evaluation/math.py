"""Evaluators of the math dialect. Transcendental functions are as precise as Python's doubles."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from payload_ir.analysis.evaluation import floats, integers
from payload_ir.analysis.evaluation.table import EVALUATORS, Evaluator, format_of, width_of
from payload_ir.dialects import math as ops
from payload_ir.ir.floats import FloatFormat
from payload_ir.ir.graph import Operation


def _total(function: Callable[[float], float], *, pole: float | None = None, odd: bool = False) -> floats.Function:
    """Gives infinities and NaNs where Python raises. The function falls to minus infinity at `pole`."""

    def compute(x: float) -> float:
        if odd and x > 0:
            return -compute(-x)
        try:
            return -math.inf if x == pole else function(x)
        except ValueError:
            return math.nan
        except OverflowError:
            return -math.inf if odd else math.inf

    return floats.in_doubles(compute)


def _power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except (ValueError, OverflowError):
        if base < 0 and exponent % 1:
            return math.nan
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf


def _round_half_away(x: Fraction) -> int:
    return math.trunc(x + Fraction(1 if x > 0 else -1, 2))


def _is_normal(format: FloatFormat, bits: int) -> int:
    return int(format.is_finite(bits) and abs(format.exact(bits)) >= Fraction(2) ** (1 - format.bias))


_FLOAT: dict[type[Operation], floats.Function] = {
    ops.AbsF: lambda format, bits: floats.with_sign(format, bits, negative=False),
    ops.CopySign: lambda format, bits, sign: floats.with_sign(format, bits, floats.is_negative(format, sign)),
    ops.ClampF: lambda format, bits, low, high: floats.maximum(format, floats.minimum(format, bits, high), low),
    ops.Fma: floats.multiply_add,
    ops.Ceil: floats.to_integral(math.ceil),
    ops.Floor: floats.to_integral(math.floor),
    ops.Trunc: floats.to_integral(math.trunc),
    ops.Round: floats.to_integral(_round_half_away),
    ops.RoundEven: floats.to_integral(round),
    ops.IsFinite: lambda format, bits: int(format.is_finite(bits)),
    ops.IsInf: lambda format, bits: int(not format.is_finite(bits) and not floats.is_nan(format, bits)),
    ops.IsNaN: lambda format, bits: int(floats.is_nan(format, bits)),
    ops.IsNormal: _is_normal,
    ops.PowF: floats.in_doubles(_power),
    ops.Atan2: floats.in_doubles(math.atan2),
    ops.Sqrt: _total(math.sqrt),
    ops.Rsqrt: _total(lambda x: floats.quotient(1.0, math.sqrt(x))),
    ops.Cbrt: _total(math.cbrt),
    ops.Exp: _total(math.exp),
    ops.Exp2: _total(math.exp2),
    ops.ExpM1: _total(math.expm1),
    ops.Log: _total(math.log, pole=0),
    ops.Log2: _total(math.log2, pole=0),
    ops.Log10: _total(math.log10, pole=0),
    ops.Log1p: _total(math.log1p, pole=-1),
    ops.Sin: _total(math.sin),
    ops.Cos: _total(math.cos),
    ops.Tan: _total(math.tan),
    ops.Asin: _total(math.asin),
    ops.Acos: _total(math.acos),
    ops.Atan: _total(math.atan),
    ops.Sinh: _total(math.sinh, odd=True),
    ops.Cosh: _total(math.cosh),
    ops.Tanh: _total(math.tanh),
    ops.Asinh: _total(math.asinh),
    ops.Acosh: _total(math.acosh),
    ops.Atanh: _total(math.atanh, pole=-1, odd=True),
    ops.Erf: _total(math.erf),
    ops.Erfc: _total(math.erfc),
}

_INTEGER: dict[type[Operation], Callable[..., int]] = {
    ops.AbsI: lambda width, bits: integers.wrap(width, abs(integers.signed(width, bits))),
    ops.CtLz: lambda width, bits: width - bits.bit_length(),
    ops.CtTz: lambda width, bits: (bits & -bits).bit_length() - 1 if bits else width,
    ops.CtPop: lambda _, bits: bits.bit_count(),
    ops.IPowI: integers.power,
}


@EVALUATORS.of(*_FLOAT)
def _float(op: Operation) -> Evaluator:
    return partial(_FLOAT[type(op)], format_of(op.operands[0]))


@EVALUATORS.of(*_INTEGER)
def _integer(op: Operation) -> Evaluator:
    return partial(_INTEGER[type(op)], width_of(op.operands[0]))


@EVALUATORS.of(ops.SinCos)
def _sine_and_cosine(op: ops.SinCos) -> Evaluator:
    format = format_of(op.input)
    return lambda bits: (_FLOAT[ops.Sin](format, bits), _FLOAT[ops.Cos](format, bits))


@EVALUATORS.of(ops.FPowI)
def _integer_power(op: ops.FPowI) -> Evaluator:
    format, width = format_of(op.lhs), width_of(op.rhs)

    def compute(base: int, exponent: int) -> int:
        # A double can't tell whether a huge exponent is odd, so the sign is settled apart.
        size = _power(abs(format.decode(base)), float(integers.signed(width, exponent)))
        return floats.with_sign(format, format.encode(size), floats.is_negative(format, base) and exponent % 2 == 1)

    return compute
