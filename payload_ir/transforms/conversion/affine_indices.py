"""Affine index computations as arith ops."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from payload_ir.dialects import arith
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineBinary, AffineKind, AffineMap, IntegerSet
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building.affine_expansion import expand_map
from payload_ir.transforms.building.arith import as_value, index_constant

_NO_WRAP = arith.Overflow(frozenset({"nsw", "nuw"}))
_NO_SIGNED_WRAP = arith.Overflow(frozenset({"nsw"}))


def check_divisors(op: Operation) -> None:
    maps = [attr.as_map if isinstance(attr, IntegerSet) else attr for attr in op.attributes.values()]
    for part in (part for each in maps if isinstance(each, AffineMap) for expr in each.results for part in expr.walk()):
        if not isinstance(part, AffineBinary) or part.kind in (AffineKind.ADD, AffineKind.MUL):
            continue
        if part.rhs.constant is not None and part.rhs.constant <= 0:
            noun = "modulo" if part.kind == AffineKind.MOD else "division"
            raise Refusal(f"{noun} by non-positive value is not supported", op.location)


def expand_extremum(builder: Builder, kind: type[arith.IntegerBinary], bound: BoundMap) -> Value:
    return reduce(lambda lhs, rhs: builder.value(kind(lhs=lhs, rhs=rhs)), expand_map(builder, *bound))


def _multiply(builder: Builder, lhs: Value, rhs: Value, flags: arith.Overflow = _NO_SIGNED_WRAP) -> Value:
    return builder.value(arith.MulI(lhs=lhs, rhs=rhs, overflow=flags))


def _remainder(builder: Builder, value: Value, divisor: Value, zero: Value) -> Value:
    """`value mod divisor`, which is never negative."""
    rest = builder.value(arith.RemSI(lhs=value, rhs=divisor))
    is_negative = builder.value(arith.CmpI(predicate="slt", lhs=rest, rhs=zero))
    corrected = builder.value(arith.AddI(lhs=rest, rhs=divisor, overflow=_NO_SIGNED_WRAP))
    return builder.value(arith.Select(condition=is_negative, true_value=corrected, false_value=rest))


def _strides(builder: Builder, sizes: Sequence[Mixed], flags: arith.Overflow) -> list[Value]:
    """For each digit but the last, the product of the sizes after it."""
    static, dynamic = 1, None
    strides = []
    for size in reversed(sizes):
        if isinstance(size, int):
            static *= size
        else:
            dynamic = size if dynamic is None else _multiply(builder, size, dynamic, flags)
        if dynamic is None or static == 1:
            strides.append(as_value(builder, dynamic or static))
        else:
            strides.append(_multiply(builder, dynamic, index_constant(builder, static), flags))
    return strides[::-1]


def expand_delinearize(builder: Builder, value: Value, sizes: Sequence[Mixed]) -> list[Value]:
    """`sizes` leaves out that of the outermost digit."""
    if not (strides := _strides(builder, sizes, _NO_WRAP)):
        return [value]
    zero = index_constant(builder, 0)
    digits = [builder.value(arith.FloorDivSI(lhs=value, rhs=strides[0]))]
    for outer, inner in zip(strides, [*strides[1:], None], strict=True):
        rest = _remainder(builder, value, outer, zero)
        digits.append(rest if inner is None else builder.value(arith.DivSI(lhs=rest, rhs=inner)))
    return digits


def expand_linearize(builder: Builder, digits: Sequence[Value], sizes: Sequence[Mixed], *, disjoint: bool) -> Value:
    """`sizes` leaves out that of the outermost digit."""
    if not digits:
        return index_constant(builder, 0)
    strides = _strides(builder, sizes, _NO_WRAP if disjoint else _NO_SIGNED_WRAP)
    scaled = [_multiply(builder, *pair) for pair in zip(digits[:-1], strides, strict=True)]
    return reduce(
        lambda lhs, rhs: builder.value(arith.AddI(lhs=lhs, rhs=rhs, overflow=_NO_SIGNED_WRAP)), [*scaled, digits[-1]]
    )
