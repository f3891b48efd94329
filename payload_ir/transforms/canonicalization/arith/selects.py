"""Selections."""

from __future__ import annotations

from payload_ir.dialects import arith
from payload_ir.ir.types import IntegerType, element_type, i1
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.arith import bool_constant
from payload_ir.transforms.canonicalization.arith.matching import complemented, is_integer, uniform_bits
from payload_ir.transforms.canonicalization.numbers import fold_numbers, is_poison
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded


def _chooses_between(op: arith.Select, if_true: int, if_false: int) -> bool:
    is_of_integers = isinstance(element_type(op.result.type), IntegerType)
    return is_of_integers and is_integer(op.true_value, if_true) and is_integer(op.false_value, if_false)


@FOLDS.of(arith.Select)
def _settled_choice(op: arith.Select) -> Folded:
    if (truth := uniform_bits(op.condition)) is not None:
        return op.true_value if truth else op.false_value
    if op.true_value is op.false_value or is_poison(op.true_value):
        return op.false_value
    if is_poison(op.false_value):
        return op.true_value
    return op.condition if op.result.type is i1 and _chooses_between(op, 1, 0) else None


@FOLDS.of(arith.Select)
def _choice_between_compared(op: arith.Select) -> Folded:
    """`select(a == b, a, b)` is b, and `select(a != b, a, b)` is a."""
    test = op.condition.producer
    if isinstance(test, arith.CmpI) and {test.lhs, test.rhs} == {op.true_value, op.false_value}:
        return {"eq": op.false_value, "ne": op.true_value}.get(test.predicate)
    return None


@FOLDS.of(arith.Select)
def _constant_mask(op: arith.Select) -> Folded:
    return None if is_poison(op.condition) else fold_numbers(op)


@PATTERNS.of(arith.Select)
def select_to_negation(op: arith.Select, rewriter: Rewriter) -> bool:
    """`select(c, false, true)` becomes `not c`."""
    if op.result.type is not i1 or not _chooses_between(op, 0, 1):
        return rewriter.no_match("it does not choose between false and true, in that order")
    rewriter.replace(op, arith.XOrI(lhs=op.condition, rhs=op.false_value))
    return True


@PATTERNS.of(arith.Select)
def swap_on_negated_condition(op: arith.Select, rewriter: Rewriter) -> bool:
    """`select(not c, a, b)` becomes `select(c, b, a)`."""
    if (condition := complemented(op.condition)) is None or condition.type is not i1:
        return rewriter.no_match("the condition is not a negated scalar")
    rewriter.replace(op, arith.Select(condition=condition, true_value=op.false_value, false_value=op.true_value))
    return True


@PATTERNS.of(arith.Select)
def skip_repeated_condition(op: arith.Select, rewriter: Rewriter) -> bool:
    """`select(c, a, select(c, b, d))` becomes `select(c, a, d)`, and likewise on the true side."""
    if_true, if_false = op.true_value, op.false_value
    if isinstance(inner := if_false.producer, arith.Select) and inner.condition is op.condition:
        if_false = inner.false_value
    elif isinstance(inner := if_true.producer, arith.Select) and inner.condition is op.condition:
        if_true = inner.true_value
    else:
        return rewriter.no_match("neither choice is a select on the same condition")
    rewriter.replace(op, arith.Select(condition=op.condition, true_value=if_true, false_value=if_false))
    return True


@PATTERNS.of(arith.Select)
def select_to_extension(op: arith.Select, rewriter: Rewriter) -> bool:
    """`select(c, 1, 0)` becomes `extui(c)`, and `select(c, 0, 1)` becomes `extui(not c)`."""
    if not isinstance(type := op.result.type, IntegerType) or type.width <= 1:
        return rewriter.no_match("the result is not a scalar integer of several bits")
    if _chooses_between(op, 1, 0):
        bit = op.condition
    elif _chooses_between(op, 0, 1):
        builder = rewriter.before(op)
        bit = builder.value(arith.XOrI(lhs=op.condition, rhs=bool_constant(builder, True)))
    else:
        return rewriter.no_match("it does not choose between 1 and 0")
    rewriter.replace(op, arith.ExtUI(input=bit, result_types=[type]))
    return True
