"""Subviews, reshapes, transposes and byte views."""

from __future__ import annotations

from payload_ir.dialects import memref
from payload_ir.dialects.memref.layouts import layout_of
from payload_ir.dialects.shaped.reassociation import collapse_sizes
from payload_ir.dialects.shaped.slices import Slice, static_part
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.types import DYNAMIC, MemRefType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.canonicalization.memref.casts import (
    before_cast,
    before_forgetting,
    replace_and_cast,
    use_instead,
)
from payload_ir.transforms.canonicalization.shaped import with_constants
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded


@FOLDS.of(memref.SubView)
def _whole_source(op: memref.SubView) -> Folded:
    type = op.source.type_as(MemRefType)
    if op.result.type is not type:
        return None
    if DYNAMIC not in (*type.shape, layout_of(type).offset, *layout_of(type).strides):
        return op.source
    earlier = op.source.producer
    is_all = isinstance(earlier, memref.SubView) and op.slice.folded() == Slice.at_origin(earlier.part_sizes).folded()
    return op.source if is_all else None


@PATTERNS.of(memref.SubView)
def _slice_before_cast(op: memref.SubView, rewriter: Rewriter) -> bool:
    source = before_forgetting(op.source)
    if source is None or op.slice != op.slice.folded() or op.slice.overrun(source.type_as(MemRefType).shape):
        return rewriter.no_match("no cast to skip, or the slice has constants to inline or is out of bounds")
    type = memref.subview_type(source.type_as(MemRefType), op.slice, op.dropped_dims)
    return replace_and_cast(rewriter, op, memref.SubView(source=source, **op.slice.fields(), result_types=[type]))


@PATTERNS.of(memref.SubView)
def _cast_for_whole_slice(op: memref.SubView, rewriter: Rewriter) -> bool:
    """A subview of the whole buffer becomes that buffer, or a cast of it."""
    if op.is_rank_reducing:
        return rewriter.no_match("it drops dimensions")
    if not op.slice.covers(op.whole_type.shape):
        return rewriter.no_match("it is not known to cover the whole source")
    return replace_and_cast(rewriter, op, op.source)


@PATTERNS.of(memref.CollapseShape)
def _collapse_before_cast(op: memref.CollapseShape, rewriter: Rewriter) -> bool:
    source = before_forgetting(op.source)
    if source is None or memref.collapsed_type(source.type_as(MemRefType), op.reassociation) is None:
        return rewriter.no_match("the source is not a cast of a more static buffer that can be collapsed")
    return replace_and_cast(rewriter, op, memref.CollapseShape(source=source, reassociation=op.reassociation))


@PATTERNS.of(memref.ExpandShape)
def _expand_before_cast(op: memref.ExpandShape, rewriter: Rewriter) -> bool:
    source, sizes = before_forgetting(op.source), with_constants(op.output_shape)
    if source is None or collapse_sizes(static_part(sizes), op.reassociation) != source.type_as(MemRefType).shape:
        return rewriter.no_match("the source is not a cast of a more static buffer that fits the sizes")
    return replace_and_cast(rewriter, op, memref.ExpandShape.of(source, op.reassociation, sizes))


@FOLDS.of(memref.Transpose)
def _same_order(op: memref.Transpose) -> Folded:
    return op.source if op.permutation.is_identity and op.source.type is op.result.type else None


@IN_PLACE_FOLDS.of(memref.Transpose)
def _join_transposes(op: memref.Transpose, rewriter: Rewriter) -> bool:
    earlier = op.source.producer
    if not isinstance(earlier, memref.Transpose):
        return rewriter.no_match("the source is not a transpose")
    order = [earlier.order[dim] for dim in op.order]
    rewriter.update(op, source=earlier.source, permutation=AffineMap.permutation(order))
    return True


@FOLDS.of(memref.View)
def _same_bytes(op: memref.View) -> Folded:
    is_same = op.source.type is op.result.type and not op.dynamic_sizes and constant_int(op.byte_shift) == 0
    return op.source if is_same else None


@PATTERNS.of(memref.View)
def _view_before_cast(op: memref.View, rewriter: Rewriter) -> bool:
    source = before_cast(op.source)
    if source is None:
        return rewriter.no_match("the source is not a cast of a ranked buffer")
    if source.type_as(MemRefType).layout is not None:
        return rewriter.no_match("the cast's source has a layout")
    return use_instead(rewriter, op, 0, source)
