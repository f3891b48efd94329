"""Index values in a normal form, so that two ways of computing one number compare equal.

Affine maps will not do: a tile's offset is a product of two values when its size is dynamic.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from payload_ir.analysis.indices.bounds.facts import Quantity, Size
from payload_ir.dialects import affine, arith, scf, tensor
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineBinary, AffineDim, AffineExpr, AffineKind, AffineSymbol, as_expr, combine
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, RankedType
from payload_ir.schema import DestinationStyle
from payload_ir.schema.mixed import Mixed, constant_int

_DEPTH = 12
_MOST_TERMS = 64

Monomial = tuple[int, ...]
"""The numbers of the unknowns that are multiplied, in order."""


@dataclass(frozen=True)
class Polynomial:
    terms: frozenset[tuple[Monomial, int]]

    @classmethod
    def of(cls, terms: Iterable[tuple[Monomial, int]]) -> Polynomial:
        sums = Counter[Monomial]()
        for monomial, factor in terms:
            sums[monomial] += factor
        return cls(frozenset(term for term in sums.items() if term[1]))

    @classmethod
    def number(cls, value: int) -> Polynomial:
        return cls.of([((), value)])

    @property
    def constant(self) -> int | None:
        return None if any(monomial for monomial, _ in self.terms) else sum(factor for _, factor in self.terms)

    def __add__(self, other: Polynomial) -> Polynomial:
        return self.of([*self.terms, *other.terms])

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + other * self.number(-1)

    def __mul__(self, other: Polynomial) -> Polynomial:
        return self.of((tuple(sorted(a + b)), x * y) for a, x in self.terms for b, y in other.terms)

    def divided_by(self, unknown: Polynomial) -> Polynomial | None:
        """None unless that is a single unknown, and a factor of every term."""
        match list(unknown.terms):
            case [((name,), 1)] if self.terms and all(name in monomial for monomial, _ in self.terms):
                return self.of((m[: m.index(name)] + m[m.index(name) + 1 :], factor) for m, factor in self.terms)
        return None


ZERO, ONE = Polynomial.number(0), Polynomial.number(1)


_OPERATORS: dict[type[Operation], Callable[[Polynomial, Polynomial], Polynomial]] = {
    arith.AddI: operator.add,
    arith.SubI: operator.sub,
    arith.MulI: operator.mul,
}


class _Unknown(NamedTuple):
    kind: Hashable
    value: Value | None = None
    operands: Collection[Polynomial] = ()


class Algebra:
    """Turns values into polynomials. What is no sum or product, such as a minimum, becomes an unknown."""

    def __init__(self) -> None:
        self._unknowns: dict[_Unknown, int] = {}
        self._known: dict[Value, Polynomial] = {}

    def assume(self, value: Value, equal: Mixed) -> None:
        """Takes a value to be a number or another value, in the polynomials that are made from now on."""
        self._known[value] = self.of(equal)

    def of(self, item: Mixed, depth: int = _DEPTH) -> Polynomial:
        if (number := constant_int(item)) is not None:
            return Polynomial.number(number)
        assert isinstance(item, Value)
        if item not in self._known:
            found = self._computed(item, depth - 1) if depth else None
            self._known[item] = (
                found if found and len(found.terms) <= _MOST_TERMS else self._unknown(_Unknown("value", item))
            )
        return self._known[item]

    def of_quantity(self, quantity: Quantity) -> Polynomial:
        if isinstance(quantity, BoundMap):
            dims, symbols = list(map(self.of, quantity.dims)), list(map(self.of, quantity.symbols))
            return self._evaluate(quantity.map.results[0], dims, symbols)
        return self.extent(*quantity) if isinstance(quantity, Size) else self.of(quantity)

    def extent(self, shaped: Value, dim: int, depth: int = _DEPTH) -> Polynomial:
        """The size of one dimension."""
        while isinstance(shaped.type, RankedType) and dim < shaped.type.rank:
            if shaped.type.shape[dim] != DYNAMIC:
                return Polynomial.number(shaped.type.shape[dim])
            if isinstance(shaped.producer, tensor.Empty):
                return self.of(shaped.producer.dynamic_sizes[shaped.type.dynamic_dims.index(dim)], depth)
            if isinstance(shaped.producer, tensor.ExtractSlice):
                return self.of(shaped.producer.part_sizes[dim], depth)
            if (earlier := _of_same_shape(shaped)) is None:
                break
            shaped = earlier
        return self._unknown(_Unknown(dim, shaped))

    def minimum(self, *items: Polynomial) -> Polynomial:
        return self._extremum(affine.Min, items)

    def maximum(self, *items: Polynomial) -> Polynomial:
        return self._extremum(affine.Max, items)

    def floor_divide(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial:
        return self._combine(AffineKind.FLOORDIV, dividend, divisor)

    def ceil_divide(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial:
        return self._combine(AffineKind.CEILDIV, dividend, divisor)

    def is_at_most(self, item: Polynomial, limit: Polynomial) -> bool:
        """Whether `item <= limit`, for a limit that is not negative. It looks through min and max, and no further."""
        if item == ZERO or ((slack := (limit - item).constant) is not None and slack >= 0):
            return True
        for unknown in self._unknowns_in(item):
            if unknown.kind in (affine.Min, affine.Max) and self._unknown(unknown) == item:
                holds = [self.is_at_most(choice, limit) for choice in unknown.operands]
                return any(holds) if unknown.kind is affine.Min else all(holds)
        return False

    def inputs(self, item: Polynomial) -> set[Value]:
        """The values on which it depends."""
        pending, seen = [item], set[_Unknown]()
        while pending:
            for unknown in self._unknowns_in(pending.pop()) - seen:
                seen.add(unknown)
                pending += unknown.operands
        return {unknown.value for unknown in seen if unknown.value is not None}

    def _unknowns_in(self, item: Polynomial) -> set[_Unknown]:
        unknowns = list(self._unknowns)
        return {unknowns[name] for monomial, _ in item.terms for name in monomial}

    def _unknown(self, key: _Unknown) -> Polynomial:
        return Polynomial.of([((self._unknowns.setdefault(key, len(self._unknowns)),), 1)])

    def _computed(self, value: Value, depth: int) -> Polynomial | None:
        op = value.producer
        if isinstance(op, tensor.Dim) and (dim := constant_int(op.index)) is not None and dim >= 0:
            return self.extent(op.source, dim, depth)
        if op is not None and (combine := _OPERATORS.get(type(op))):
            return combine(*(self.of(operand, depth) for operand in op.operands))
        if isinstance(op, affine.Apply | affine.Extremum):
            operands = [self.of(operand, depth) for operand in op.operands]
            dims, symbols = operands[: op.map.num_dims], operands[op.map.num_dims :]
            return self._extremum(type(op), [self._evaluate(result, dims, symbols) for result in op.map.results])
        return None

    def _evaluate(self, expr: AffineExpr, dims: Sequence[Polynomial], symbols: Sequence[Polynomial]) -> Polynomial:
        if isinstance(expr, AffineDim | AffineSymbol):
            return (dims if isinstance(expr, AffineDim) else symbols)[expr.position]
        if isinstance(expr, AffineBinary):
            return self._combine(expr.kind, *(self._evaluate(side, dims, symbols) for side in (expr.lhs, expr.rhs)))
        return Polynomial.number(expr.evaluate())

    def _combine(self, kind: AffineKind, left: Polynomial, right: Polynomial) -> Polynomial:
        if kind in (AffineKind.ADD, AffineKind.MUL):
            return left + right if kind == AffineKind.ADD else left * right
        if right == ONE:
            return ZERO if kind == AffineKind.MOD else left
        if left.constant is not None and right.constant:
            return Polynomial.number(combine(kind, as_expr(left.constant), as_expr(right.constant)).evaluate())
        return self._unknown(_Unknown(kind, None, (left, right)))

    def _extremum(self, kind: type, items: Sequence[Polynomial]) -> Polynomial:
        numbers = [item.constant for item in items if item.constant is not None]
        choices = {item for item in items if item.constant is None}
        if numbers:
            choices.add(Polynomial.number(max(numbers) if kind is affine.Max else min(numbers)))
        return choices.pop() if len(choices) == 1 else self._unknown(_Unknown(kind, None, frozenset(choices)))


def are_identical(lhs: Quantity, rhs: Quantity) -> bool:
    """Whether both are the same polynomial, as `(a + 1) * b` and `b + b * a` are."""
    algebra = Algebra()
    return algebra.of_quantity(lhs) == algebra.of_quantity(rhs)


def _of_same_shape(shaped: Value) -> Value | None:
    """The value of which this one is an update or a cast."""
    op = shaped.producer
    if isinstance(op, DestinationStyle):
        return op.init_of(shaped).value
    if isinstance(op, tensor.Cast):
        return op.source
    loop = shaped.definer
    if isinstance(loop, scf.Forall) and shaped in loop.iter_args:
        return loop.inits[loop.iter_args.index(shaped)]
    return None
