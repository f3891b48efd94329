"""Lowers strided slices to shuffles, and to moves of whole rows."""

from __future__ import annotations

from payload_ir.dialects import vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.vector.pieces import Position, assemble, extract, insert, positions, zeros

LOWER_STRIDED_SLICES = PatternSet()


@LOWER_STRIDED_SLICES.of(vector.ExtractStridedSlice)
def extract_slice_by_rows(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """%v[1:3]    ->    shuffle %v, %v [1, 2]            %v[1:3, 0:2]    ->    [%v[1][0:2], %v[2][0:2]]"""
    type = op.result.type_as(VectorType)
    if type.scalable[0] or not op.offsets:
        return rewriter.no_match("the number of rows is scalable, or it takes the whole vector")
    builder, places, (first, *rest) = rewriter.before(op), positions(op, type.shape[:1], 3), op.offsets
    if not rest and not any(type.scalable):
        rewriter.replace(op, vector.Shuffle(first=op.source, second=op.source, mask=[first + at for (at,) in places]))
        return True

    def row(at: Position) -> Value:
        whole = extract(builder, op.source, first + at[0])
        return builder.fold(vector.ExtractStridedSlice.of(whole, rest, op.sizes[1:])) if rest else whole

    rewriter.replace(op, [assemble(builder, zeros(builder, type), places, row)])
    return True


@LOWER_STRIDED_SLICES.of(vector.InsertStridedSlice)
def insert_slice_by_rows(op: vector.InsertStridedSlice, rewriter: Rewriter) -> bool:
    """Each row of the slice goes into its row of the destination, by two shuffles."""
    part, whole = op.value.type_as(VectorType), op.dest.type_as(VectorType)
    if any(part.scalable[:-1]):
        return rewriter.no_match("the number of rows is scalable")
    builder, result, (*corner, start) = rewriter.before(op), op.dest, op.offsets
    for at in positions(op, part.shape[:-1], 5):
        place = [offset + step for offset, step in zip(corner, [0] * (whole.rank - part.rank) + [*at], strict=True)]
        row = extract(builder, op.value, *at)
        if part.shape[-1] != whole.shape[-1]:
            row = _blend(builder, row, extract(builder, op.dest, *place), start)
        result = insert(builder, row, result, *place)
    rewriter.replace(op, [result])
    return True


def _blend(builder: Builder, part: Value, row: Value, start: int) -> Value:
    """LLVM shuffles only vectors of one length, so the part is first stretched to that of the row."""
    (count,), (length,) = part.type_as(VectorType).shape, row.type_as(VectorType).shape
    long = builder.value(vector.Shuffle(first=part, second=part, mask=[*range(count), *[0] * (length - count)]))
    mask = [lane - start if 0 <= lane - start < count else length + lane for lane in range(length)]
    return builder.value(vector.Shuffle(first=long, second=row, mask=mask))
