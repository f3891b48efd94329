"""How transforms compute indices, sizes and offsets.

Operands and results are `Mixed`, MLIR's `OpFoldResult`: a number or an index value. So a transform needs no separate
case for static sizes. Each function composes with the affine ops that define its operands, folds, and builds an op
only if one is still needed:

    ceil_divide(builder, 10, 4)                   ->    3
    subtract(builder, add(builder, %a, %b), %b)   ->    %a
    round_up(builder, %n, 8)                      ->    affine.apply ()[s0] -> ((s0 ceildiv 8) * 8) [%n]

`building.arith.as_value` turns a result into an operand. Code that must not emit affine ops has `building.index_arith`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import prod

from payload_ir.analysis.indices.affine_maps import bind_mixed, composed, composed_separately, identifiers
from payload_ir.dialects import affine
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineConstant, AffineExpr, AffineMap, dim_exprs, symbol_exprs
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed, folded

Formula = AffineMap | AffineExpr | Callable[..., AffineExpr]
"""A map; an expression, whose operands are its dimensions and then its symbols; or a function of one symbol for
each operand, such as `lambda size, tile: size.ceildiv(tile)`."""


def apply(builder: Builder, formula: Formula, operands: Sequence[Mixed]) -> Mixed:
    """A number, an existing value, or else a new `affine.apply`: MLIR's `makeComposedFoldedAffineApply`."""
    bound = composed(_bind(formula, operands))
    (result,) = bound.map.results
    if result.constant is not None:
        return result.constant
    return identifiers(bound).get(result) or builder.value(affine.Apply(map=bound.map, inputs=bound.operands))


def apply_each(builder: Builder, affine_map: AffineMap, operands: Sequence[Mixed]) -> list[Mixed]:
    """`apply` for each result of a map: MLIR's `makeComposedFoldedMultiResultAffineApply`."""
    return [apply(builder, affine_map.with_results([result]), operands) for result in affine_map.results]


def apply_op(builder: Builder, formula: Formula, operands: Sequence[Mixed]) -> Value:
    """Always a new `affine.apply`, however simple its map: MLIR's `makeComposedAffineApply`."""
    bound = composed(_bind(formula, operands))
    return builder.value(affine.Apply(map=bound.map, inputs=bound.operands))


def minimum(builder: Builder, operands: Sequence[Mixed], affine_map: AffineMap | None = None) -> Mixed:
    """The least of the operands, or of the results that a map gives for them: MLIR's `makeComposedFoldedAffineMin`."""
    return _extremum(builder, affine.Min, min, operands, affine_map)


def maximum(builder: Builder, operands: Sequence[Mixed], affine_map: AffineMap | None = None) -> Mixed:
    """The greatest of the operands, or of the results that a map gives for them: `makeComposedFoldedAffineMax`."""
    return _extremum(builder, affine.Max, max, operands, affine_map)


def add(builder: Builder, lhs: Mixed, rhs: Mixed) -> Mixed:
    return apply(builder, sum(dim_exprs(2), AffineConstant(0)), [lhs, rhs])


def subtract(builder: Builder, lhs: Mixed, rhs: Mixed) -> Mixed:
    first, second = dim_exprs(2)
    return apply(builder, first - second, [lhs, rhs])


def product(builder: Builder, factors: Sequence[Mixed]) -> Mixed:
    return apply(builder, lambda *symbols: prod(symbols, start=AffineConstant(1)), factors)


def ceil_divide(builder: Builder, dividend: Mixed, divisor: Mixed) -> Mixed:
    return apply(builder, AffineExpr.ceildiv, [dividend, divisor])


def round_up(builder: Builder, size: Mixed, multiple: int) -> Mixed:
    return apply(builder, lambda size: size.ceildiv(multiple) * multiple, [size])


def _extremum(
    builder: Builder,
    kind: type[affine.Extremum],
    choose: Callable[[Iterable[int]], int],
    operands: Sequence[Mixed],
    affine_map: AffineMap | None,
) -> Mixed:
    bound = composed_separately(_bind(affine_map or AffineMap.identity(len(operands)), operands))
    if (numbers := bound.map.constants) is not None:
        return choose(numbers)
    if len(set(bound.map.results)) == 1:
        return apply(builder, bound.map.with_results(bound.map.results[:1]), bound.operands)
    return builder.value(kind(map=bound.map, inputs=bound.operands))


def _bind(formula: Formula, operands: Sequence[Mixed]) -> BoundMap:
    count = len(operands)
    if isinstance(formula, AffineExpr):
        symbols = max(formula.used_symbols, default=-1) + 1
        formula = AffineMap(count - symbols, symbols, (formula,))
    elif not isinstance(formula, AffineMap):
        formula = AffineMap.of(0, count, [formula(*symbol_exprs(count))])
    assert formula.num_inputs == count, f"{formula} does not take {count} operands"
    return bind_mixed(formula, [folded(operand) for operand in operands])
