"""Strided slices of vectors."""

from __future__ import annotations

from payload_ir.analysis.vector.positions import window_positions
from payload_ir.dialects import vector
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.numbers import dense_constant
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded
from payload_ir.transforms.canonicalization.vector.elements import constant_with


def full_offsets(op: vector.ExtractStridedSlice) -> list[int]:
    """One for each dimension."""
    return [*op.offsets, *[0] * (op.source.type_as(VectorType).rank - len(op.offsets))]


@FOLDS.of(vector.ExtractStridedSlice, vector.InsertStridedSlice)
def _whole_vector(op: vector.ExtractStridedSlice | vector.InsertStridedSlice) -> Folded:
    return op.operands[0] if op.operands[0].type is op.result.type else None


@FOLDS.of(vector.ExtractStridedSlice)
def _slice_of_constant(op: vector.ExtractStridedSlice) -> Folded:
    constant, type = dense_constant(op.source), op.result.type_as(VectorType)
    if constant is None or constant.is_splat:
        return constant and constant.reshaped(type)
    positions = window_positions(constant.type.shape, op.offsets, type.shape)
    return DenseElementsAttr.of(map(constant.element_at, positions), type)


@IN_PLACE_FOLDS.of(vector.ExtractStridedSlice)
def _slice_of_inserted_slice(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    insert, sizes = op.source.producer, op.result.type_as(VectorType).shape
    while isinstance(insert, vector.InsertStridedSlice) and len(insert.strides) == len(sizes):
        offsets = [ours - theirs for ours, theirs in zip(full_offsets(op), insert.offsets, strict=True)]
        extents = list(zip(offsets, sizes, insert.value.type_as(VectorType).shape, strict=True))
        if all(0 <= offset <= room - size for offset, size, room in extents):
            rewriter.update(op, source=insert.value, offsets=offsets, sizes=sizes, strides=[1] * len(sizes))
            return True
        if all(-size < offset < room for offset, size, room in extents):
            break
        insert = insert.dest.producer
    return rewriter.no_match("no inserted slice is known to hold the whole slice")


@PATTERNS.of(vector.ExtractStridedSlice)
def _slice_of_broadcast(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    if not isinstance(producer := op.source.producer, vector.Broadcast):
        return rewriter.no_match("the source is not a broadcast")
    source, type = producer.source, op.result.type_as(VectorType)
    if not vector.can_broadcast(source.type, type):
        shape = source.type_as(VectorType).shape
        added = type.rank - len(shape)
        windows = list(zip(shape, op.offsets[added:], op.sizes[added:], strict=False))
        offsets = [0 if given == 1 else offset for given, offset, _ in windows]
        sizes = [min(given, size) for given, _, size in windows]
        source = rewriter.before(op).value(vector.ExtractStridedSlice.of(source, offsets, sizes))
    rewriter.replace(op, vector.Broadcast.of(source, type))
    return True


@PATTERNS.of(vector.ExtractStridedSlice)
def _contiguous_slice(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """A slice of unit sizes followed by whole dimensions becomes `shape_cast(extract(v))`."""
    source, type = op.source.type_as(VectorType), op.result.type_as(VectorType)
    depth = next(depth for depth in range(type.rank + 1) if source.shape[depth:] == type.shape[depth:])
    if any(source.scalable) or depth in (0, type.rank) or any(size != 1 for size in type.shape[:depth]):
        return rewriter.no_match("it is not unit sizes followed by whole dimensions of a fixed-size vector")
    while depth < len(op.sizes) - 1 and op.sizes[depth] == 1:
        depth += 1
    part = rewriter.before(op).value(vector.Extract.of(op.source, op.offsets[:depth]))
    rewriter.replace(op, vector.ShapeCast.of(part, type))
    return True


@FOLDS.of(vector.InsertStridedSlice)
def _puts_slice_back(op: vector.InsertStridedSlice) -> Folded:
    slice = op.value.producer
    if not isinstance(slice, vector.ExtractStridedSlice):
        return None
    return op.dest if slice.source is op.dest and full_offsets(slice) == list(op.offsets) else None


@FOLDS.of(vector.InsertStridedSlice)
def _insert_constant_slice(op: vector.InsertStridedSlice) -> Folded:
    whole, part = dense_constant(op.dest), dense_constant(op.value)
    if whole is None or part is None:
        return None
    sizes = (1,) * (whole.type.rank - part.type.rank) + part.type.shape
    return constant_with(op.dest, window_positions(whole.type.shape, op.offsets, sizes), op.value)
