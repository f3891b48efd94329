"""The math ops that neither LLVM nor libm has, in terms of those that they have."""

from __future__ import annotations

from payload_ir.dialects import arith, math, scf
from payload_ir.ir.graph import Value
from payload_ir.ir.types import FloatType, IndexType, IntegerType, element_type, f64
from payload_ir.rewriting.conversion import ConversionBuilder, ConversionPatterns
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.building.arith import convert, index_constant, number_constant

MATH_EXPANSIONS = ConversionPatterns()


def _compare(builder: Builder, predicate: str, integer: Value, number: int) -> Value:
    return builder.value(
        arith.CmpI(predicate=predicate, lhs=integer, rhs=number_constant(builder, number, integer.type))
    )


def _is_odd(builder: Builder, integer: Value) -> Value:
    lowest = builder.value(arith.AndI(lhs=integer, rhs=number_constant(builder, 1, integer.type)))
    return _compare(builder, "ne", lowest, 0)


def _select(builder: Builder, condition: Value, if_true: Value, if_false: Value) -> Value:
    return builder.value(arith.Select(condition=condition, true_value=if_true, false_value=if_false))


@MATH_EXPANSIONS.of(math.ClampF)
def _clamp(op: math.ClampF, builder: ConversionBuilder) -> bool:
    capped = builder.value(arith.MinimumF(lhs=op.input, rhs=op.high, fastmath=op.fastmath))
    return builder.replace(arith.MaximumF(lhs=capped, rhs=op.low, fastmath=op.fastmath))


@MATH_EXPANSIONS.of(math.FPowI)
def _float_power(op: math.FPowI, builder: ConversionBuilder) -> bool:
    """pow(|x|, n), with the sign of x if n is odd. As a float, a large n would lose its last bit."""
    lane = element_type(op.lhs.type)
    assert isinstance(lane, FloatType)
    wide = lane if lane.width > f64.width else f64
    base = convert(builder, op.lhs, wide)
    power = math.PowF(lhs=builder.value(math.AbsF(input=base)), rhs=convert(builder, op.rhs, wide))
    magnitude = builder.value(power)
    signed = builder.value(math.CopySign(lhs=magnitude, rhs=base))
    return builder.replace([convert(builder, _select(builder, _is_odd(builder, op.rhs), signed, magnitude), lane)])


@MATH_EXPANSIONS.of(math.IPowI)
def _integer_power(op: math.IPowI, builder: ConversionBuilder) -> bool:
    """Squares and multiplies, for each bit of the exponent. A negative power is 0, unless it is one of 1 or -1."""
    lane = element_type(op.lhs.type)
    assert isinstance(lane, IntegerType | IndexType)
    zero, one = (number_constant(builder, number, op.lhs.type) for number in (0, 1))
    lower, upper, step = (index_constant(builder, number) for number in (0, lane.width, 1))
    loop = builder.insert(scf.For.of(lower, upper, step, [one, op.lhs, op.rhs]))
    inside, (power, square, bits) = builder.rewriter.at_end(loop.body.entry), loop.iter_args
    following = [
        _select(inside, _is_odd(inside, bits), inside.value(arith.MulI(lhs=power, rhs=square)), power),
        inside.value(arith.MulI(lhs=square, rhs=square)),
        inside.value(arith.ShRUI(lhs=bits, rhs=one)) if lane.width > 1 else zero,
    ]
    inside.insert(scf.Yield(values=following))
    is_unit = _compare(builder, "eq", builder.value(math.AbsI(input=op.lhs)), 1)
    is_whole = builder.value(arith.OrI(lhs=is_unit, rhs=_compare(builder, "sge", op.rhs, 0)))
    return builder.replace([_select(builder, is_whole, loop.results[0], zero)])
