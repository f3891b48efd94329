"""And, or and exclusive or. What a zero does to them is in `integers`."""

from __future__ import annotations

from payload_ir.dialects import arith
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.arith.matching import (
    both_orders,
    complemented,
    integer_like,
    is_integer,
    other_operand,
)
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded


@FOLDS.of(arith.AndI)
def _and(op: arith.AndI) -> Folded:
    if op.lhs is op.rhs or is_integer(op.rhs, -1):
        return op.lhs
    for one, other in both_orders(op):
        if complemented(one) is other:
            return integer_like(op.result, 0)
        if isinstance(one.producer, arith.AndI) and other in one.producer.operands:
            return one
    return None


@FOLDS.of(arith.OrI)
def _or(op: arith.OrI) -> Folded:
    if op.lhs is op.rhs:
        return op.lhs
    if is_integer(op.rhs, -1):
        return integer_like(op.result, -1)
    for one, other in both_orders(op):
        if one.producer and complemented(one) is other:
            return one.producer.operands[1]
    return None


@FOLDS.of(arith.XOrI)
def _flips_back(op: arith.XOrI) -> Folded:
    """(a ^ b) ^ b is a."""
    for one, other in both_orders(op):
        if isinstance(inner := one.producer, arith.XOrI) and (rest := other_operand(inner, other)):
            return rest
    return None


@PATTERNS.of(arith.AndI, arith.OrI, arith.XOrI)
def combine_before_extending(op: arith.AndI | arith.OrI | arith.XOrI, rewriter: Rewriter) -> bool:
    """`ext(a) & ext(b)` becomes `ext(a & b)`, and likewise for or and xor."""
    lhs, rhs = op.lhs.producer, op.rhs.producer
    if not (
        isinstance(lhs, arith.IntegerExtension) and isinstance(rhs, type(lhs)) and lhs.input.type is rhs.input.type
    ):
        return rewriter.no_match("the operands are not extended alike from one type")
    narrow = rewriter.before(op).value(type(op)(lhs=lhs.input, rhs=rhs.input))
    rewriter.replace(op, type(lhs)(input=narrow, result_types=op.result_types))
    return True
