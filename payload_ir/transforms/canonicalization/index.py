"""Folds and patterns of the index dialect, which hold whether an index has 32 bits or 64."""

from __future__ import annotations

from payload_ir.analysis.evaluation import Poisoned, Undefined
from payload_ir.analysis.evaluation.index import at_any_width
from payload_ir.analysis.evaluation.integers import wrap
from payload_ir.dialects import index
from payload_ir.ir import types
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.canonicalization.numbers import fold_numbers
from payload_ir.transforms.canonicalization.tables import CONSTANTS, FOLDS, PATTERNS, Folded

_WIDTHS = (32, 64)
_EXTREMES = (index.MaxS, index.MaxU, index.MinS, index.MinU)


@CONSTANTS.of(index.Binary, index.Cmp, index.Conversion)
def _constant(value: Attribute, type: Type) -> Operation | None:
    if not isinstance(value, IntegerAttr):
        return None
    if type is types.i1:
        return index.BoolConstant(value=bool(value.value))
    return index.Constant(value=value.value) if type is types.index else None


def _at_width(op: index.Binary | index.Cmp, width: int, lhs: int, rhs: int) -> int:
    return at_any_width(op)(width, wrap(width, lhs), wrap(width, rhs))


@FOLDS.of(index.Binary, index.Cmp)
def _constants(op: index.Binary | index.Cmp) -> Folded:
    return _portable_result(op, op.lhs, op.rhs)


def _portable_result(op: index.Binary | index.Cmp, left: Value, right: Value) -> IntegerAttr | None:
    """What an op like this one gives for two constants, if the widths agree on it."""
    if (lhs := constant_int(left)) is None or (rhs := constant_int(right)) is None:
        return None
    try:
        narrow, wide = (_at_width(op, width, lhs, rhs) for width in _WIDTHS)
    except (Poisoned, Undefined):
        return None
    return (
        IntegerAttr(wide, types.i1 if isinstance(op, index.Cmp) else types.index) if narrow == wrap(32, wide) else None
    )


@FOLDS.of(index.Add, index.Sub)
def _zero_changes_nothing(op: index.Binary) -> Folded:
    return op.lhs if constant_int(op.rhs) == 0 and constant_int(op.lhs) is None else None


@FOLDS.of(index.Mul)
def _trivial_factor(op: index.Mul) -> Folded:
    factor = constant_int(op.rhs) if constant_int(op.lhs) is None else None
    return op.lhs if factor == 1 else IntegerAttr(0, types.index) if factor == 0 else None


@FOLDS.of(index.Conversion)
def _constant_to_index(op: index.Conversion) -> Folded:
    return (
        fold_numbers(op) if op.result.type in (types.index, types.i1) and constant_int(op.input) is not None else None
    )


@FOLDS.of(index.Cmp)
def _compared_with_itself(op: index.Cmp) -> Folded:
    return IntegerAttr(_at_width(op, 64, 0, 0), types.i1) if op.lhs is op.rhs else None


@FOLDS.of(index.Cmp)
def _compared_extreme(op: index.Cmp) -> Folded:
    """A maximum or minimum with a constant may lie wholly on one side of another constant."""
    extreme, bound = op.lhs.producer, constant_int(op.rhs)
    if not isinstance(extreme, _EXTREMES) or bound is None or (limit := constant_int(extreme.rhs)) is None:
        return None
    # Both ops are monotonic between these points, so no other input gives a new outcome.
    outcomes = {
        _at_width(op, width, _at_width(extreme, width, point, limit), bound)
        for width in _WIDTHS
        for point in (0, -1, 1 << width - 1, (1 << width - 1) - 1, limit, bound)
    }
    return IntegerAttr(outcomes.pop(), types.i1) if len(outcomes) == 1 else None


@PATTERNS.of(index.Associative)
def gather_constants(op: index.Associative, rewriter: Rewriter) -> bool:
    """(x + 1) + 2 becomes x + 3, and likewise for the other associative ops."""
    kind, inner = type(op), op.lhs.producer
    if not isinstance(inner, kind) or not (merged := _portable_result(op, op.rhs, inner.rhs)):
        return rewriter.no_match("it has no two constants that combine alike at 32 and 64 bits")
    rewriter.replace(op, kind(lhs=inner.lhs, rhs=rewriter.before(op).value(index.Constant(value=merged.value))))
    return True


@PATTERNS.of(index.Cmp)
def compare_without_subtracting(op: index.Cmp, rewriter: Rewriter) -> bool:
    """x - y == 0 becomes x == y. An ordering stays, as the difference may wrap."""
    for difference, zero in (op.operands, op.operands[::-1]):
        if (
            op.predicate in ("eq", "ne")
            and isinstance(inner := difference.producer, index.Sub)
            and constant_int(zero) == 0
        ):
            lhs, rhs = inner.operands if zero is op.rhs else inner.operands[::-1]
            rewriter.replace(op, index.Cmp(predicate=op.predicate, lhs=lhs, rhs=rhs))
            return True
    return rewriter.no_match("it does not test a difference for equality with 0")
