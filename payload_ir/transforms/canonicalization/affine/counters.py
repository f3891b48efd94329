"""Simplifies expressions by the ranges of their parts: remainders, and the counters of affine loops."""

from __future__ import annotations

from collections.abc import Mapping
from math import gcd, inf

from payload_ir.analysis.indices.affine_maps import identifiers
from payload_ir.dialects import affine
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineBinary, AffineConstant, AffineExpr, AffineKind, combine
from payload_ir.ir.graph import Value

ADD, MUL, MOD, FLOORDIV, CEILDIV = AffineKind

Range = tuple[float, float]
"""Inclusive. Each end is an integer or infinite."""


class Counters:
    """The loop behind each identifier of a map that is a counter."""

    def __init__(self, bound: BoundMap) -> None:
        self._loops: Mapping[AffineExpr, affine.For] = {
            name: loop for name, value in identifiers(bound).items() if (loop := _loop_of(value))
        }

    def range(self, expr: AffineExpr) -> Range:
        if expr.constant is not None:
            return expr.constant, expr.constant
        if not isinstance(expr, AffineBinary):
            return _counter_range(self._loops[expr]) if expr in self._loops else (-inf, inf)
        (low, high), number = self.range(expr.lhs), expr.rhs.constant
        if expr.kind == ADD:
            other_low, other_high = self.range(expr.rhs)
            return low + other_low, high + other_high
        if not number or (number < 0 and expr.kind != MUL):
            return -inf, inf
        if expr.kind == MUL:
            return min(low * number, high * number), max(low * number, high * number)
        if expr.kind == MOD:
            is_one_period = high - low < number and low // number == high // number
            return (low % number, high % number) if is_one_period else (0, number - 1)
        rounding = number - 1 if expr.kind == CEILDIV else 0
        low, high = (end if abs(end) == inf else (end + rounding) // number for end in (low, high))
        return low, high

    def plain_range(self, expr: AffineExpr) -> Range:
        """What mlir-opt can tell of a loop's bound: it sees through divisions, but not through sums of them."""
        dividend = expr
        while isinstance(dividend, AffineBinary) and dividend.kind not in (ADD, MUL):
            dividend = dividend.lhs
        if all(part.kind in (ADD, MUL) for part in dividend.walk() if isinstance(part, AffineBinary)):
            return self.range(expr)
        number = expr.rhs.constant if isinstance(expr, AffineBinary) and expr.kind == MOD else None
        return (0, number - 1) if number and number > 0 else (-inf, inf)

    def divisor(self, expr: AffineExpr) -> int:
        if (loop := self._loops.get(expr)) is None:
            return expr.largest_known_divisor
        return gcd(loop.step, *(result.largest_known_divisor for result in loop.lower_map.results))

    def simplify(self, expr: AffineExpr) -> AffineExpr:
        if not isinstance(expr, AffineBinary):
            return expr
        expr = combine(expr.kind, self.simplify(expr.lhs), self.simplify(expr.rhs))
        if not isinstance(expr, AffineBinary) or expr.kind in (ADD, MUL) or (number := expr.rhs.constant or 0) <= 0:
            return expr
        return self._simplify_division(expr, number)

    def _simplify_division(self, expr: AffineBinary, number: int) -> AffineExpr:
        low, high = self.range(expr)
        if expr.kind != MOD and low == high:
            return AffineConstant(int(low))
        if expr.kind == MOD and self._is_below(expr.lhs, number):
            return expr.lhs
        if isinstance(total := expr.lhs, AffineBinary) and total.kind == ADD:
            for multiple, rest in ((total.lhs, total.rhs), (total.rhs, total.lhs)):
                if self._is_below(rest, unit := self.divisor(multiple)):
                    if expr.kind == FLOORDIV and number % unit == 0:
                        return multiple // number
                    return rest % number if expr.kind == MOD and unit % number == 0 else expr
        return AffineConstant(0) if expr.kind == MOD and self.divisor(expr.lhs) % number == 0 else expr

    def _is_below(self, expr: AffineExpr, limit: int) -> bool:
        low, high = self.range(expr)
        return low >= 0 and high < limit


def _loop_of(value: Value) -> affine.For | None:
    loop = value.definer
    return loop if isinstance(loop, affine.For) and value is loop.induction_variable else None


def _counter_range(loop: affine.For) -> Range:
    lower, upper = loop.lower_map.single_constant, loop.upper_map.single_constant
    if upper is None:
        return -inf if lower is None else lower, inf
    return (-inf, upper - 1) if lower is None else (lower, upper - 1 - (upper - lower - 1) % loop.step)


def simplified_in_loops(bound: BoundMap) -> BoundMap:
    return BoundMap(bound.map.with_results(map(Counters(bound).simplify, bound.map.results)), bound.operands)


def without_dominated_results(bound: BoundMap, *, greatest: bool) -> BoundMap:
    """Drops the results that can never be the greatest, or the least."""
    counters = Counters(bound)
    results = bound.map.results
    ranges = [(low, high) if greatest else (-high, -low) for low, high in map(counters.plain_range, results)]
    kept = list(range(len(results)))
    for at in reversed(range(len(results))):
        if any(other != at and ranges[other][0] >= ranges[at][1] for other in kept):
            kept.remove(at)
    sign = 1 if greatest else -1
    chosen = [sign * int(ranges[at][0]) if ranges[at][0] == ranges[at][1] else results[at] for at in kept]
    return BoundMap(bound.map.with_results(chosen), bound.operands)
