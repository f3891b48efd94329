"""Float arithmetic. An identity holds only if it does for NaNs and both zeros, or if flags rule those out."""

from __future__ import annotations

import math

from payload_ir.analysis.evaluation import floats
from payload_ir.analysis.evaluation.table import format_of
from payload_ir.dialects import arith
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.arith.matching import uniform_bits
from payload_ir.transforms.canonicalization.numbers import fold_numbers
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded

_NEUTRAL: dict[type[arith.FloatBinary], float] = {
    arith.AddF: -0.0,
    arith.SubF: 0.0,
    arith.MulF: 1.0,
    arith.DivF: 1.0,
    arith.MaximumF: -math.inf,
    arith.MinimumF: math.inf,
    arith.MaxNumF: math.nan,
    arith.MinNumF: math.nan,
}


def _is_float(value: Value, expected: float) -> bool:
    """Tells the two zeros apart, and takes all NaNs as one."""
    if (bits := uniform_bits(value)) is None:
        return False
    format = format_of(value)
    if math.isnan(expected):
        return floats.is_nan(format, bits)
    return floats.number(format, bits) == expected and floats.is_negative(format, bits) == (
        math.copysign(1, expected) < 0
    )


@FOLDS.of(*_NEUTRAL)
def _neutral_element(op: arith.FloatBinary) -> Folded:
    return op.lhs if _is_float(op.rhs, _NEUTRAL[type(op)]) else None


@FOLDS.of(arith.MaximumF, arith.MinimumF, arith.MaxNumF, arith.MinNumF)
def _extreme_of_one(op: arith.FloatBinary) -> Folded:
    return op.lhs if op.lhs is op.rhs else None


@FOLDS.of(arith.MulF)
def _zero_absorbs(op: arith.MulF) -> Folded:
    is_zero = _is_float(op.rhs, 0.0) or _is_float(op.rhs, -0.0)
    return op.rhs if is_zero and {"nnan", "nsz"} <= op.fastmath.flags else None


@FOLDS.of(arith.NegF)
def _negates_back(op: arith.NegF) -> Folded:
    return inner.input if isinstance(inner := op.input.producer, arith.NegF) else None


FOLDS.of(*_NEUTRAL, arith.RemF, arith.NegF)(fold_numbers)


@PATTERNS.of(arith.MulF, arith.DivF)
def cancel_negations(op: arith.MulF | arith.DivF, rewriter: Rewriter) -> bool:
    """`-a * -b` becomes `a * b`, and likewise for a division."""
    lhs, rhs = op.lhs.producer, op.rhs.producer
    if not (isinstance(lhs, arith.NegF) and isinstance(rhs, arith.NegF)):
        return rewriter.no_match("the operands are not both negations")
    rewriter.replace(op, type(op)(lhs=lhs.input, rhs=rhs.input, fastmath=op.fastmath))
    return True
