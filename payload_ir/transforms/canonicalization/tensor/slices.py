"""Extracting and inserting slices."""

from __future__ import annotations

from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.slices import Slice, Subset, without_dims
from payload_ir.ir.types import DYNAMIC, Shape, TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import ConstantLike
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.motion import place_before
from payload_ir.transforms.building.shapes import replace_with_cast
from payload_ir.transforms.canonicalization.shaped import more_static_slice
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded
from payload_ir.transforms.canonicalization.tensor_sizes import before_forgetting, only_asserts


def _are_same_part(first: Subset, second: Subset) -> bool:
    return first.part.type is second.part.type and first.slice == second.slice


def _has_constants_to_inline(op: Subset) -> bool:
    values = *op.dynamic_offsets, *op.dynamic_sizes, *op.dynamic_strides
    return any(isinstance(value.producer, ConstantLike) for value in values)


def _with_part_shape(op: Subset, shape: Shape) -> Slice:
    """The op's slice, with the static sizes of a shape that its part is known to have."""
    sizes = op.sizes
    for dim, size in zip(without_dims(range(len(sizes)), op.dropped_dims), shape, strict=True):
        if size != DYNAMIC:
            sizes[dim] = size
    return op.slice._replace(sizes=tuple(sizes))


@FOLDS.of(tensor.ExtractSlice, tensor.InsertSlice)
def _slice_of_everything(op: tensor.ExtractSlice | tensor.InsertSlice) -> Folded:
    return op.source if op.part.type is op.whole.type and op.slice.covers(op.whole_type.shape) else None


@FOLDS.of(tensor.ExtractSlice)
def _extract_what_was_inserted(op: tensor.ExtractSlice) -> Folded:
    insert = op.source.producer
    return insert.source if isinstance(insert, tensor.InsertSlice) and _are_same_part(insert, op) else None


@FOLDS.of(tensor.InsertSlice)
def _insert_that_changes_nothing(op: tensor.InsertSlice) -> Folded:
    extract = op.source.producer
    puts_back = isinstance(extract, tensor.ExtractSlice) and extract.source is op.dest and extract.slice == op.slice
    return op.dest if puts_back or 0 in op.slice.folded().sizes else None


@IN_PLACE_FOLDS.of(tensor.InsertSlice)
def _skip_overwritten_insert(op: tensor.InsertSlice, rewriter: Rewriter) -> bool:
    earlier = op.dest.producer
    if not isinstance(earlier, tensor.InsertSlice) or not _are_same_part(earlier, op):
        return rewriter.no_match("the destination is not an insertion into the same slice")
    rewriter.update(op, dest=earlier.dest)
    return True


@PATTERNS.of(tensor.ExtractSlice)
def slice_before_cast(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    source = before_forgetting(op.source)
    if source is op.source or _has_constants_to_inline(op) or op.slice.overrun(source.type_as(TensorType).shape):
        return rewriter.no_match("no cast to skip, or the slice has constants to inline or is out of bounds")
    rewriter.replace(op, tensor.ExtractSlice(source=source, **op.slice.fields(), result_types=op.result_types))
    return True


@PATTERNS.of(tensor.Cast)
def extract_slice_of_cast_type(cast: tensor.Cast, rewriter: Rewriter) -> bool:
    """`cast(extract_slice(t))` becomes a slice with the cast's static sizes."""
    op = cast.source.producer
    if not isinstance(op, tensor.ExtractSlice) or not only_asserts(cast):
        return rewriter.no_match("it does not add sizes to a `tensor.extract_slice`")
    slice = _with_part_shape(op, cast.result.type_as(TensorType).shape)
    if slice.overrun(op.whole_type.shape):
        return rewriter.no_match("the cast's sizes put the slice out of bounds")
    rewriter.replace(cast, tensor.ExtractSlice(source=op.source, **slice.fields(), result_types=cast.result_types))
    return True


@PATTERNS.of(tensor.SliceInsertion)
def inline_insertion_constants(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    if (slice := more_static_slice(op)) is None:
        return rewriter.no_match("it has no constants to inline, or they put it out of bounds")
    type = op.part_type.with_shape(without_dims(slice.shape, op.dropped_dims))
    rewriter.replace(op, op.of(shapes.cast(rewriter.before(place_before(op)), op.source, type), op.dest, slice))
    return True


@PATTERNS.of(tensor.SliceInsertion)
def insert_before_casts(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    source, dest = before_forgetting(op.source), before_forgetting(op.dest)
    if (source is op.source and dest is op.dest) or _has_constants_to_inline(op):
        return rewriter.no_match("no operand is a cast that forgets sizes, or constants are to be inlined first")
    slice = _with_part_shape(op, source.type_as(TensorType).shape)
    if slice.overrun(dest.type_as(TensorType).shape):
        return rewriter.no_match("the static sizes put the slice out of bounds")
    return replace_with_cast(rewriter, op, op.of(source, dest, slice))
