"""Comparisons of integers and of floats."""

from __future__ import annotations

import math
from fractions import Fraction

from payload_ir.analysis.evaluation import floats, integers
from payload_ir.analysis.evaluation.table import format_of, width_of
from payload_ir.dialects import arith
from payload_ir.ir.attributes import FloatAttr
from payload_ir.ir.floats import Specials
from payload_ir.ir.graph import Value
from payload_ir.ir.types import element_type, i1
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.traits import constant_of
from payload_ir.transforms.building.arith import bool_constant, number_constant
from payload_ir.transforms.canonicalization.arith.matching import integer_like, is_integer
from payload_ir.transforms.canonicalization.numbers import fold_numbers, is_poison
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded

_OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
_MIRRORED = str.maketrans("lg", "gl")


@FOLDS.of(arith.CmpI)
def _compared_with_itself(op: arith.CmpI) -> Folded:
    return integer_like(op.result, integers.comparison(op.predicate)(1, 0, 0)) if op.lhs is op.rhs else None


@FOLDS.of(arith.CmpI)
def _boolean_is_true(op: arith.CmpI) -> Folded:
    if op.predicate == "ne" and is_integer(op.rhs, 0):
        tested = extension.input if isinstance(extension := op.lhs.producer, arith.IntegerExtension) else op.lhs
    elif op.predicate == "eq" and is_integer(op.rhs, 1):
        tested = op.lhs
    else:
        return None
    return tested if element_type(tested.type) is i1 else None


@FOLDS.of(arith.CmpI)
def _constant_integers(op: arith.CmpI) -> Folded:
    return None if any(map(is_poison, op.operands)) else fold_numbers(op)


@IN_PLACE_FOLDS.of(arith.CmpI)
def _move_constant_right(op: arith.CmpI, rewriter: Rewriter) -> bool:
    if not constant_of(op.lhs) or constant_of(op.rhs):
        return rewriter.no_match("the left side is not the only constant")
    rewriter.update(op, predicate=op.predicate.translate(_MIRRORED), lhs=op.rhs, rhs=op.lhs)
    return True


@PATTERNS.of(arith.CmpI)
def compare_before_extending(op: arith.CmpI, rewriter: Rewriter) -> bool:
    """`ext(a) == ext(b)` becomes `a == b`."""
    lhs, rhs = op.lhs.producer, op.rhs.producer
    if op.predicate not in ("eq", "ne") or not (isinstance(lhs, arith.IntegerExtension) and isinstance(rhs, type(lhs))):
        return rewriter.no_match("it is not a test for equality of two like extensions")
    if lhs.input.type is not rhs.input.type:
        return rewriter.no_match("the operands are extended from different types")
    rewriter.replace(op, arith.CmpI(predicate=op.predicate, lhs=lhs.input, rhs=rhs.input))
    return True


@PATTERNS.of(arith.XOrI)
def invert_comparison(op: arith.XOrI, rewriter: Rewriter) -> bool:
    """`not (a < b)` becomes `a >= b`."""
    test = op.lhs.producer
    if not isinstance(test, arith.CmpI) or op.result.type is not i1 or not is_integer(op.rhs, 1):
        return rewriter.no_match("it is not the negation of a scalar integer comparison")
    predicate = test.predicate[:-2] + _OPPOSITE[test.predicate[-2:]]
    rewriter.replace(op, arith.CmpI(predicate=predicate, lhs=test.lhs, rhs=test.rhs))
    return True


def _float_bits(value: Value) -> int | None:
    return constant.bits if isinstance(constant := constant_of(value), FloatAttr) else None


@FOLDS.of(arith.CmpF)
def _constant_floats(op: arith.CmpF) -> Folded:
    """One NaN settles the outcome, whatever the other side is."""
    format, known = format_of(op.lhs), [bits for bits in map(_float_bits, op.operands) if bits is not None]
    if len(known) < 2 and not any(floats.is_nan(format, bits) for bits in known):
        return None
    return integer_like(op.result, floats.comparison(op.predicate)(format, known[0], known[-1]))


@PATTERNS.of(arith.CmpF)
def compare_as_integers(op: arith.CmpF, rewriter: Rewriter) -> bool:
    """`sitofp(x) < 2.5` becomes `x <= 2`."""
    conversion, bits, format = op.lhs.producer, _float_bits(op.rhs), format_of(op.lhs)
    if not isinstance(conversion, arith.IntegerToFloat) or bits is None or floats.is_nan(format, bits):
        return rewriter.no_match("it does not compare a converted integer with a constant number")
    source, is_signed, bound = conversion.input, isinstance(conversion, arith.SIToFP), floats.number(format, bits)
    digits = width_of(source) - is_signed
    least, greatest = -(1 << digits) if is_signed else 0, (1 << digits) - 1
    # The conversion may round an integer onto or past a bound in this range, or overflow.
    if digits > format.precision and 1 << format.precision <= max(bound, -bound) < 2 << digits:
        return rewriter.no_match("the conversion may round an integer onto or past the constant")
    if 1 << digits > format.exact(format.largest) and not (format.is_finite(bits) and format.specials is Specials.IEEE):
        return rewriter.no_match("the conversion may overflow")
    builder, test = rewriter.before(op), _integer_test(op.predicate, bound, least, greatest)
    if isinstance(test, bool):
        rewriter.replace(op, [bool_constant(builder, test)])
        return True
    relation, number = test
    predicate = relation if relation in ("eq", "ne") else "us"[is_signed] + relation
    rewriter.replace(op, arith.CmpI(predicate=predicate, lhs=source, rhs=number_constant(builder, number, source.type)))
    return True


def _integer_test(predicate: str, bound: float | Fraction, least: int, greatest: int) -> bool | tuple[str, int]:
    """The outcome for every integer in the range, or else an equivalent relation to a whole number."""
    relation = predicate[1:]
    if relation not in _OPPOSITE:
        return predicate in ("true", "ord")
    if not least <= bound <= greatest:
        return relation in (("ne", "lt", "le") if bound > greatest else ("ne", "gt", "ge"))
    whole = math.trunc(bound)
    if whole == bound:
        return relation, whole
    if relation in ("eq", "ne"):
        return relation == "ne"
    if relation in ("lt", "le"):
        return "le" if bound > 0 else "lt", whole
    return "gt" if bound > 0 else "ge", whole
