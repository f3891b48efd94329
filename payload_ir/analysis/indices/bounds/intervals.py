"""Constant bounds that linear facts miss: of products and quotients, of narrow integers, and under a comparison.

They are found by interval arithmetic, which asks `ValueBounds` about each operand. That forgets how operands are
related, so they suit setting memory aside, and are too loose to pad to.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import inf
from operator import add, floordiv, mul, sub

from payload_ir.analysis.indices.bounds.facts import Facts, Size, ValueBounds
from payload_ir.dialects import affine, arith, memref, scf
from payload_ir.dialects import index as indexes
from payload_ir.ir.affine import AffineBinary, AffineDim, AffineExpr, AffineKind, AffineSymbol
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import IndexType, IntegerType, index
from payload_ir.schema import SelectLike
from payload_ir.schema.mixed import constant_int

Interval = tuple[float, float]
"""Inclusive, of the bits read as a signed number."""
_Order = tuple[Value | int, Value, int]
"""A lesser number, a greater one, and the least gap between them."""
_Rule = Callable[[Interval, Interval], Interval]

_ANY: Interval = (-inf, inf)
_MOST_STEPS = 64
"""Past this many values the search gives up, so that a query takes bounded time however large the program."""


def interval_at(quantity: Value | Size, user: Operation) -> Interval:
    """What the quantity lies within whenever the op runs."""
    return _Intervals().of(quantity, tuple(_orders_around(user)))


def _orders_around(op: Operation) -> Iterator[_Order]:
    for branch in op.ancestors():
        if isinstance(branch, scf.If):
            yield from _orders_if(branch.condition, holds=branch.then_region.contains(op))


def _orders_if(condition: Value, *, holds: bool) -> Iterator[_Order]:
    test = condition.producer
    if isinstance(test, arith.AndI if holds else arith.OrI):
        for part in test.operands:
            yield from _orders_if(part, holds=holds) if isinstance(part.producer, arith.CmpI) else ()
    elif isinstance(test, arith.CmpI) and test.predicate not in ("eq", "ne"):
        signedness, direction, strictness = tuple(test.predicate)
        lesser, greater = test.operands if (direction == "l") == holds else test.operands[::-1]
        gap = int((strictness == "t") == holds)
        if signedness == "s":
            yield lesser, greater, gap
        elif (cap := constant_int(greater)) is not None and cap >= 0:
            yield from ((0, lesser, 0), (lesser, greater, gap))


def _at_corners(compute: Callable[[int, int], int]) -> _Rule:
    """For an operation that is monotonic in each operand."""

    def rule(lhs: Interval, rhs: Interval) -> Interval:
        if inf in map(abs, (*lhs, *rhs)):
            return _ANY
        corners = [compute(int(left), int(right)) for left in lhs for right in rhs]
        return min(corners), max(corners)

    return rule


def _of_naturals(rule: _Rule, least_rhs: int = 0, most_rhs: float = inf) -> _Rule:
    """There it does not matter whether the op reads its operands as signed."""
    return lambda lhs, rhs: rule(lhs, rhs) if lhs[0] >= 0 and least_rhs <= rhs[0] <= rhs[1] <= most_rhs else _ANY


def _signed_minimum(lhs: Interval, rhs: Interval) -> Interval:
    return min(lhs[0], rhs[0]), min(lhs[1], rhs[1])


def _signed_maximum(lhs: Interval, rhs: Interval) -> Interval:
    return max(lhs[0], rhs[0]), max(lhs[1], rhs[1])


def _capped(lhs: Interval, rhs: Interval) -> Interval:
    """For a result that, read as unsigned, is above neither operand."""
    return min(((0, high) for low, high in (lhs, rhs) if low >= 0), default=_ANY)


def _unsigned_remainder(_: Interval, rhs: Interval) -> Interval:
    return (0, rhs[1] - 1) if rhs[0] > 0 else _ANY


_SUM, _PRODUCT = _at_corners(add), _at_corners(mul)
_QUOTIENT = _of_naturals(_at_corners(floordiv), least_rhs=1)
_QUOTIENT_UP = _of_naturals(_at_corners(lambda lhs, rhs: -(-lhs // rhs)), least_rhs=1)
_OF_OPS: list[tuple[tuple[type[Operation], ...], _Rule]] = [
    ((arith.AddI, indexes.Add), _SUM),
    ((arith.SubI, indexes.Sub), _at_corners(sub)),
    ((arith.MulI, indexes.Mul), _PRODUCT),
    ((arith.DivUI, arith.DivSI, arith.FloorDivSI, indexes.DivU, indexes.DivS, indexes.FloorDivS), _QUOTIENT),
    ((arith.CeilDivUI, arith.CeilDivSI, indexes.CeilDivU, indexes.CeilDivS), _QUOTIENT_UP),
    ((arith.RemUI, indexes.RemU), _unsigned_remainder),
    ((arith.RemSI, indexes.RemS), _of_naturals(_unsigned_remainder)),
    ((arith.ShLI, indexes.Shl), _of_naturals(_at_corners(int.__lshift__), most_rhs=index.width)),
    ((arith.ShRUI, arith.ShRSI, indexes.ShrU, indexes.ShrS), _of_naturals(_at_corners(int.__rshift__))),
    ((arith.MinSI, indexes.MinS), _signed_minimum),
    ((arith.MaxSI, indexes.MaxS), _signed_maximum),
    ((arith.MinUI, arith.AndI, indexes.MinU, indexes.And), _capped),
    ((arith.MaxUI, indexes.MaxU), _of_naturals(_signed_maximum)),
]
_OF_EXPRS: dict[AffineKind, _Rule] = {
    AffineKind.ADD: _SUM,
    AffineKind.MUL: _PRODUCT,
    AffineKind.FLOORDIV: _QUOTIENT,
    AffineKind.CEILDIV: _QUOTIENT_UP,
    AffineKind.MOD: _unsigned_remainder,
}


class _Intervals:
    """Answers one query."""

    def __init__(self) -> None:
        self._known: dict[tuple[Value | Size, Sequence[_Order]], Interval] = {}

    def of(self, quantity: Value | Size, orders: tuple[_Order, ...]) -> Interval:
        def assume(facts: Facts) -> None:
            for order in orders:
                facts.at_most(*order)

        if (key := (quantity, orders)) not in self._known and len(self._known) < _MOST_STEPS:
            self._known[key] = low, high = ValueBounds().range_of(quantity, assume=assume)
            if high - low == inf:
                least, most = self._derived(quantity, orders)
                self._known[key] = max(low, least), min(high, most)
        return self._known.get(key, _ANY)

    def _derived(self, quantity: Value | Size, orders: tuple[_Order, ...]) -> Interval:
        if isinstance(quantity, Size):
            return self._of_size(quantity, orders)
        if (op := quantity.producer) is None or not isinstance(type := quantity.type, IntegerType | IndexType):
            return _ANY
        low, high = self._of_result(op, orders)
        half = 1 << type.width - 1
        may_wrap = any(abs(end) != inf and not -half <= end < half for end in (low, high))
        return _ANY if may_wrap else (low, high)

    def _of_result(self, op: Operation, orders: tuple[_Order, ...]) -> Interval:
        for kinds, rule in _OF_OPS:
            if isinstance(op, kinds):
                return rule(*(self.of(operand, orders) for operand in op.operands))
        if isinstance(op, affine.Apply):
            return self._of_expr(op.map.results[0], op, orders)
        if isinstance(op, SelectLike):
            arms = (op.true_value, True), (op.false_value, False)
            lows, highs = zip(
                *(self.of(arm, (*orders, *_orders_if(op.condition, holds=holds))) for arm, holds in arms), strict=True
            )
            return min(lows), max(highs)
        if isinstance(op, arith.IndexCast | arith.IndexCastUI | arith.ExtSI | arith.ExtUI | arith.TruncI):
            return self._of_cast(op, orders)
        if isinstance(op, memref.Dim) and op.dimension is not None:
            return self._of_size(Size(op.source, op.dimension), orders)
        return _ANY

    def _of_cast(self, op: Operation, orders: tuple[_Order, ...]) -> Interval:
        source, result = op.operands[0].type, op.results[0].type
        assert isinstance(source, IntegerType | IndexType) and isinstance(result, IntegerType | IndexType)
        low, high = self.of(op.operands[0], orders)
        if source.width == 1:  # its constants are not read as signed
            return _ANY
        if source.width > result.width:
            return (low, high) if high - low < inf else _ANY
        return _ANY if low < 0 and isinstance(op, arith.IndexCastUI | arith.ExtUI) else (low, high)

    def _of_expr(self, expr: AffineExpr, op: affine.Apply, orders: tuple[_Order, ...]) -> Interval:
        if isinstance(expr, AffineDim | AffineSymbol):
            return self.of(op.operands[expr.position + op.map.num_dims * expr.is_symbolic], orders)
        if isinstance(expr, AffineBinary):
            return _OF_EXPRS[expr.kind](self._of_expr(expr.lhs, op, orders), self._of_expr(expr.rhs, op, orders))
        return expr.evaluate(), expr.evaluate()

    def _of_size(self, size: Size, orders: tuple[_Order, ...]) -> Interval:
        op, total = size.shaped.producer, (1.0, 1.0)
        if isinstance(op, memref.CollapseShape) and size.dimension in range(len(op.reassociation)):
            for dimension in op.reassociation[size.dimension]:
                total = _PRODUCT(total, self.of(Size(op.source, dimension), orders))
            return total
        if isinstance(op, memref.AllocLike) and size.dimension in range(op.type.rank):
            given = op.sizes[size.dimension]
            return (given, given) if isinstance(given, int) else self.of(given, orders)
        return _ANY
