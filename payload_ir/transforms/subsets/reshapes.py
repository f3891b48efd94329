"""Slices next to reshapes: one absorbs the other, or they change places."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.dialects import affine, tensor
from payload_ir.dialects.shaped.reassociation import Regrouping
from payload_ir.dialects.shaped.slices import Slice, dropped_unit_dims
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, Shape
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.affine import product
from payload_ir.transforms.building.arith import as_value, as_values

FOLD_RESHAPES_INTO_SLICES, BUBBLE_UP_SLICES = PatternSet(), PatternSet()

_Range = tuple[Mixed, Mixed]
"""An offset and a size."""


@FOLD_RESHAPES_INTO_SLICES.of(tensor.ExpandShape)
def _extract_with_unit_dims(op: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """`expand_shape(extract_slice t[1, 8] to 8) to 1x8` becomes `extract_slice t[1, 8] to 1x8`."""
    extract = op.source.producer
    if not isinstance(extract, tensor.ExtractSlice) or extract.slice.shape != op.result_type.shape:
        return rewriter.no_match("it does not restore the dimensions that a tensor.extract_slice dropped")
    return shapes.replace_with_cast(rewriter, op, tensor.ExtractSlice.of(extract.source, extract.slice))


@FOLD_RESHAPES_INTO_SLICES.of(tensor.CollapseShape)
def _extract_without_unit_dims(op: tensor.CollapseShape, rewriter: Rewriter) -> bool:
    """`collapse_shape(extract_slice t[1, 8] to 1x8) to 8` becomes `extract_slice t[1, 8] to 8`."""
    extract = op.source.producer
    if not isinstance(extract, tensor.ExtractSlice) or not op.source.has_one_use:
        return rewriter.no_match("its source is not a tensor.extract_slice with one use")
    if dropped_unit_dims(op.source_type.shape, op.result_type.shape) is None:
        return rewriter.no_match("it does more than drop dimensions of size 1")
    rewriter.replace(op, extract.like(result_types=op.result_types))
    return True


@FOLD_RESHAPES_INTO_SLICES.of(tensor.SliceInsertion)
def _insert_before_reshape(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """An insertion can add dimensions of size 1 by itself, or take those that it has."""
    match reshape := op.source.producer:
        case tensor.CollapseShape() if reshape.source_type.shape == op.slice.shape:
            pass
        case tensor.ExpandShape() if dropped_unit_dims(op.part_type.shape, reshape.source_type.shape) is not None:
            pass
        case _:
            return rewriter.no_match("its source is not a reshape that it could do by itself")
    rewriter.update(op, source=reshape.source)
    return True


def _sliced_reshape(op: tensor.ExtractSlice) -> Regrouping | None:
    reshape = op.source.producer
    is_plain = op.slice.has_unit_strides and not op.is_rank_reducing
    return reshape if is_plain and isinstance(reshape, Regrouping) and reshape.reassociation else None


@BUBBLE_UP_SLICES.of(tensor.ExtractSlice)
def _slice_before_expanding(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """`expand_shape(t to 6x10)[2:4, 0:10]` becomes `expand_shape(t[20:40] to 2x10)`."""
    if not isinstance(expand := _sliced_reshape(op), tensor.ExpandShape):
        return rewriter.no_match("it is not a slice of a tensor.expand_shape with unit strides and full rank")
    if not all(_is_one_run(op, group) for group in expand.reassociation):
        return rewriter.no_match("its elements do not follow each other in the reshape's source")
    builder = rewriter.before(op)
    ranges = [_merged_range(builder, op, expand, group) for group in expand.reassociation]
    part = builder.value(tensor.ExtractSlice.of(expand.source, Slice.of(*zip(*ranges, strict=True))))
    return shapes.replace_with_cast(rewriter, op, tensor.ExpandShape.of(part, expand.reassociation, op.sizes))


def _is_one_run(op: tensor.ExtractSlice, group: Sequence[int]) -> bool:
    """After the first dimension with more than one element, all must be whole."""
    first = next((dim for dim in group if folded(op.sizes[dim]) != 1), group[-1])
    return all(
        folded(op.offsets[dim]) == 0 and proves(op.sizes[dim], "==", Size(op.source, dim))
        for dim in group
        if dim > first
    )


def _merged_range(
    builder: Builder, op: tensor.ExtractSlice, expand: tensor.ExpandShape, group: Sequence[int]
) -> _Range:
    digits, sizes = as_values(builder, [op.offsets[dim] for dim in group]), [op.sizes[dim] for dim in group]
    basis = [expand.sizes[dim] for dim in group]
    if 0 in basis:  # there is nothing to take, and no basis may have a zero
        offset = as_value(builder, 0)
    else:
        offset = builder.value(affine.LinearizeIndex.of(digits, basis, disjoint=True))
    size = product(builder, sizes)
    return offset, as_value(builder, size) if any(isinstance(part, Value) for part in sizes) else size


@BUBBLE_UP_SLICES.of(tensor.ExtractSlice)
def _slice_before_collapsing(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """`collapse_shape(t of 6x10)[20:40]` becomes `collapse_shape(t[2:4, 0:10])`."""
    if not isinstance(collapse := _sliced_reshape(op), tensor.CollapseShape):
        return rewriter.no_match("it is not a slice of a tensor.collapse_shape with unit strides and full rank")
    ranges: list[_Range] = []
    for group, offset, size in zip(collapse.reassociation, op.offsets, op.sizes, strict=True):
        if (box := _as_box(tuple(collapse.source_type.shape[dim] for dim in group), offset, size)) is None:
            return rewriter.no_match("its elements are not known to form a slice of the reshape's source")
        ranges += box
    slice = Slice.of(*zip(*ranges, strict=True))
    if slice.overrun(collapse.source_type.shape):
        return rewriter.no_match("it is out of bounds")
    part = rewriter.before(op).value(tensor.ExtractSlice.of(collapse.source, slice))
    rewriter.replace(
        op, tensor.CollapseShape(source=part, reassociation=collapse.reassociation, result_types=op.result_types)
    )
    return True


def _as_box(extents: Shape, offset: Mixed, size: Mixed) -> list[_Range] | None:
    """A run of elements in row-major order, as one range for each dimension."""
    if isinstance(offset, Value) or isinstance(size, Value) or DYNAMIC in extents:
        is_flat = sum(extent != 1 for extent in extents) == 1
        return [(0, 1) if extent == 1 else (offset, size) for extent in extents] if is_flat else None
    if 0 in (size, *extents):
        return None
    box: list[_Range] = []
    for extent in reversed(extents):
        offset, start = divmod(offset, extent)
        if size >= extent and not start and size % extent == 0:
            box.append((0, extent))
            size //= extent
        elif size == 1 or start + size < extent:
            box.append((start, size))
            size = 1
        else:
            return None
    return box[::-1] if (offset, size) == (0, 1) else None
