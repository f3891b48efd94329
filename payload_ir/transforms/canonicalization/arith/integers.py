"""Sums, products, quotients and extremes of integers."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import NamedTuple

from payload_ir.analysis.evaluation.integers import fits, signed, wrap
from payload_ir.analysis.evaluation.table import width_of
from payload_ir.dialects import arith
from payload_ir.ir.graph import Value
from payload_ir.ir.types import IntegerType, element_type
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building.arith import number_constant
from payload_ir.transforms.canonicalization.arith.matching import both_orders, integer_like, is_integer, other_operand
from payload_ir.transforms.canonicalization.numbers import fold_numbers
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded


@FOLDS.of(arith.AddI, arith.SubI, arith.OrI, arith.XOrI, arith.ShLI, arith.ShRSI, arith.ShRUI)
def _zero_changes_nothing(op: arith.IntegerBinary) -> Folded:
    return op.lhs if is_integer(op.rhs, 0) else None


@FOLDS.of(arith.MulI, arith.DivSI, arith.DivUI, arith.CeilDivSI, arith.CeilDivUI, arith.FloorDivSI)
def _one_changes_nothing(op: arith.IntegerBinary) -> Folded:
    return op.lhs if is_integer(op.rhs, 1) else None


@FOLDS.of(arith.MulI, arith.AndI)
def _zero_absorbs(op: arith.IntegerBinary) -> Folded:
    return op.rhs if is_integer(op.rhs, 0) else None


@FOLDS.of(arith.RemSI, arith.RemUI)
def _one_leaves_no_remainder(op: arith.IntegerBinary) -> Folded:
    return integer_like(op.result, 0) if is_integer(op.rhs, 1) else None


@FOLDS.of(arith.SubI, arith.XOrI)
def _cancels_itself(op: arith.IntegerBinary) -> Folded:
    return integer_like(op.result, 0) if op.lhs is op.rhs else None


@FOLDS.of(arith.AddI)
def _adds_back(op: arith.AddI) -> Folded:
    """(a - b) + b is a."""
    for difference, addend in both_orders(op):
        if isinstance(inner := difference.producer, arith.SubI) and inner.rhs is addend:
            return inner.lhs
    return None


@FOLDS.of(arith.SubI)
def _takes_back(op: arith.SubI) -> Folded:
    """(a + b) - b is a."""
    return other_operand(inner, op.rhs) if isinstance(inner := op.lhs.producer, arith.AddI) else None


@FOLDS.of(arith.DivSI, arith.DivUI)
def _divides_back(op: arith.DivSI | arith.DivUI) -> Folded:
    """(a * b) / b is a, if the product does not wrap."""
    product, promise = op.lhs.producer, "nsw" if isinstance(op, arith.DivSI) else "nuw"
    if isinstance(product, arith.MulI) and promise in product.overflow.flags:
        return other_operand(product, op.rhs)
    return None


@FOLDS.of(arith.MaxSI, arith.MaxUI, arith.MinSI, arith.MinUI)
def _settled_extreme(op: arith.IntegerBinary) -> Folded:
    least = (1 << width_of(op.result)) >> 1 if isinstance(op, arith.MaxSI | arith.MinSI) else 0
    greatest = least - 1
    winner, loser = (greatest, least) if isinstance(op, arith.MaxSI | arith.MaxUI) else (least, greatest)
    if op.lhs is op.rhs or is_integer(op.rhs, winner):
        return op.rhs
    return op.lhs if is_integer(op.rhs, loser) else None


@FOLDS.of(arith.AddUIExtended)
def _no_carry_from_zero(op: arith.AddUIExtended) -> Folded:
    no_carry = integer_like(op.overflow, 0) if is_integer(op.rhs, 0) else None
    return no_carry and (op.lhs, no_carry)


@FOLDS.of(arith.ExtendedProduct)
def _no_high_half(op: arith.ExtendedProduct) -> Folded:
    if (zero := integer_like(op.high, 0)) is None:
        return None
    if is_integer(op.rhs, 0):
        return zero, zero
    return (op.lhs, zero) if isinstance(op, arith.MulUIExtended) and is_integer(op.rhs, 1) else None


FOLDS.of(arith.AddUIExtended, arith.ExtendedProduct)(fold_numbers)


@FOLDS.of(arith.IntegerBinary)
def _constants(op: arith.IntegerBinary) -> Folded:
    if not isinstance(op, arith.CeilDivSI):
        return fold_numbers(op)
    least = (1 << width_of(op.result)) >> 1  # mlir-opt leaves this number alone, as it has no negation
    return fold_numbers(op, lambda lhs, rhs: not lhs or least not in (lhs, rhs))


def _combined(
    outer: arith.Overflowing, inner: arith.Overflowing, first: int, second: int, combine: Callable[[int, int], int]
) -> tuple[int, arith.Overflow]:
    """One constant in the place of two, and the flags that still hold: not those under which it wraps itself."""
    width = width_of(outer.result)
    first, second = wrap(width, first), wrap(width, second)
    exact = {"nuw": combine(first, second), "nsw": combine(signed(width, first), signed(width, second))}
    shared = outer.overflow.flags & inner.overflow.flags
    return exact["nuw"], arith.Overflow(frozenset(f for f in shared if fits(width, exact[f], as_signed=f == "nsw")))


class _Offset(NamedTuple):
    """A sum or difference of a value and a constant, each with its sign."""

    value: Value
    value_sign: int
    number: int
    number_sign: int


def _as_offset(op: arith.AddI | arith.SubI) -> _Offset | None:
    subtracts = isinstance(op, arith.SubI)
    if (number := constant_int(op.rhs)) is not None:
        return _Offset(op.lhs, 1, number, -1 if subtracts else 1)
    number = constant_int(op.lhs) if subtracts else None
    return None if number is None else _Offset(op.rhs, -1, number, 1)


@PATTERNS.of(arith.AddI, arith.SubI)
def merge_constant_offsets(op: arith.AddI | arith.SubI, rewriter: Rewriter) -> bool:
    """(x + 1) + 2 becomes x + 3, 5 - (x - 1) becomes 6 - x, and so on."""
    if not (outer := _as_offset(op)) or not isinstance(producer := outer.value.producer, arith.AddI | arith.SubI):
        return rewriter.no_match("it does not combine a constant with a sum or a difference")
    if not (inner := _as_offset(producer)):
        return rewriter.no_match("the inner op has no constant offset")
    inner_sign, outer_sign = outer.value_sign * inner.number_sign, outer.number_sign
    only_subtracts = inner_sign == outer_sign == -1
    if only_subtracts:
        inner_sign = outer_sign = 1
    number, overflow = _combined(op, producer, inner.number, outer.number, lambda a, b: inner_sign * a + outer_sign * b)
    merged = number_constant(rewriter.before(op), number, op.result.type)
    if outer.value_sign != inner.value_sign:
        if outer_sign != inner_sign and outer.value_sign == 1:
            # If c0 - c1 wraps below zero, then so did (c0 - x) - c1.
            overflow = arith.Overflow(overflow.flags | op.overflow.flags & producer.overflow.flags & {"nuw"})
        rewriter.replace(op, arith.SubI(lhs=merged, rhs=inner.value, overflow=overflow))
    else:
        kind = arith.SubI if only_subtracts else arith.AddI
        rewriter.replace(op, kind(lhs=inner.value, rhs=merged, overflow=overflow))
    return True


@PATTERNS.of(arith.MulI)
def merge_constant_factors(op: arith.MulI, rewriter: Rewriter) -> bool:
    """(x * 2) * 3 becomes x * 6."""
    if not isinstance(inner := op.lhs.producer, arith.MulI):
        return rewriter.no_match("the left operand is not a product")
    if (first := constant_int(inner.rhs)) is None or (second := constant_int(op.rhs)) is None:
        return rewriter.no_match("the right factors are not both constants")
    number, overflow = _combined(op, inner, first, second, operator.mul)
    merged = number_constant(rewriter.before(op), number, op.result.type)
    rewriter.replace(op, arith.MulI(lhs=inner.lhs, rhs=merged, overflow=overflow))
    return True


@PATTERNS.of(arith.AddI)
def subtract_negated_addend(op: arith.AddI, rewriter: Rewriter) -> bool:
    """x + y * -1 becomes x - y."""
    for kept, negated in both_orders(op):
        if isinstance(product := negated.producer, arith.MulI) and is_integer(product.rhs, -1):
            rewriter.replace(op, arith.SubI(lhs=kept, rhs=product.lhs))
            return True
    return rewriter.no_match("neither operand is a product with -1")


@PATTERNS.of(arith.SubI)
def cancel_minuend(op: arith.SubI, rewriter: Rewriter) -> bool:
    """(a - b) - a becomes 0 - b."""
    inner = op.lhs.producer
    if not isinstance(inner, arith.SubI) or inner.lhs is not op.rhs or not integer_like(op.result, 0):
        return rewriter.no_match("it is not `(a - b) - a` on a static shape")
    overflow = arith.Overflow(op.overflow.flags & inner.overflow.flags)
    zero = number_constant(rewriter.before(op), 0, op.result.type)
    rewriter.replace(op, arith.SubI(lhs=zero, rhs=inner.rhs, overflow=overflow))
    return True


@PATTERNS.of(arith.MulSIExtended)
def sign_extend_product_with_one(op: arith.MulSIExtended, rewriter: Rewriter) -> bool:
    """`mulsi_extended(x, 1)` becomes x and `extsi(x < 0)`."""
    element = element_type(op.low.type)
    if not (isinstance(element, IntegerType) and element.width > 1 and is_integer(op.rhs, 1)):
        return rewriter.no_match("it does not multiply by 1 in an integer type of several bits")
    builder = rewriter.before(op)
    negative = builder.value(arith.CmpI(predicate="slt", lhs=op.lhs, rhs=number_constant(builder, 0, op.low.type)))
    rewriter.replace(op, [op.lhs, builder.value(arith.ExtSI(input=negative, result_types=[op.high.type]))])
    return True


@PATTERNS.of(arith.AddUIExtended, arith.ExtendedProduct)
def drop_unused_high_half(op: arith.AddUIExtended | arith.ExtendedProduct, rewriter: Rewriter) -> bool:
    """An extended sum or product whose second result is unused becomes `addi` or `muli`."""
    low, high = op.results
    if high.is_used:
        return rewriter.no_match("the second result is used")
    kind = arith.AddI if isinstance(op, arith.AddUIExtended) else arith.MulI
    rewriter.replace_uses(low, rewriter.before(op).value(kind(lhs=op.lhs, rhs=op.rhs)))
    rewriter.erase(op)
    return True
