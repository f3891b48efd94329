"""Lowers `vector.contract`.

Each strategy has a form of contraction that it lowers in one step. Any other is unrolled along one loop, into smaller
contractions, until it has that form or is a dot product.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from math import prod
from typing import Literal, NamedTuple

from payload_ir.dialects import vector
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.arith import convert
from payload_ir.transforms.building.reductions import combine
from payload_ir.transforms.building.vector import broadcast, insert_masked, masking_of, transpose
from payload_ir.transforms.vector.outer_products import multiply_accumulate
from payload_ir.transforms.vector.pieces import (
    Position,
    assemble,
    check_size,
    extract,
    extract_optional,
    insert,
    positions,
    zeros,
)

ContractionStrategy = Literal["dot", "llvmintr", "outerproduct", "parallelarith"]


@cache
def lower_contractions(strategy: ContractionStrategy, *, exhaustive: bool = False) -> PatternSet:
    """As in MLIR, only sums in one element type are unrolled. With `exhaustive`, all are."""
    patterns = PatternSet()
    if strategy in _IN_ONE_STEP:
        patterns.of(vector.Contract)(_IN_ONE_STEP[strategy])
    if exhaustive:
        patterns.of(vector.Contract)(widen_factors)
    patterns.of(vector.Contract)(partial(unroll_contraction, any_kind=exhaustive))
    return patterns


class _Operand(NamedTuple):
    value: Value
    loops: list[int]
    """The loop that runs along each of its dimensions."""

    def ordered(self, builder: Builder, loops: Sequence[int]) -> Value:
        """Transposed, so that its dimensions are those of `loops` that it has."""
        return transpose(builder, self.value, [self.loops.index(loop) for loop in loops if loop in self.loops])

    def dimension(self, loop: int) -> int | None:
        return self.loops.index(loop) if loop in self.loops else None


def _operands(op: vector.Contract) -> list[_Operand]:
    pairs = zip(op.operands, op.indexing_maps, strict=True)
    return [_Operand(value, [loop for loop in map.dim_positions if loop is not None]) for value, map in pairs]


def _widens(op: vector.Contract) -> bool:
    return vector.lane_type(op.lhs.type) is not vector.lane_type(op.acc.type)


def _is_plain_sum(op: vector.Contract) -> bool:
    return op.kind == "add" and not _widens(op)


class _MatrixProduct(NamedTuple):
    """A product of a matrix with a matrix or a vector, in any layout."""

    rows: _Operand
    """The factor that has the result's first dimension."""
    columns: _Operand
    parallel: list[int]
    reduction: int

    @classmethod
    def of(cls, op: vector.Contract) -> _MatrixProduct | None:
        lhs, rhs, acc = _operands(op)
        match list(op.iterator_types), set(lhs.loops), set(rhs.loops):
            case ["parallel", "parallel", "reduction"], left, right if (left, right) == ({0, 2}, {1, 2}):
                reduction = 2
            case [_, _] as iterators, left, right if len(left & right) == 1 and "parallel" in iterators:
                (reduction,) = left & right
            case _:
                return None
        if sorted([*acc.loops, reduction]) != list(range(len(op.iterator_types))):
            return None
        return cls(*((lhs, rhs) if acc.loops[0] in lhs.loops else (rhs, lhs)), acc.loops, reduction)


def contraction_as_outer_products(op: vector.Contract, rewriter: Rewriter) -> bool:
    """C += A * B    ->    for each k:  C = outerproduct (transpose A)[k], B[k], C"""
    if (product := _MatrixProduct.of(op)) is None:
        return rewriter.no_match("it is not a product of a matrix with a matrix or a vector")
    dims, order = op.loop_dims, [product.reduction, *product.parallel]
    if dims[product.reduction].scalable:
        return rewriter.no_match("the reduced dimension is scalable")
    if len(order) == 3 and dims[order[1]].scalable and not dims[order[2]].scalable:
        return rewriter.no_match("an outer product cannot have scalable rows and fixed columns")
    root, mask = masking_of(op)
    builder, steps = rewriter.before(root), positions(op, [dims[product.reduction].size], 5)
    factors = [factor.ordered(builder, order) for factor in (product.rows, product.columns)]
    mask, total = mask and transpose(builder, mask, order), op.acc
    for step in steps:
        slices = [extract(builder, factor, *step) for factor in factors]
        lhs, rhs = (convert(builder, each, vector.lane_type(total.type)) for each in slices)
        outer = vector.OuterProduct(lhs=lhs, rhs=rhs, acc=total, kind=op.kind)
        (total,) = insert_masked(builder, outer, extract_optional(builder, mask, *step)).results
    rewriter.replace(root, [total])
    return True


def contraction_as_dot_products(op: vector.Contract, rewriter: Rewriter) -> bool:
    """C += A * B    ->    C + [reduction <add> (A[i] * (transpose B)[j])  for each i, j]"""
    product, type = _MatrixProduct.of(op), op.result.type
    if product is None or op.iterator_types[0] != "parallel" or not isinstance(type, VectorType):
        return rewriter.no_match("it is not a product of a matrix with a matrix or a vector")
    if masking_of(op)[1] or not _is_plain_sum(op) or any(type.scalable):
        return rewriter.no_match("it is masked, has a scalable result, or is not a sum in one element type")
    builder, places = rewriter.before(op), positions(op, type.shape, 3)
    rows, columns = (each.ordered(builder, [*product.parallel, product.reduction]) for each in product[:2])
    line = cache(partial(extract, builder))

    def dot(at: Position) -> Value:
        terms = combine(builder, "mul", line(rows, at[0]), line(columns, at[1]) if at[1:] else columns)
        return builder.value(vector.Reduction(kind="add", source=terms))

    sums = assemble(builder, zeros(builder, type), places, dot)
    rewriter.replace(op, [combine(builder, "add", sums, op.acc)])
    return True


def contraction_as_elementwise(op: vector.Contract, rewriter: Rewriter) -> bool:
    """With reductions of length 1:  C += A * B    ->    fma A[0], B[0], C"""
    *factors, acc = _operands(op)
    dims = op.loop_dims
    if any(dim != vector.UNIT_DIM for loop, dim in enumerate(dims) if loop not in acc.loops):
        return rewriter.no_match("a reduced dimension is not of size 1")
    if masking_of(op)[1] or not _is_plain_sum(op):
        return rewriter.no_match("it is masked, or is not a sum in one element type")
    builder = rewriter.before(op)

    def with_all_parallel_loops(factor: _Operand) -> _Operand:
        loops = [loop for loop in acc.loops if loop not in factor.loops] + factor.loops
        type = vector.vector_of([dims[loop] for loop in loops], vector.lane_type(op.acc.type))
        return _Operand(broadcast(builder, factor.value, type), loops)

    factors = [with_all_parallel_loops(factor) for factor in factors]
    reduced = [[loop for loop in factor.loops if loop not in acc.loops] for factor in factors]
    turned = [factor.ordered(builder, loops + acc.loops) for factor, loops in zip(factors, reduced, strict=True)]
    lhs, rhs = (extract(builder, value, *[0] * len(loops)) for value, loops in zip(turned, reduced, strict=True))
    rewriter.replace(op, [multiply_accumulate(builder, "add", lhs, rhs, op.acc)])
    return True


_IN_ONE_STEP: dict[str, Callable[[vector.Contract, Rewriter], bool]] = {
    "dot": contraction_as_dot_products,
    "outerproduct": contraction_as_outer_products,
    "parallelarith": contraction_as_elementwise,
}


def widen_factors(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract %a, %b : f16 into f32    ->    contract (extf %a), (extf %b)"""
    if not _widens(op):
        return rewriter.no_match("the factors have the element type of the result")
    builder, element = rewriter.before(masking_of(op)[0]), vector.lane_type(op.acc.type)
    rewriter.update(op, lhs=convert(builder, op.lhs, element), rhs=convert(builder, op.rhs, element))
    return True


def unroll_contraction(op: vector.Contract, rewriter: Rewriter, *, any_kind: bool) -> bool:
    """C[b] += A[b] * B[b]    ->    one contraction for each b;  c += a * b    ->    reduction <add> (a * b), c"""
    if _widens(op) or not (any_kind or op.kind == "add"):
        return rewriter.no_match("it is not a sum in one element type")
    root, mask = masking_of(op)
    builder, (lhs, rhs, acc), dims = rewriter.before(root), _operands(op), op.loop_dims
    if len(dims) == 1:
        terms = combine(builder, "mul", op.lhs, op.rhs)
        rewriter.replace(root, insert_masked(builder, vector.Reduction(kind=op.kind, source=terms, acc=op.acc), mask))
        return True
    loop = _loop_to_unroll(lhs, rhs, acc)
    if dims[loop].scalable:
        return rewriter.no_match("the dimension to unroll is scalable")
    check_size(op, 4 * prod(sorted(dim.size for dim in dims)[:-1]))
    steps, kept = positions(op, [dims[loop].size], 5), [other for other in range(len(dims)) if other != loop]
    maps = [
        AffineMap.projection(len(kept), [kept.index(other) for other in operand.loops if other != loop])
        for operand in (lhs, rhs, acc)
    ]
    iterators, along = [op.iterator_types[other] for other in kept], acc.dimension(loop)
    result = op.acc if along is None else zeros(builder, op.acc.type)
    for (index,) in steps:
        left, right = (_slice(builder, factor.value, factor.dimension(loop), index) for factor in (lhs, rhs))
        start = result if along is None else _slice(builder, op.acc, along, index)
        smaller = vector.Contract(
            lhs=left, rhs=right, acc=start, indexing_maps=maps, iterator_types=iterators, kind=op.kind
        )
        (part,) = insert_masked(builder, smaller, mask and _slice(builder, mask, loop, index)).results
        result = part if along is None else _with_slice(builder, result, along, index, part)
    rewriter.replace(root, [result])
    return True


def _loop_to_unroll(lhs: _Operand, rhs: _Operand, acc: _Operand) -> int:
    """A batch loop, else one that only one factor has, else the first reduction."""
    batch = [loop for loop in sorted(acc.loops) if loop in lhs.loops and loop in rhs.loops]
    one_sided = [loop for loop in lhs.loops + rhs.loops if (loop in lhs.loops) != (loop in rhs.loops)]
    return [*batch, *one_sided, 0][0]


def _slice(builder: Builder, value: Value, dimension: int | None, index: int) -> Value:
    """The part at `index` along one dimension, without that dimension."""
    if dimension is None:
        return value
    if dimension == 0:
        return extract(builder, value, index)
    dims = vector.dims_of(value.type)
    type = vector.vector_of(dims[:dimension] + dims[dimension + 1 :], vector.lane_type(value.type))
    if any(dim.scalable for dim in dims[:dimension]):
        order = [dimension, *(other for other in range(len(dims)) if other != dimension)]
        return extract(builder, transpose(builder, value, order), index)
    result = zeros(builder, type)
    for row in range(dims[0].size):
        result = insert(builder, _slice(builder, extract(builder, value, row), dimension - 1, index), result, row)
    return result


def _with_slice(builder: Builder, whole: Value, dimension: int, index: int, part: Value) -> Value:
    """The inverse of `_slice`."""
    if dimension == 0:
        return insert(builder, part, whole, index)
    dims = vector.dims_of(whole.type)
    if any(dim.scalable for dim in dims[:dimension]):
        order = [dimension, *(other for other in range(len(dims)) if other != dimension)]
        return transpose(builder, insert(builder, part, transpose(builder, whole, order), index), inverse(order))
    for row in range(dims[0].size):
        old, new = extract(builder, whole, row), extract(builder, part, row)
        whole = insert(builder, _with_slice(builder, old, dimension - 1, index, new), whole, row)
    return whole
