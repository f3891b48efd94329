"""Lowers `vector.transpose` to moves of elements, or to shuffles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Literal

from payload_ir.dialects import vector
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import VectorType, f32
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.vector import shape_cast
from payload_ir.transforms.vector.pieces import check_size, extract, insert, poison, positions, zeros
from payload_ir.transforms.vector.shuffle_networks import transpose_4x8, transpose_8x8, transpose_16x16

TransposeStrategy = Literal["eltwise", "llvmintr", "shuffle_1d", "shuffle_16x16"]


@cache
def lower_transposes(strategy: TransposeStrategy = "eltwise", *, avx2: bool = False) -> PatternSet:
    patterns = PatternSet()
    add = patterns.of(vector.Transpose)
    if avx2:
        add(transpose_for_avx2)
    add(transpose_as_shape_cast)
    if strategy == "shuffle_16x16":
        add(transpose_for_avx512)
    if strategy in ("shuffle_1d", "shuffle_16x16"):
        add(transpose_as_shuffle)
    add(transpose_by_elements)
    return patterns


def transpose_as_shape_cast(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose %v : vector<4x1xf32>    ->    shape_cast %v to vector<1x4xf32>"""
    if list(op.permutation) != [1, 0] or vector.UNIT_DIM not in vector.dims_of(op.type):
        return rewriter.no_match("it does not turn a single row or column")
    rewriter.replace(op, vector.ShapeCast.of(op.source, op.type))
    return True


def transpose_by_elements(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """%result[j, i] = %v[i, j]  for each i, j.  Trailing dimensions that stay in place move as whole vectors."""
    source = op.source.type_as(VectorType)
    if any(source.scalable):
        return rewriter.no_match("it has a scalable dimension")
    depth = max((position + 1 for position, dim in enumerate(op.permutation) if position != dim), default=0)
    builder, places = rewriter.before(op), positions(op, source.shape[:depth], 2)
    result = poison(builder, op.type)
    for at in places:
        result = insert(builder, extract(builder, op.source, *at), result, *(at[dim] for dim in op.permutation[:depth]))
    rewriter.replace(op, [result])
    return True


def _matrix_shape(op: vector.Transpose) -> tuple[int, ...] | None:
    """The rows and columns of the source, if the op swaps its only two dimensions that are longer than 1."""
    source = op.source.type_as(VectorType)
    long = [dim for dim in op.permutation if source.shape[dim] > 1]
    if any(source.scalable) or len(long) != 2 or long[0] < long[1]:
        return None
    return source.shape[long[1]], source.shape[long[0]]


def transpose_as_shuffle(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose %v : vector<2x3xf32>    ->    shuffle %flat, %flat [0, 3, 1, 4, 2, 5]"""
    if (shape := _matrix_shape(op)) is None:
        return rewriter.no_match("it is not the transpose of a fixed-size matrix")
    rows, columns = shape
    check_size(op, rows * columns)
    builder = rewriter.before(op)
    flat = shape_cast(builder, op.source, _vector(op.type.element, rows * columns))
    mask = [row * columns + column for column in range(columns) for row in range(rows)]
    rewriter.replace(
        op, [shape_cast(builder, builder.value(vector.Shuffle(first=flat, second=flat, mask=mask)), op.type)]
    )
    return True


def transpose_for_avx512(op: vector.Transpose, rewriter: Rewriter) -> bool:
    if _matrix_shape(op) != (16, 16):
        return rewriter.no_match("it is not the transpose of a 16x16 matrix")
    return _shuffle_rows(rewriter, op, (16, 16), transpose_16x16, poison)


def transpose_for_avx2(op: vector.Transpose, rewriter: Rewriter) -> bool:
    shape = _matrix_shape(op)
    if shape is None or shape not in ((4, 8), (8, 8)) or op.type.element is not f32:
        return rewriter.no_match("it is not the transpose of a 4x8 or 8x8 matrix of f32")
    return _shuffle_rows(rewriter, op, shape, transpose_4x8 if shape[0] == 4 else transpose_8x8, zeros)


def _shuffle_rows(
    rewriter: Rewriter,
    op: vector.Transpose,
    shape: tuple[int, ...],
    network: Callable[[Builder, Sequence[Value]], Sequence[Value]],
    blank: Callable[[Builder, Type], Value],
) -> bool:
    builder, type = rewriter.before(op), _vector(op.type.element, *shape)
    rows = map(partial(extract, builder, shape_cast(builder, op.source, type)), range(shape[0]))
    shuffled, result = network(builder, list(rows)), blank(builder, type)
    for index, row in enumerate(shuffled):
        result = insert(builder, row, result, index)
    rewriter.replace(op, [shape_cast(builder, result, op.type)])
    return True


def _vector(element: Type, *shape: int) -> VectorType:
    return vector.vector_of(map(vector.Dim, shape), element)
