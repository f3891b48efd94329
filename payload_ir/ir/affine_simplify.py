"""Simplifies affine expressions by flattening them into sums, with the terms in the order that MLIR gives them."""

from __future__ import annotations

from functools import lru_cache
from itertools import count
from math import gcd

from payload_ir.ir.affine import AffineMap
from payload_ir.ir.affine_expr import (
    ADD,
    CEILDIV,
    FLOORDIV,
    MOD,
    MUL,
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineKind,
    AffineSymbol,
    combine,
)

Sum = dict[AffineExpr, int]
"""The nonzero factor of each term. The constant is the factor of `ONE`."""

ONE = AffineConstant(1)


@lru_cache(maxsize=4096)
def simplify(expr: AffineExpr) -> AffineExpr:
    """An equal expression with like terms collected. One that divides by zero or less comes back as it is."""
    if not expr.is_pure_affine:
        expr = _cancel_symbols(expr)
    flattener = Flattener()
    try:
        terms = flattener.flatten(expr)
    except ArithmeticError:
        return expr
    collected = flattener.rebuild(terms)
    if not (expr.is_pure_affine or collected is expr):
        collected = _total(terms, _semi_affine_order(flattener.ordered(terms)))
    fits = all(-(2**63) <= (part.constant or 0) < 2**63 for part in collected.walk())
    return collected if fits else expr


def simplify_map(affine_map: AffineMap) -> AffineMap:
    return affine_map.with_results(map(simplify, affine_map.results))


class Flattener:
    """Whatever is not linear, such as a quotient, becomes a term of its own."""

    def __init__(self) -> None:
        self._opaque: dict[AffineExpr, int] = {}

    def flatten(self, expr: AffineExpr) -> Sum:
        """Raises ArithmeticError for a divisor that is not positive."""
        if isinstance(expr, AffineConstant):
            return _scaled({ONE: 1}, expr.value)
        if not isinstance(expr, AffineBinary):
            return {expr: 1}
        lhs, rhs = self.flatten(expr.lhs), self.flatten(expr.rhs)
        if expr.kind == ADD:
            return _added(lhs, rhs)
        constant = expr.rhs.constant
        if constant is None:
            return self._term(combine(expr.kind, self.rebuild(lhs), self.rebuild(rhs)))
        if expr.kind == MUL:
            return _scaled(lhs, constant)
        if constant <= 0:
            raise ArithmeticError(f"{expr} has a divisor that is not positive")
        if expr.kind == MOD:
            return _added(lhs, _scaled(self._quotient(FLOORDIV, lhs, constant), -constant))
        return self._quotient(expr.kind, lhs, constant)

    def ordered(self, terms: Sum) -> list[AffineExpr]:
        """Dimensions, symbols, the other terms as they were met, then the constant."""

        def rank(term: AffineExpr) -> tuple[int, int]:
            if isinstance(term, AffineDim | AffineSymbol):
                return term.is_symbolic, term.position
            return (3, 0) if term is ONE else (2, self._opaque[term])

        return sorted(terms, key=rank)

    def rebuild(self, terms: Sum) -> AffineExpr:
        return _total(terms, self.ordered(terms))

    def _quotient(self, kind: AffineKind, dividend: Sum, divisor: int) -> Sum:
        common = gcd(divisor, *dividend.values())
        reduced = {term: factor // common for term, factor in dividend.items()}
        if common == divisor:
            return reduced
        return self._term(combine(kind, self.rebuild(reduced), AffineConstant(divisor // common)))

    def _term(self, expr: AffineExpr) -> Sum:
        if not isinstance(expr, AffineBinary):
            return self.flatten(expr)
        self._opaque.setdefault(expr, len(self._opaque))
        return {expr: 1}


def _scaled(terms: Sum, scale: int) -> Sum:
    return {term: factor * scale for term, factor in terms.items() if scale}


def _added(lhs: Sum, rhs: Sum) -> Sum:
    return {term: factor for term in lhs | rhs if (factor := lhs.get(term, 0) + rhs.get(term, 0))}


def _total(terms: Sum, order: list[AffineExpr]) -> AffineExpr:
    return sum((term * terms[term] for term in order), start=AffineConstant(0))


def _semi_affine_order(terms: list[AffineExpr]) -> list[AffineExpr]:
    """Groups the terms by the position of their first identifier. Those that have more than two go last."""
    before, after = count(-1, -1), count(2**32)
    ranks: dict[AffineExpr, tuple[int, int]] = {}
    ranks |= {term: (term.position, next(after)) for term in terms if isinstance(term, AffineSymbol)}
    for term in terms:
        if isinstance(term, AffineBinary) and term.depth == 1:
            if isinstance(term.lhs, AffineSymbol):
                ranks[term] = term.lhs.position, next(after)
            elif isinstance(term.lhs, AffineDim):
                ranks[term] = (
                    term.lhs.position,
                    term.rhs.position if isinstance(term.rhs, AffineSymbol) else next(before),
                )
    ranks |= {term: (term.position, next(before)) for term in terms if isinstance(term, AffineDim)}
    return sorted(ranks, key=ranks.__getitem__) + [term for term in terms if term not in ranks]


def _cancel_symbols(expr: AffineExpr) -> AffineExpr:
    """Carries out each division by a symbol that divides its dividend."""
    if not isinstance(expr, AffineBinary):
        return expr
    lhs, rhs = _cancel_symbols(expr.lhs), _cancel_symbols(expr.rhs)
    if expr.kind in (MOD, FLOORDIV, CEILDIV) and isinstance(rhs, AffineSymbol):
        quotient = _exact_quotient(lhs, rhs, expr.kind)
        if quotient is not None:
            return AffineConstant(0) if expr.kind == MOD else quotient
    return combine(expr.kind, lhs, rhs)


def _exact_quotient(expr: AffineExpr, symbol: AffineSymbol, rounding: AffineKind | None) -> AffineExpr | None:
    """Two divisions that round the same way commute, but not across a sum or a product, which drop `rounding`."""
    if not isinstance(expr, AffineBinary):
        return ONE if expr is symbol else expr if expr.constant == 0 else None
    if expr.kind in (FLOORDIV, CEILDIV):
        inner = _exact_quotient(expr.lhs, symbol, rounding) if expr.kind == rounding else None
        return inner and combine(expr.kind, inner, expr.rhs)
    lhs, rhs = _exact_quotient(expr.lhs, symbol, None), _exact_quotient(expr.rhs, symbol, None)
    if expr.kind == MUL:
        return lhs * expr.rhs if lhs else rhs and expr.lhs * rhs
    return lhs and rhs and combine(expr.kind, lhs, rhs)
