"""Joins two slice ops, of which one feeds the other, into one."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.slices import Slice, dropped_unit_dims, without_dims
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import DYNAMIC
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import folded
from payload_ir.transforms.building import affine
from payload_ir.transforms.building.arith import as_values
from payload_ir.transforms.building.motion import place_before
from payload_ir.transforms.building.shapes import slice_in_whole
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.subsets.transfers import FOLD_SLICES_INTO_TRANSFERS

MERGE_CONSECUTIVE_SLICES, DROP_RANK_EXPANSION = PatternSet(), PatternSet()
FOLD_SUBSET_OPS = PatternSet(FOLD_SLICES_INTO_TRANSFERS)


@define_pass("fold-tensor-subset-ops")
def fold_subset_ops(rewriter: Rewriter, root: Operation) -> None:
    """Folds slices into the vector transfers and the insertions next to them."""
    apply_patterns(rewriter, root, FOLD_SUBSET_OPS)


@MERGE_CONSECUTIVE_SLICES.of(tensor.ExtractSlice)
def _join_extractions(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """`t[2:10][1:4]` becomes `t[3:6]`."""
    if not isinstance(outer := op.source.producer, tensor.ExtractSlice):
        return rewriter.no_match("its source is not a tensor.extract_slice")
    builder, kept = rewriter.before(op), without_dims(range(outer.whole_type.rank), outer.dropped_dims)
    offsets, sizes, strides = map(list, outer.slice)
    for dim, offset, size, stride in zip(kept, *op.slice, strict=True):
        # Unlike `slice_in_whole`, this has the terms in the order that mlir-opt gives them here.
        offsets[dim] = affine.apply(
            builder, lambda at, step, start: at * step + start, [offset, strides[dim], offsets[dim]]
        )
        sizes[dim], strides[dim] = size, affine.product(builder, [stride, strides[dim]])
    if (slice := Slice.of(offsets, sizes, strides)).overrun(outer.whole_type.shape):
        slice = Slice.of(as_values(builder, offsets), sizes, strides)  # an empty one may start at the end
    rewriter.replace(op, tensor.ExtractSlice(source=outer.source, **slice.fields(), result_types=op.result_types))
    return True


@MERGE_CONSECUTIVE_SLICES.of(tensor.SliceInsertion)
def _skip_rank_expansion(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """Inserts `%s` itself in place of `insert_slice %s into %t`, where `%s` is all of `%t`."""
    inner = op.source.producer
    if not isinstance(inner, tensor.InsertSlice) or not _types_show_rank_expansion(inner):
        return rewriter.no_match("its source is not an insertion that only adds dimensions of size 1")
    if not op.slice.has_unit_strides:
        return rewriter.no_match("its strides are not all 1")
    rewriter.update(op, source=inner.source)
    return True


@FOLD_SUBSET_OPS.of(tensor.SliceInsertion)
def _join_insertions(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """`insert(insert(s, t), d)` becomes `insert(s, d)`, if the inner insertion overwrites all of `t`."""
    inner = op.source.producer
    if not isinstance(inner, tensor.InsertSlice):
        return rewriter.no_match("its source is not a tensor.insert_slice")
    if not (op.slice.has_unit_strides and inner.slice.has_unit_strides):
        return rewriter.no_match("the strides are not all 1")
    if list(map(folded, op.part_sizes)) != list(map(folded, inner.sizes)):
        return rewriter.no_match("the first insertion may leave some of its destination")
    slice = slice_in_whole(rewriter.before(place_before(op)), op, inner.slice)
    rewriter.replace(op, op.of(inner.source, op.dest, slice))
    return True


@DROP_RANK_EXPANSION.of(tensor.ExtractSlice)
def _extract_without_added_dims(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """A slice that drops the dimensions of size 1 which an insertion has just added is taken of what was inserted."""
    insert = op.source.producer
    if not isinstance(insert, tensor.InsertSlice) or not _only_adds_unit_dims(insert):
        return rewriter.no_match("its source is not an insertion that only adds dimensions of size 1")
    if not set(added := insert.dropped_dims) <= set(op.dropped_dims):
        return rewriter.no_match("it keeps some of the added dimensions")
    if not insert.result.has_one_use:
        return rewriter.no_match("the insertion has other uses")
    slice = Slice.of(*(without_dims(items, added) for items in op.slice))
    if slice.overrun(insert.part_type.shape):
        return rewriter.no_match("the slice is out of bounds")
    rewriter.replace(op, tensor.ExtractSlice(source=insert.source, **slice.fields(), result_types=op.result_types))
    return True


@DROP_RANK_EXPANSION.of(tensor.InsertSlice)
def _keep_dropped_dims(op: tensor.InsertSlice, rewriter: Rewriter) -> bool:
    """An insertion that adds back dimensions of size 1 which a slice has just dropped becomes a slice that has them."""
    extract = op.source.producer
    if not isinstance(extract, tensor.ExtractSlice) or not extract.result.has_one_use:
        return rewriter.no_match("its source is not a tensor.extract_slice with one use")
    if not _only_adds_unit_dims(op):
        return rewriter.no_match("it does more than add dimensions of size 1")
    if dropped_unit_dims(extract.slice.shape, op.whole_type.shape) is None:
        return rewriter.no_match("it adds dimensions that the slice did not drop")
    rewriter.replace(op, tensor.ExtractSlice.of(extract.source, extract.slice, op.whole_type.shape))
    return True


def _types_show_rank_expansion(op: tensor.InsertSlice) -> bool:
    """Whether the types alone show that the source is all of the result."""
    return DYNAMIC not in op.whole_type.shape and op.slice.shape == op.whole_type.shape and op.slice.has_unit_strides


def _only_adds_unit_dims(op: tensor.InsertSlice) -> bool:
    is_full = (proves(size, "==", Size(op.dest, dim)) for dim, size in enumerate(op.sizes))
    return op.slice.has_unit_strides and all(is_full)
