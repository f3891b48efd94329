"""Rounding divisions, minima, maxima and scaled conversions, in terms of simpler arith ops."""

from __future__ import annotations

from payload_ir.dialects import arith
from payload_ir.ir.attributes import FloatAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import IntegerType, element_type, f32, with_element
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.arith import convert
from payload_ir.transforms.expansion import narrow_floats
from payload_ir.transforms.expansion.driver import expand_each
from payload_ir.transforms.expansion.formulas import Formula, has_constants

DIVISION_EXPANSION, EXTREMUM_EXPANSION, SCALING_EXPANSION = PatternSet(), PatternSet(), PatternSet()

_NO_CONSTANTS = "no constant has a dynamic shape"


@define_pass("arith-expand")
def expand_arith_ops(
    rewriter: Rewriter,
    root: Operation,
    *,
    include_bf16: bool = False,
    include_f8e8m0: bool = False,
    include_f4e2m1: bool = False,
) -> None:
    """Expands the arith ops that few machines have, and on request the conversions of narrow floats."""
    options = {narrow_floats.BF16: include_bf16, narrow_floats.E8M0: include_f8e8m0, narrow_floats.E2M1: include_f4e2m1}
    with rewriter.transaction():
        expand_each(rewriter, root, DIVISION_EXPANSION | EXTREMUM_EXPANSION | SCALING_EXPANSION)
        for type in (narrow_floats.E2M1, narrow_floats.E8M0, narrow_floats.BF16):  # each may go through the next
            if options[type]:
                expand_each(rewriter, root, narrow_floats.conversion_patterns(type))


@DIVISION_EXPANSION.of(arith.CeilDivUI)
def _ceil_divide_unsigned(op: arith.CeilDivUI, rewriter: Rewriter) -> bool:
    """`a == 0 ? 0 : (a - 1) / b + 1`"""
    if not has_constants(op.result.type):
        return rewriter.no_match(_NO_CONSTANTS)
    f, element = Formula(rewriter, op), element_type(op.result.type)
    (zero,) = f.constants(element, 0)
    is_zero = f.compare("eq", op.lhs, zero)
    (one,) = f.constants(element, 1)
    quotient = f.binary(arith.DivUI, f.binary(arith.SubI, op.lhs, one), op.rhs)
    return f.give(f.select(is_zero, zero, f.binary(arith.AddI, quotient, one)))


@DIVISION_EXPANSION.of(arith.CeilDivSI, arith.FloorDivSI)
def _round_signed_quotient(op: arith.CeilDivSI | arith.FloorDivSI, rewriter: Rewriter) -> bool:
    """`a / b` rounds towards zero. Where it is inexact and that is the wrong way, it is corrected by one."""
    if not has_constants(op.result.type):
        return rewriter.no_match(_NO_CONSTANTS)
    f, element, rounds_up = Formula(rewriter, op), element_type(op.result.type), isinstance(op, arith.CeilDivSI)
    early = f.constants(element, 0, 1) if rounds_up else []  # so that the ops come in mlir-opt's order
    quotient = f.binary(arith.DivSI, op.lhs, op.rhs)
    is_inexact = f.compare("ne", op.lhs, f.binary(arith.MulI, quotient, op.rhs))
    (zero,) = early[:1] or f.constants(element, 0)
    signs = [f.compare("slt", operand, zero) for operand in op.operands]
    is_off = f.binary(arith.AndI, is_inexact, f.compare("eq" if rounds_up else "ne", *signs))
    (step,) = early[1:] or f.constants(element, -1)
    return f.give(f.select(is_off, f.binary(arith.AddI, quotient, step), quotient))


_LHS_WINS: dict[type[Operation], str] = {
    arith.MaxSI: "sgt",
    arith.MaxUI: "ugt",
    arith.MinSI: "slt",
    arith.MinUI: "ult",
    arith.MaximumF: "ugt",
    arith.MaxNumF: "ugt",
    arith.MinimumF: "ult",
    arith.MinNumF: "ult",
}


def _winner(f: Formula, op: Operation) -> Value:
    """The left operand if it wins, or if either is a NaN."""
    return f.select(f.compare(_LHS_WINS[type(op)], *op.operands), *op.operands)


@EXTREMUM_EXPANSION.of(arith.MaxSI, arith.MaxUI, arith.MinSI, arith.MinUI)
def _select_integer(op: arith.IntegerBinary, rewriter: Rewriter) -> bool:
    f = Formula(rewriter, op)
    return f.give(_winner(f, op))


@EXTREMUM_EXPANSION.of(arith.MaxNumF, arith.MinNumF)
def _select_avoiding_nan(op: arith.FloatBinary, rewriter: Rewriter) -> bool:
    f = Formula(rewriter, op)
    winner = _winner(f, op)
    return f.give(f.select(f.compare("uno", op.lhs, op.lhs), op.rhs, winner))


@EXTREMUM_EXPANSION.of(arith.MaximumF, arith.MinimumF)
def _select_keeping_nan(op: arith.MaximumF | arith.MinimumF, rewriter: Rewriter) -> bool:
    """The two zeros compare as equal, though -0 counts as less. So a tie is settled on the bits."""
    f = Formula(rewriter, op)
    winner = _winner(f, op)
    if _may_pick_wrong_zero(op):
        element = narrow_floats.float_type(op.result)
        lhs, rhs = (f.cast(arith.Bitcast, operand, IntegerType(element.width)) for operand in op.operands)
        merged = f.binary(arith.AndI if isinstance(op, arith.MaximumF) else arith.OrI, lhs, rhs)
        winner = f.select(f.compare("oeq", op.lhs, op.rhs), f.cast(arith.Bitcast, merged, element), winner)
    return f.give(f.select(f.compare("uno", op.rhs, op.rhs), op.rhs, winner))


def _may_pick_wrong_zero(op: arith.MaximumF | arith.MinimumF) -> bool:
    """A tie goes to the right operand, which is wrong only if that is the losing zero and the left the winning one."""
    winning, losing = ("0.0", "-0.0") if isinstance(op, arith.MaximumF) else ("-0.0", "0.0")

    def may_be(operand: Value, zero: str) -> bool:
        constant = arith.uniform_constant(operand)
        return not isinstance(constant, FloatAttr) or str(constant.value) == zero

    return "nsz" not in op.fastmath.flags and may_be(op.lhs, winning) and may_be(op.rhs, losing)


@SCALING_EXPANSION.of(arith.ScalingExtF)
def _extend_and_multiply(op: arith.ScalingExtF, rewriter: Rewriter) -> bool:
    builder = rewriter.before(op)
    factor = _power_of_two(builder, op.scale, like=op.result)
    extended = builder.value(arith.ExtF(input=op.input, fastmath=op.fastmath, result_types=op.result_types))
    rewriter.replace(op, arith.MulF(lhs=extended, rhs=factor, fastmath=op.fastmath or arith.FastMath()))
    return True


@SCALING_EXPANSION.of(arith.ScalingTruncF)
def _divide_and_truncate(op: arith.ScalingTruncF, rewriter: Rewriter) -> bool:
    builder = rewriter.before(op)
    factor = _power_of_two(builder, op.scale, like=op.input)
    scaled = builder.value(arith.DivF(lhs=op.input, rhs=factor, fastmath=op.fastmath or arith.FastMath()))
    rewriter.replace(
        op, arith.TruncF(input=scaled, rounding=op.rounding, fastmath=op.fastmath, result_types=op.result_types)
    )
    return True


def _power_of_two(builder: Builder, scale: Value, like: Value) -> Value:
    """Only the exponent of a scale counts."""
    if element_type(scale.type) is not narrow_floats.E8M0:
        type = with_element(scale.type, narrow_floats.E8M0)
        wide = scale if narrow_floats.float_type(scale).width > 8 else convert(builder, scale, f32)
        scale = builder.value(arith.TruncF(input=wide, rounding="toward_zero", result_types=[type]))
    return convert(builder, scale, element_type(like.type))
