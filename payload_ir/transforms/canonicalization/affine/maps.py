"""Simplifies the ops that apply one map: `apply`, `min`, `max`, and the accesses to memory."""

from __future__ import annotations

from payload_ir.analysis.indices.affine_maps import Inputs, canonical, composed, identifiers
from payload_ir.dialects import affine, memref, ub
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineBinary, AffineConstant, AffineExpr, AffineKind, dim_exprs, symbol_exprs
from payload_ir.ir.affine_simplify import ONE, Flattener
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import index
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.schema.symbols import resolve_once
from payload_ir.transforms.canonicalization.affine.counters import simplified_in_loops
from payload_ir.transforms.canonicalization.memref.casts import before_cast
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded


def _with_constants(bound: BoundMap) -> list[AffineExpr]:
    numbers = {name: constant_int(value) for name, value in identifiers(bound).items()}
    known = {name: AffineConstant(number) for name, number in numbers.items() if number is not None}
    return [result.rewrite(known) for result in bound.map.results]


def _known_results(bound: BoundMap) -> list[int | None]:
    """The value of each result whose operands are all constants, unless it divides by zero."""
    return [result.constant for result in _with_constants(bound)]


def _divides_badly(bound: BoundMap) -> bool:
    """Whether a constant is divided by zero, or taken modulo a number below 1."""
    return any(
        part.rhs.constant <= 0 if part.kind == AffineKind.MOD else part.rhs.constant == 0
        for result in _with_constants(bound)
        for part in result.walk()
        if isinstance(part, AffineBinary) and part.kind not in (AffineKind.ADD, AffineKind.MUL)
        if part.lhs.constant is not None and part.rhs.constant is not None
    )


def _set_map(rewriter: Rewriter, op: affine.MapOp, bound: BoundMap) -> bool:
    if bound == op.bound_map:
        return rewriter.no_match("the map and its operands would stay the same")
    rewriter.update(op, map=bound.map, inputs=bound.operands)
    return True


def _simplest(bound: BoundMap) -> BoundMap:
    return simplified_in_loops(canonical(composed(bound)))


@FOLDS.of(affine.MapOp)
def _map_op(op: affine.MapOp) -> Folded:
    if len(op.map.results) == 1 and (value := identifiers(op.bound_map).get(op.map.results[0])):
        return value
    numbers = [number for number in _known_results(op.bound_map) if number is not None]
    if len(numbers) < len(op.map.results):
        return ub.POISON if isinstance(op, affine.Apply) and _divides_badly(op.bound_map) else None
    return IntegerAttr(max(numbers) if isinstance(op, affine.Max) else min(numbers), index)


@IN_PLACE_FOLDS.of(affine.Extremum)
def fold_known_results(op: affine.Extremum, rewriter: Rewriter) -> bool:
    """`min(a, b + 1)` becomes `min(a, 4)` where b is the constant 3."""
    pairs = zip(op.map.results, _known_results(op.bound_map), strict=True)
    results = [result if number is None else number for result, number in pairs]
    return _set_map(rewriter, op, BoundMap(op.map.with_results(results), op.operands))


@PATTERNS.of(affine.Extremum)
def apply_single_result(op: affine.Extremum, rewriter: Rewriter) -> bool:
    """`min(a + 1)` becomes `apply(a + 1)`."""
    if len(op.map.results) > 1:
        return rewriter.no_match("it has several results to choose from")
    bound = canonical(op.bound_map)
    rewriter.replace(op, affine.Apply(map=bound.map, inputs=bound.operands))
    return True


@PATTERNS.of(affine.Extremum)
def drop_repeated_results(op: affine.Extremum, rewriter: Rewriter) -> bool:
    return _set_map(rewriter, op, BoundMap(op.map.with_results(dict.fromkeys(op.map.results)), op.operands))


@PATTERNS.of(affine.Extremum)
def merge_nested_extrema(op: affine.Extremum, rewriter: Rewriter) -> bool:
    """`min(a, min(b, c))` is `min(a, b, c)`."""
    values, inputs = identifiers(op.bound_map), Inputs(op.bound_map.dims, op.bound_map.symbols)
    own: list[AffineExpr] = []
    adopted: list[AffineExpr] = []
    for result in op.map.results:
        if result in values and isinstance(inner := values[result].producer, type(op)) and inner is not op:
            adopted += inputs.adopt(inner.bound_map)
        else:
            own.append(result)
    if not adopted:
        return rewriter.no_match("no result is an op of the same kind")
    return _set_map(rewriter, op, inputs.bind([*own, *adopted]))


@PATTERNS.of(affine.Apply, affine.Extremum)
def compose_map(op: affine.MapOp, rewriter: Rewriter) -> bool:
    """`apply(d * 2)` of `apply(a + 1)` becomes `apply(a * 2 + 2)`."""
    return _set_map(rewriter, op, _simplest(op.bound_map))


@PATTERNS.of(affine.Extremum)
def sort_results(op: affine.Extremum, rewriter: Rewriter) -> bool:
    """Orders linear results by their coefficients."""
    names = (*dim_exprs(op.map.num_dims), *symbol_exprs(op.map.num_symbols), ONE)
    flattener = Flattener()
    try:
        sums = [flattener.flatten(result) for result in op.map.results]
    except ArithmeticError:
        return rewriter.no_match("a result can't be written as a sum of terms")
    ordered = sorted(sums, key=lambda terms: [terms.get(name, 0) for name in names])
    if ordered == sums or not all(terms.keys() <= set(names) for terms in sums):
        return rewriter.no_match("the results are sorted already, or are not all linear")
    return _set_map(rewriter, op, BoundMap(op.map.with_results(map(flattener.rebuild, ordered)), op.operands))


@PATTERNS.of(affine.Access)
def compose_subscripts(op: affine.Access, rewriter: Rewriter) -> bool:
    """`load m[apply(i + 1)]` becomes `load m[i + 1]`."""
    if (bound := _simplest(op.subscripts)) == op.subscripts:
        return rewriter.no_match("the subscripts are as simple as they get")
    rewriter.update(op, map=bound.map, indices=bound.operands)
    return True


@IN_PLACE_FOLDS.of(affine.Load, affine.Store, affine.Prefetch, affine.DmaStart, affine.DmaWait)
def access_source_of_cast(op: Operation, rewriter: Rewriter) -> bool:
    first = 1 if isinstance(op, affine.Store) else 0  # a stored buffer has to keep its type
    operands = (*op.operands[:first], *(before_cast(value) or value for value in op.operands[first:]))
    if operands == op.operands:
        return rewriter.no_match("no accessed buffer is a cast of a ranked one")
    rewriter.modify(op, operands=operands)
    return True


@FOLDS.of(affine.Load)
def _load_of_constant_global(op: affine.Load) -> Folded:
    getter = op.memref.producer
    variable = resolve_once(op, getter.symbol) if isinstance(getter, memref.GetGlobal) else None
    if not (isinstance(variable, memref.Global) and variable.constant):
        return None
    if not isinstance(contents := variable.initial_value, DenseElementsAttr):
        return None
    if contents.is_splat or (indices := op.map.constants) is None:
        return contents.splat_value
    position = 0
    for subscript, size in zip(indices, contents.type.shape, strict=True):
        if not 0 <= subscript < size:
            return None
        position = position * size + subscript
    return contents.element_at(position)
