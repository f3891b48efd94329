"""Lowers `vector.shape_cast` to moves of the largest pieces that both shapes keep whole."""

from __future__ import annotations

from math import gcd, prod

from payload_ir.analysis.vector.positions import position_at
from payload_ir.dialects import vector
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.vector.pieces import check_size, extract, insert, part_type, poison, positions

LOWER_SHAPE_CASTS = PatternSet()


@LOWER_SHAPE_CASTS.of(vector.ShapeCast)
def shape_cast_by_pieces(op: vector.ShapeCast, rewriter: Rewriter) -> bool:
    """2x1x3 to 2x3    ->    %result[i] = %v[i, 0]  for each i
    2x6 to 3x4      ->    six slices of two elements
    """
    source, result = list(vector.dims_of(op.source.type)), list(vector.dims_of(op.type))
    if any(dim.scalable for dim in source[:-1] + result[:-1]):
        return rewriter.no_match("a dimension other than the last is scalable")
    is_scalable = any(op.type.scalable)  # such a vector can only be cut along its last dimension
    while source and result and source[-1] == result[-1]:
        del source[-1], result[-1]
    builder = rewriter.before(op)
    given, wanted = ([dim.size for dim in dims] for dims in (source, result))
    if source and result and (source[-1].scalable if is_scalable else gcd(given[-1], wanted[-1]) > 1):
        rewriter.replace(op, [_by_slices(builder, op, given, wanted)])
        return True
    places, whole = positions(op, given, 2), poison(builder, op.type)
    for number, place in enumerate(places):
        whole = insert(builder, extract(builder, op.source, *place), whole, *position_at(number, wanted))
    rewriter.replace(op, [whole])
    return True


def _by_slices(builder: Builder, op: vector.ShapeCast, given: list[int], wanted: list[int]) -> Value:
    """`given` and `wanted` are the two shapes without their common end. Their last dimensions are cut alike."""
    length = gcd(given[-1], wanted[-1])
    check_size(op, 2 * prod(given) // length)
    take, put = (_take_scalable, _put_scalable) if any(op.type.scalable) else (_take, _put)
    whole, blank = poison(builder, op.type), poison(builder, part_type(op.type, len(wanted) - 1))
    old_row = new_row = blank
    for start in range(0, prod(given), length):
        *old_place, old_offset = position_at(start, given)
        *new_place, new_offset = position_at(start, wanted)
        if old_offset == 0:
            old_row = extract(builder, op.source, *old_place)
        piece = old_row if length == given[-1] else builder.value(take(old_row, old_offset, length))
        new_row = (
            piece if length == wanted[-1] else builder.value(put(piece, new_row if new_offset else blank, new_offset))
        )
        if new_offset + length == wanted[-1]:
            whole = insert(builder, new_row, whole, *new_place)
    return whole


def _take(row: Value, offset: int, length: int) -> Operation:
    _, *rest = row.type_as(VectorType).shape
    return vector.ExtractStridedSlice.of(row, [offset] + [0] * len(rest), [length, *rest])


def _put(piece: Value, row: Value, offset: int) -> Operation:
    return vector.InsertStridedSlice.of(piece, row, [offset] + [0] * (row.type_as(VectorType).rank - 1))


def _take_scalable(row: Value, offset: int, length: int) -> Operation:
    type = vector.vector_of([vector.Dim(length, scalable=True)], vector.lane_type(row.type))
    return vector.ScalableExtract(source=row, pos=offset, result_types=[type])


def _put_scalable(piece: Value, row: Value, offset: int) -> Operation:
    return vector.ScalableInsert(value=piece, dest=row, pos=offset)
