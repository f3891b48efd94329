"""Affine maps and integer sets, which are attributes, and the expressions they are made of."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from payload_ir.ir.affine_expr import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineKind,
    AffineSymbol,
    as_expr,
    combine,
)
from payload_ir.ir.caching import cached_property
from payload_ir.ir.terms import Attribute, NestedPrinter
from payload_ir.ir.types import DYNAMIC, Layout, Shape, StridedLayout

__all__ = [
    "AffineBinary",
    "AffineConstant",
    "AffineDim",
    "AffineExpr",
    "AffineKind",
    "AffineMap",
    "AffineSymbol",
    "IntegerSet",
    "as_expr",
    "combine",
    "dim_exprs",
    "symbol_exprs",
]


def dim_exprs(count: int, start: int = 0) -> tuple[AffineExpr, ...]:
    return tuple(map(AffineDim, range(start, start + count)))


def symbol_exprs(count: int, start: int = 0) -> tuple[AffineExpr, ...]:
    return tuple(map(AffineSymbol, range(start, start + count)))


def _print_inputs(num_dims: int, num_symbols: int) -> str:
    symbols = f"[{', '.join(map(str, symbol_exprs(num_symbols)))}]" if num_symbols else ""
    return f"({', '.join(map(str, dim_exprs(num_dims)))}){symbols}"


class AffineMap(Layout):
    num_dims: int
    num_symbols: int
    results: tuple[AffineExpr, ...]

    @classmethod
    def of(cls, num_dims: int, num_symbols: int, results: Iterable[AffineExpr | int]) -> AffineMap:
        return cls(num_dims, num_symbols, tuple(map(as_expr, results)))

    @classmethod
    def identity(cls, rank: int) -> AffineMap:
        return cls(rank, 0, dim_exprs(rank))

    @classmethod
    def minor_identity(cls, num_dims: int, num_results: int) -> AffineMap:
        """The map that keeps the last dimensions."""
        return cls(num_dims, 0, dim_exprs(num_results, num_dims - num_results))

    @classmethod
    def permutation(cls, order: Sequence[int]) -> AffineMap:
        return cls.projection(len(order), order)

    @classmethod
    def projection(cls, num_dims: int, positions: Iterable[int]) -> AffineMap:
        """The map whose results are the dimensions at `positions`."""
        return cls(num_dims, 0, tuple(map(AffineDim, positions)))

    @classmethod
    def constant(cls, *values: int) -> AffineMap:
        return cls.of(0, 0, values)

    @property
    def num_inputs(self) -> int:
        return self.num_dims + self.num_symbols

    @property
    def is_identity(self) -> bool:
        return self.results == dim_exprs(self.num_dims)

    @property
    def is_minor_identity(self) -> bool:
        count = len(self.results)
        return count <= self.num_dims and self is AffineMap.minor_identity(self.num_dims, count)

    @property
    def is_permutation(self) -> bool:
        return len(self.results) == self.num_dims and self.is_projected_permutation

    @cached_property
    def is_projected_permutation(self) -> bool:
        """Whether the results are distinct dimensions."""
        return None not in self.dim_positions and self.is_projected_permutation_with_zeros

    @cached_property
    def is_projected_permutation_with_zeros(self) -> bool:
        """Whether the results are distinct dimensions or the constant 0."""
        kept = [result for result in self.results if result.constant != 0]
        distinct = len({result for result in kept if isinstance(result, AffineDim)}) == len(kept)
        return distinct and not self.num_symbols and len(self.results) <= self.num_dims

    @cached_property
    def dim_positions(self) -> tuple[int | None, ...]:
        """For each result, the dimension that it is, if it is one."""
        return tuple(result.position if isinstance(result, AffineDim) else None for result in self.results)

    @property
    def constants(self) -> tuple[int, ...] | None:
        """The results, if all are constants."""
        values = tuple(result.value for result in self.results if isinstance(result, AffineConstant))
        return values if len(values) == len(self.results) else None

    @property
    def single_constant(self) -> int | None:
        return self.results[0].constant if len(self.results) == 1 else None

    @property
    def used_dims(self) -> frozenset[int]:
        return frozenset(dim for result in self.results for dim in result.used_dims)

    @property
    def used_symbols(self) -> frozenset[int]:
        return frozenset(symbol for result in self.results for symbol in result.used_symbols)

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] | None = None) -> tuple[int, ...]:
        """Without `symbols`, their values follow the dimensions' in `dims`, as an op's operands do."""
        symbols = dims[self.num_dims :] if symbols is None else symbols
        return tuple(result.evaluate(dims, symbols) for result in self.results)

    def with_results(self, results: Iterable[AffineExpr | int]) -> AffineMap:
        return AffineMap.of(self.num_dims, self.num_symbols, results)

    def drop_results(self, positions: Collection[int]) -> AffineMap:
        return self.with_results(result for at, result in enumerate(self.results) if at not in positions)

    def substitute(
        self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr], num_dims: int, num_symbols: int
    ) -> AffineMap:
        return AffineMap(num_dims, num_symbols, tuple(result.substitute(dims, symbols) for result in self.results))

    def drop_dims(self, positions: Collection[int]) -> AffineMap:
        """Removes dimensions and renumbers the rest. A use of a removed one becomes 0."""
        kept = [dim for dim in range(self.num_dims) if dim not in positions]
        dims = [AffineDim(kept.index(dim)) if dim in kept else AffineConstant(0) for dim in range(self.num_dims)]
        return self.substitute(dims, (), len(kept), self.num_symbols)

    def compose(self, inner: AffineMap) -> AffineMap:
        """The map `x -> self(inner(x))`. Its symbols are this map's, then `inner`'s."""
        total = self.num_symbols + inner.num_symbols
        shifted = inner.substitute((), symbol_exprs(inner.num_symbols, self.num_symbols), inner.num_dims, total)
        return self.substitute(shifted.results, (), inner.num_dims, total)

    def inverse_permutation(self) -> AffineMap | None:
        """Recovers each dimension from the first result that is just that dimension. None if one has no such result."""
        if not set(range(self.num_dims)).issubset(self.dim_positions):
            return None
        return AffineMap.projection(len(self.results), map(self.dim_positions.index, range(self.num_dims)))

    def strided(self, shape: Shape) -> StridedLayout | None:
        if self.is_identity:
            return StridedLayout.row_major(shape)
        coefficients = _coefficients(self.results[0]) if len(self.results) == 1 else None
        if coefficients is None:
            return None
        return StridedLayout(tuple(coefficients.get(dim, 0) for dim in range(self.num_dims)), coefficients.get(None, 0))

    def print_bare(self) -> str:
        """The text inside `affine_map<...>`."""
        return f"{_print_inputs(self.num_dims, self.num_symbols)} -> ({', '.join(map(str, self.results))})"

    def print(self, nested: NestedPrinter) -> str:
        return f"affine_map<{self.print_bare()}>"


def _coefficients(expr: AffineExpr) -> dict[int | None, int] | None:
    """The factor of each dimension, and under None the rest, if the expression is linear in its dimensions."""
    if expr.is_symbolic:
        return {None: DYNAMIC if expr.constant is None else expr.constant}
    if isinstance(expr, AffineDim):
        return {expr.position: 1}
    assert isinstance(expr, AffineBinary)
    left, right = _coefficients(expr.lhs), _coefficients(expr.rhs)
    if left is None or right is None:
        return None
    if expr.kind == AffineKind.ADD:
        pairs = {key: (left.get(key, 0), right.get(key, 0)) for key in left | right}
        return {key: DYNAMIC if DYNAMIC in pair else sum(pair) for key, pair in pairs.items()}
    if expr.kind == AffineKind.MUL and expr.rhs.is_symbolic:
        return {key: DYNAMIC if DYNAMIC in (value, right[None]) else value * right[None] for key, value in left.items()}
    return None


class IntegerSet(Attribute):
    """The points where each constraint is zero (if its flag in `equalities` is set) or else at least zero."""

    num_dims: int
    num_symbols: int
    constraints: tuple[AffineExpr, ...]
    equalities: tuple[bool, ...]

    @property
    def num_inputs(self) -> int:
        return self.num_dims + self.num_symbols

    @property
    def as_map(self) -> AffineMap:
        """The map whose results are the constraints."""
        return AffineMap(self.num_dims, self.num_symbols, self.constraints)

    def with_map(self, constraints: AffineMap) -> IntegerSet:
        return IntegerSet(constraints.num_dims, constraints.num_symbols, constraints.results, self.equalities)

    def contains(self, dims: Sequence[int] = (), symbols: Sequence[int] | None = None) -> bool:
        values = zip(self.as_map.evaluate(dims, symbols), self.equalities, strict=True)
        return all(value == 0 if equality else value >= 0 for value, equality in values)

    def print(self, nested: NestedPrinter) -> str:
        pairs = zip(self.constraints, self.equalities, strict=True)
        constraints = ", ".join(f"{expr} {'==' if equality else '>='} 0" for expr, equality in pairs)
        return f"affine_set<{_print_inputs(self.num_dims, self.num_symbols)} : ({constraints})>"
