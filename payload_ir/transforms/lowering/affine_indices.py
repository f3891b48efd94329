"""Affine index computations as arith ops, whose signed divisions round towards zero rather than down."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from payload_ir.dialects import arith
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineBinary, AffineExpr, AffineKind, AffineMap, IntegerSet
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building.affine_maps import identifiers
from payload_ir.transforms.building.arith import as_value, index_constant

_NO_SIGNED_WRAP = arith.Overflow(frozenset({"nsw"}))


def check_divisors(op: Operation) -> None:
    maps = [attr.as_map if isinstance(attr, IntegerSet) else attr for attr in op.attributes.values()]
    for part in (part for each in maps if isinstance(each, AffineMap) for expr in each.results for part in expr.walk()):
        if not isinstance(part, AffineBinary) or part.kind not in _DIVISIONS:
            continue
        if part.rhs.constant is not None and part.rhs.constant <= 0:
            noun = "modulo" if part.kind == AffineKind.MOD else "division"
            raise Refusal(f"{noun} by non-positive value is not supported", op.location)


def expand(builder: Builder, bound: BoundMap) -> list[Value]:
    """The value of each result of a map."""
    values = identifiers(bound)

    def compute(expr: AffineExpr) -> Value:
        if not isinstance(expr, AffineBinary):
            return values.get(expr) or index_constant(builder, expr.evaluate())
        return _OPERATORS[expr.kind](builder, compute(expr.lhs), compute(expr.rhs))

    return [compute(result) for result in bound.map.results]


def extremum(builder: Builder, kind: type[arith.IntegerBinary], bound: BoundMap) -> Value:
    return reduce(lambda lhs, rhs: builder.value(kind(lhs=lhs, rhs=rhs)), expand(builder, bound))


def _add(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return builder.value(arith.AddI(lhs=lhs, rhs=rhs))


def _subtract(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return builder.value(arith.SubI(lhs=lhs, rhs=rhs))


def _multiply(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return builder.value(arith.MulI(lhs=lhs, rhs=rhs, overflow=_NO_SIGNED_WRAP))


def _select(builder: Builder, condition: Value, yes: Value, no: Value) -> Value:
    return builder.value(arith.Select(condition=condition, true_value=yes, false_value=no))


def _modulo(builder: Builder, lhs: Value, rhs: Value) -> Value:
    remainder = builder.value(arith.RemSI(lhs=lhs, rhs=rhs))
    is_negative = builder.value(arith.CmpI(predicate="slt", lhs=remainder, rhs=index_constant(builder, 0)))
    return _select(builder, is_negative, _add(builder, remainder, rhs), remainder)


def _floor_divide(builder: Builder, lhs: Value, rhs: Value) -> Value:
    """A negative `a` gives `-1 - (-1 - a) / b`."""
    zero, minus_one = index_constant(builder, 0), index_constant(builder, -1)
    is_negative = builder.value(arith.CmpI(predicate="slt", lhs=lhs, rhs=zero))
    dividend = _select(builder, is_negative, _subtract(builder, minus_one, lhs), lhs)
    quotient = builder.value(arith.DivSI(lhs=dividend, rhs=rhs))
    return _select(builder, is_negative, _subtract(builder, minus_one, quotient), quotient)


def _ceil_divide(builder: Builder, lhs: Value, rhs: Value) -> Value:
    """A positive `a` gives `(a - 1) / b + 1`, any other `-(-a / b)`."""
    zero, one = index_constant(builder, 0), index_constant(builder, 1)
    is_low = builder.value(arith.CmpI(predicate="sle", lhs=lhs, rhs=zero))
    dividend = _select(builder, is_low, _subtract(builder, zero, lhs), _subtract(builder, lhs, one))
    quotient = builder.value(arith.DivSI(lhs=dividend, rhs=rhs))
    return _select(builder, is_low, _subtract(builder, zero, quotient), _add(builder, quotient, one))


_DIVISIONS = {AffineKind.MOD: _modulo, AffineKind.FLOORDIV: _floor_divide, AffineKind.CEILDIV: _ceil_divide}
_OPERATORS = {AffineKind.ADD: _add, AffineKind.MUL: _multiply, **_DIVISIONS}


def _strides(builder: Builder, sizes: Sequence[Mixed]) -> list[Value]:
    """For each digit but the last, the product of the sizes after it."""
    static, dynamic = 1, None
    strides = []
    for size in reversed(sizes):
        if isinstance(size, int):
            static *= size
        else:
            dynamic = size if dynamic is None else _multiply(builder, size, dynamic)
        if dynamic is None or static == 1:
            strides.append(as_value(builder, dynamic or static))
        else:
            strides.append(_multiply(builder, dynamic, index_constant(builder, static)))
    return strides[::-1]


def delinearize(builder: Builder, value: Value, sizes: Sequence[Mixed]) -> list[Value]:
    """`sizes` leaves out that of the outermost digit."""
    if not (strides := _strides(builder, sizes)):
        return [value]
    digits = [builder.value(arith.FloorDivSI(lhs=value, rhs=strides[0]))]
    for outer, inner in zip(strides, [*strides[1:], None], strict=True):
        rest = _modulo(builder, value, outer)
        digits.append(rest if inner is None else builder.value(arith.DivSI(lhs=rest, rhs=inner)))
    return digits


def linearize(builder: Builder, digits: Sequence[Value], sizes: Sequence[Mixed]) -> Value:
    """`sizes` leaves out that of the outermost digit."""
    if not digits:
        return index_constant(builder, 0)
    scaled = [_multiply(builder, *pair) for pair in zip(digits[:-1], _strides(builder, sizes), strict=True)]
    return reduce(
        lambda lhs, rhs: builder.value(arith.AddI(lhs=lhs, rhs=rhs, overflow=_NO_SIGNED_WRAP)), [*scaled, digits[-1]]
    )
