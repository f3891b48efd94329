"""Brings a map and its operands into canonical form, looking through the affine ops that compute the operands."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from payload_ir.dialects import affine
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineKind,
    AffineMap,
    AffineSymbol,
    dim_exprs,
    symbol_exprs,
)
from payload_ir.ir.affine_simplify import simplify_map
from payload_ir.ir.graph import Value
from payload_ir.schema.mixed import Mixed, constant_int

_MAX_DEPTH = 48
_MAX_INPUTS = 256
"""Composition stops at these sizes, so that a long or much shared chain of ops costs no more than a short one."""


class Inputs:
    """The dimensions and symbols of a map that is being put together."""

    def __init__(self, dims: Iterable[Value] = (), symbols: Iterable[Value] = ()) -> None:
        self.dims, self.symbols = list(dims), list(symbols)

    def dim(self, value: Value) -> AffineExpr:
        self.dims.append(value)
        return AffineDim(len(self.dims) - 1)

    def symbol(self, value: Value) -> AffineExpr:
        self.symbols.append(value)
        return AffineSymbol(len(self.symbols) - 1)

    def adopt(self, bound: BoundMap) -> list[AffineExpr]:
        """Adds the operands of another map, and gives its results in terms of them."""
        dims, symbols = list(map(self.dim, bound.dims)), list(map(self.symbol, bound.symbols))
        return [result.substitute(dims, symbols) for result in bound.map.results]

    def bind(self, results: Iterable[AffineExpr]) -> BoundMap:
        return BoundMap(AffineMap.of(len(self.dims), len(self.symbols), results), (*self.dims, *self.symbols))


def identifiers(bound: BoundMap) -> dict[AffineExpr, Value]:
    """The value of each dimension and symbol."""
    names = (*dim_exprs(bound.map.num_dims), *symbol_exprs(bound.map.num_symbols))
    return dict(zip(names, bound.operands, strict=True))


def bind_mixed(affine_map: AffineMap, operands: Sequence[Mixed]) -> BoundMap:
    """Writes the operands that are numbers into the map."""
    inputs = Inputs()
    exprs = [
        AffineConstant(item)
        if isinstance(item, int)
        else (inputs.dim if at < affine_map.num_dims else inputs.symbol)(item)
        for at, item in enumerate(operands)
    ]
    dims, symbols = exprs[: affine_map.num_dims], exprs[affine_map.num_dims :]
    return inputs.bind(result.substitute(dims, symbols) for result in affine_map.results)


def canonical(bound: BoundMap) -> BoundMap:
    """Makes a symbol of each operand that can be one, and drops those that are constant, repeated or unused."""
    if not bound.operands:
        return bound
    bound = _reclassified(bound)
    inputs = Inputs()
    dims = _distinct(bound.dims, bound.map.used_dims, inputs.dim)
    symbols = _distinct(bound.symbols, bound.map.used_symbols, inputs.symbol)
    return inputs.bind(result.substitute(dims, symbols) for result in bound.map.results)


def _reclassified(bound: BoundMap) -> BoundMap:
    """Those that change sides go last."""
    inputs, exprs = Inputs(), {}
    is_symbol = [
        affine.is_valid_symbol(value) or (at >= bound.map.num_dims and not affine.is_valid_dim(value))
        for at, value in enumerate(bound.operands)
    ]
    for at in sorted(range(len(is_symbol)), key=lambda at: is_symbol[at] != (at >= bound.map.num_dims)):
        exprs[at] = (inputs.symbol if is_symbol[at] else inputs.dim)(bound.operands[at])
    ordered = [exprs[at] for at in range(len(exprs))]
    dims, symbols = ordered[: bound.map.num_dims], ordered[bound.map.num_dims :]
    results = [result.substitute(dims, symbols) for result in bound.map.results]
    return inputs.bind(results) if all(is_symbol[bound.map.num_dims :]) or all(map(_is_well_formed, results)) else bound


def _distinct(values: Sequence[Value], used: frozenset[int], add: Callable[[Value], AffineExpr]) -> list[AffineExpr]:
    exprs: dict[Value, AffineExpr] = {}
    for value in dict.fromkeys(values[at] for at in sorted(used)):
        exprs[value] = add(value) if (number := constant_int(value)) is None else AffineConstant(number)
    return [exprs.get(value, AffineConstant(0)) for value in values]


def composed(bound: BoundMap) -> BoundMap:
    """The canonical, simplified map in which no operand comes from an `affine.apply`."""
    inputs, results = Inputs(bound.dims, bound.symbols), list(bound.map.results)
    next_dim = next_symbol = 0
    while next_dim + next_symbol < min(len(inputs.dims) + len(inputs.symbols), _MAX_INPUTS):
        name: AffineExpr
        if next_dim < len(inputs.dims):
            name, value, next_dim = AffineDim(next_dim), inputs.dims[next_dim], next_dim + 1
        else:
            name, value, next_symbol = AffineSymbol(next_symbol), inputs.symbols[next_symbol], next_symbol + 1
        producer = value.producer
        if isinstance(producer, affine.Apply):
            (inner,) = inputs.adopt(canonical(producer.bound_map))
            expanded = [result.rewrite({name: inner}) for result in results]
            results = expanded if all(map(_is_manageable, expanded)) else results
        elif isinstance(producer, affine.DelinearizeIndex) and value is producer.results[-1]:
            results = _undo_delinearization(producer, inputs, results)
    bound = canonical(inputs.bind(results))
    return BoundMap(simplify_map(bound.map), bound.operands)


def _is_manageable(expr: AffineExpr) -> bool:
    is_small = expr.depth <= _MAX_DEPTH and next(islice(expr.walk(), 4 * _MAX_INPUTS, None), None) is None
    return is_small and _is_well_formed(expr)


def _is_well_formed(expr: AffineExpr) -> bool:
    """Dimensions in the place of a symbol can make a product of dimensions, or a divisor, which has no syntax."""
    return all(
        part.kind == AffineKind.ADD or part.rhs.is_symbolic or (part.kind == AffineKind.MUL and part.lhs.is_symbolic)
        for part in expr.walk()
        if isinstance(part, AffineBinary)
    )


def composed_separately(bound: BoundMap) -> BoundMap:
    """Like `composed`, with the operands in the order that the results need them."""
    inputs, results = Inputs(), []
    for result in bound.map.results:
        single = BoundMap(bound.map.with_results([result]), bound.operands)
        is_computed = any(isinstance(operand.producer, affine.Apply) for operand in bound.operands)
        results += inputs.adopt(canonical(composed(single) if is_computed else single))
    return canonical(inputs.bind(results))


def _undo_delinearization(op: affine.DelinearizeIndex, inputs: Inputs, results: list[AffineExpr]) -> list[AffineExpr]:
    """Puts the linear index in the place of each sum that computes it again from all its digits."""
    current = inputs.bind(results)
    live = {part for result in results for part in result.walk()}
    names = {value: name for name, value in identifiers(current).items() if name in live}
    if op.dynamic_basis or not all(digit in names for digit in op.results):
        return results
    terms, stride = [], 1
    for digit, size in zip(reversed(op.results), (*reversed(op.static_basis), 1), strict=False):
        terms.append(names[digit] * stride)
        stride *= size
    is_dim = not any(term.is_symbolic for term in terms)
    linear = (inputs.dim if is_dim else inputs.symbol)(op.linear_index)
    return [_replace_terms(result, terms, linear) for result in results]


def _replace_terms(expr: AffineExpr, terms: Sequence[AffineExpr], replacement: AffineExpr) -> AffineExpr:
    if not isinstance(expr, AffineBinary):
        return expr
    rest = _addends(expr)
    if all(term in rest for term in terms):
        for term in terms:
            rest.remove(term)
        return sum(rest, replacement)
    return expr.rewrite({part: _replace_terms(part, terms, replacement) for part in (expr.lhs, expr.rhs)})


def _addends(expr: AffineExpr) -> list[AffineExpr]:
    is_sum = isinstance(expr, AffineBinary) and expr.kind == AffineKind.ADD
    return [*_addends(expr.lhs), *_addends(expr.rhs)] if isinstance(expr, AffineBinary) and is_sum else [expr]
