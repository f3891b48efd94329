"""Affine expressions as ops of the arith dialect."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith
from payload_ir.ir.affine import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineKind,
    AffineMap,
    AffineSymbol,
)
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.building.arith import index_constant


def expand_map(builder: Builder, map: AffineMap, operands: Sequence[Value]) -> list[Value]:
    """One value for each result of the map."""
    expander = _Expander(builder, operands[: map.num_dims], operands[map.num_dims :])
    return [expander.expand(result) for result in map.results]


class _Expander:
    """arith's division rounds towards zero, so each kind of division corrects for a negative dividend."""

    def __init__(self, builder: Builder, dims: Sequence[Value], symbols: Sequence[Value]) -> None:
        self._builder, self._dims, self._symbols = builder, dims, symbols
        self._binary = {
            AffineKind.ADD: self._add,
            AffineKind.MUL: self._multiply,
            AffineKind.MOD: self._modulo,
            AffineKind.FLOORDIV: self._floor_divide,
            AffineKind.CEILDIV: self._ceil_divide,
        }

    def expand(self, expr: AffineExpr) -> Value:
        if isinstance(expr, AffineBinary):
            return self._binary[expr.kind](self.expand(expr.lhs), self.expand(expr.rhs))
        if isinstance(expr, AffineConstant):
            return index_constant(self._builder, expr.value)
        assert isinstance(expr, AffineDim | AffineSymbol)
        return (self._dims if isinstance(expr, AffineDim) else self._symbols)[expr.position]

    def _add(self, lhs: Value, rhs: Value) -> Value:
        return self._builder.value(arith.AddI(lhs=lhs, rhs=rhs))

    def _subtract(self, lhs: Value, rhs: Value) -> Value:
        return self._builder.value(arith.SubI(lhs=lhs, rhs=rhs))

    def _multiply(self, lhs: Value, rhs: Value) -> Value:
        return self._builder.value(arith.MulI(lhs=lhs, rhs=rhs, overflow=arith.Overflow(frozenset(["nsw"]))))

    def _compare(self, predicate: str, lhs: Value, rhs: Value) -> Value:
        return self._builder.value(arith.CmpI(predicate=predicate, lhs=lhs, rhs=rhs))

    def _select(self, condition: Value, yes: Value, no: Value) -> Value:
        return self._builder.value(arith.Select(condition=condition, true_value=yes, false_value=no))

    def _modulo(self, lhs: Value, rhs: Value) -> Value:
        remainder = self._builder.value(arith.RemSI(lhs=lhs, rhs=rhs))
        is_negative = self._compare("slt", remainder, index_constant(self._builder, 0))
        return self._select(is_negative, self._add(remainder, rhs), remainder)

    def _floor_divide(self, lhs: Value, rhs: Value) -> Value:
        zero, minus_one = index_constant(self._builder, 0), index_constant(self._builder, -1)
        is_negative = self._compare("slt", lhs, zero)
        dividend = self._select(is_negative, self._subtract(minus_one, lhs), lhs)
        quotient = self._builder.value(arith.DivSI(lhs=dividend, rhs=rhs))
        return self._select(is_negative, self._subtract(minus_one, quotient), quotient)

    def _ceil_divide(self, lhs: Value, rhs: Value) -> Value:
        zero, one = index_constant(self._builder, 0), index_constant(self._builder, 1)
        is_low = self._compare("sle", lhs, zero)
        dividend = self._select(is_low, self._subtract(zero, lhs), self._subtract(lhs, one))
        quotient = self._builder.value(arith.DivSI(lhs=dividend, rhs=rhs))
        return self._select(is_low, self._subtract(zero, quotient), self._add(quotient, one))
