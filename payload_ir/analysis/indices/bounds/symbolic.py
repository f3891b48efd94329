"""Bounds that are formulas rather than numbers."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from payload_ir.analysis.indices.bounds.facts import Facts, Size, ValueBounds
from payload_ir.ir.affine import AffineConstant, AffineExpr, symbol_exprs
from payload_ir.ir.graph import Value


class SymbolicBound(NamedTuple):
    expr: AffineExpr
    symbols: list[Value | Size]


def symbolic_upper_bound(value: Value, may_use: Callable[[Value], bool]) -> SymbolicBound | None:
    """The simplest formula that the value never exceeds, over values that `may_use` accepts and their sizes."""
    facts = _FactsUpTo(may_use)
    target = facts.name_difference(value, 0)
    facts.gather()
    rows = [row for row in facts.system.projected(target, facts.leaves) if row.get(target, 0) < 0]
    if not rows:
        return None
    best = min(rows, key=lambda row: len(row.keys() - {None}))
    symbols = [leaf for leaf in facts.leaves if leaf in best]
    terms = (name * best[leaf] for name, leaf in zip(symbol_exprs(len(symbols)), symbols, strict=True))
    return SymbolicBound((sum(terms, AffineConstant(0)) + best.get(None, 0)) // -best[target], symbols)


class _FactsUpTo(Facts):
    """Does not look into what the bound may use."""

    def __init__(self, may_use: Callable[[Value], bool]) -> None:
        super().__init__(ValueBounds())
        self._may_use = may_use
        self.leaves: list[Value | Size] = []

    def _look_into(self, quantity: Value | Size) -> None:
        if self._may_use(quantity.shaped if isinstance(quantity, Size) else quantity):
            self.leaves.append(quantity)
        else:
            super()._look_into(quantity)
