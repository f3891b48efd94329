"""What is known of a buffer's rank, sizes, strides and offset."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, memref
from payload_ir.dialects.memref.layouts import layout_of
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, MemRefType, index
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import Mixed, folded, merge_mixed
from payload_ir.transforms.building.arith import index_constant
from payload_ir.transforms.canonicalization.memref.casts import before_cast, replace_and_cast, use_instead
from payload_ir.transforms.canonicalization.shaped import with_constants
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded


@FOLDS.of(memref.Rank)
def _known_rank(op: memref.Rank) -> Folded:
    return IntegerAttr(op.source.type.rank, index) if isinstance(op.source.type, MemRefType) else None


@FOLDS.of(memref.Dim)
def _known_size(op: memref.Dim) -> Folded:
    if op.dimension is None:
        return None
    size: Mixed = op.source.type_as(MemRefType).shape[op.dimension]
    if size == DYNAMIC:
        size = _stated_sizes(op.source)[op.dimension]
    return size if isinstance(size, Value) else None if size == DYNAMIC else IntegerAttr(size, index)


def _stated_sizes(buffer: Value) -> Sequence[Mixed]:
    shape = buffer.type_as(MemRefType).shape
    match op := buffer.producer:
        case memref.AllocLike() | memref.View():
            return merge_mixed(shape, op.dynamic_sizes)
        case memref.SubView():
            return op.part_sizes
    return shape


@IN_PLACE_FOLDS.of(memref.Dim)
def _size_before_cast(op: memref.Dim, rewriter: Rewriter) -> bool:
    source = before_cast(op.source)
    if source is None:
        return rewriter.no_match("the source is not a cast of a ranked buffer")
    if source.type_as(MemRefType).rank <= 0:
        return rewriter.no_match("the cast's source has no dimensions")
    return use_instead(rewriter, op, 0, source)


@PATTERNS.of(memref.Dim)
def _load_size_of_reshape(op: memref.Dim, rewriter: Rewriter) -> bool:
    """`dim(reshape(m, sizes), i)` becomes `load sizes[i]`, right after the reshape: `sizes` may change later."""
    reshape = op.source.producer
    if not isinstance(reshape, memref.Reshape) or not _is_ready(op.index, reshape, op):
        return rewriter.no_match("the source is not a reshape at which the index is available")
    builder = rewriter.after(reshape)
    size = builder.value(memref.Load(memref=reshape.shape, indices=[op.index]))
    if size.type is not index:
        size = builder.value(arith.IndexCast(input=size, result_types=[index]))
    rewriter.replace(op, [size])
    return True


def _is_ready(value: Value, at: Operation, user: Operation) -> bool:
    """Whether an operand of `user` plainly exists already at an op before it."""
    peer = value.block.ancestor_of(at) if value.block else None
    if peer is None:
        return at.block is user.block
    return value.producer is None or value.producer.is_before(peer)


def _known_metadata(op: memref.ExtractStridedMetadata) -> list[Mixed]:
    """The offset, the sizes and the strides."""
    type = op.source.type_as(MemRefType)
    numbers = (layout_of(type).offset, *type.shape, *layout_of(type).strides)
    return [result if number == DYNAMIC else number for number, result in zip(numbers, op.results[1:], strict=True)]


@IN_PLACE_FOLDS.of(memref.ExtractStridedMetadata)
def _use_static_metadata(op: memref.ExtractStridedMetadata, rewriter: Rewriter) -> bool:
    changed = False
    for result, known in zip(op.results[1:], _known_metadata(op), strict=True):
        if result.is_used and isinstance(known, int):
            rewriter.replace_uses(result, index_constant(rewriter.before(op), known))
            changed = True
    source = before_cast(op.source)
    if source is not None and source.type_as(MemRefType).strided is not None:
        return use_instead(rewriter, op, 0, source)
    return changed or rewriter.no_match("no used result is static, and the source is not a cast of a strided buffer")


@FOLDS.of(memref.ReinterpretCast)
def _same_layout(op: memref.ReinterpretCast) -> Folded:
    type = op.result.type_as(MemRefType)
    layout = layout_of(type)
    is_static = DYNAMIC not in (*type.shape, layout.offset, *layout.strides)
    return op.source if op.source.type is type and is_static else None


@IN_PLACE_FOLDS.of(memref.ReinterpretCast)
def _reinterpret_underlying_buffer(op: memref.ReinterpretCast, rewriter: Rewriter) -> bool:
    match view := op.source.producer:
        case memref.ReinterpretCast() | memref.Cast():
            return use_instead(rewriter, op, 0, view.source)
        case memref.SubView() if view.slice.has_zero_offsets:
            return use_instead(rewriter, op, 0, view.source)
    return rewriter.no_match("the source is neither a cast nor a subview at offset 0")


@PATTERNS.of(memref.ReinterpretCast)
def _reassemble_metadata(op: memref.ReinterpretCast, rewriter: Rewriter) -> bool:
    """A `reinterpret_cast` of the base buffer of m becomes one of m, or m itself if the layout is the same."""
    parts = op.source.producer
    if not isinstance(parts, memref.ExtractStridedMetadata):
        return rewriter.no_match("the source does not come from `extract_strided_metadata`")
    is_unchanged = [folded(item) for items in op.slice for item in items] == _known_metadata(parts)
    return (is_unchanged and replace_and_cast(rewriter, op, parts.source)) or use_instead(rewriter, op, 0, parts.source)


@PATTERNS.of(memref.ReinterpretCast)
def _make_layout_static(op: memref.ReinterpretCast, rewriter: Rewriter) -> bool:
    offsets, sizes = with_constants(op.offsets), with_constants(op.sizes)
    strides = op.slice.folded().strides
    if (offsets, sizes, strides) == op.slice:
        return rewriter.no_match("no dynamic offset, size or stride is a valid constant")
    return replace_and_cast(rewriter, op, memref.ReinterpretCast.of(op.source, offsets[0], sizes, strides))
