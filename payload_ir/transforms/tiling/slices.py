"""Patterns that move a slice towards the op that produces its elements."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from payload_ir.analysis.indices.bounds import known_divisor
from payload_ir.dialects import affine as affine_ops
from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.types import DYNAMIC
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.arith import as_values
from payload_ir.transforms.building.shapes import replace_with_cast

MERGE_SLICES = PatternSet()
SLICE_BEFORE_RESHAPE = PatternSet()

_Range = tuple[Mixed, Mixed]


@MERGE_SLICES.of(tensor.ExtractSlice)
def merge_slices(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """`x[2:10][1:4]` becomes `x[3:6]`."""
    outer = op.source.producer
    if not isinstance(outer, tensor.ExtractSlice):
        return rewriter.no_match("its source is not a slice")
    slice = shapes.slice_in_whole(rewriter.before(op), outer, op.slice)
    rewriter.replace(op, tensor.ExtractSlice(source=outer.source, **slice.fields(), result_types=op.result_types))
    return True


def _is_plain(op: tensor.ExtractSlice) -> bool:
    return op.slice.has_unit_strides and not op.is_rank_reducing


def _slice_of(ranges: Sequence[_Range]) -> Slice:
    return Slice.of((offset for offset, _ in ranges), (size for _, size in ranges))


@SLICE_BEFORE_RESHAPE.of(tensor.ExtractSlice)
def slice_before_expansion(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """`expand(x: 12 to 3x4)[1:3, 0:4]` becomes `expand(x[4:12])`. In each group, the slice must be contiguous."""
    expand, part = op.source.producer, op.slice.folded()
    if not (isinstance(expand, tensor.ExpandShape) and expand.reassociation):
        return rewriter.no_match("its source is not an expand_shape of a tensor with dimensions")
    if not _is_plain(op):
        return rewriter.no_match("it has strides or drops dimensions")
    extents = list(map(folded, expand.sizes))
    for group in expand.reassociation:
        inner = [dim for dim in group if any(part.sizes[outer] != 1 for outer in group if outer < dim)]
        if any((part.offsets[dim], part.sizes[dim]) != (0, extents[dim]) for dim in inner):
            return rewriter.no_match("it is not contiguous in the tensor before the expansion")
    builder, ranges = rewriter.before(op), list[_Range]()
    for group in expand.reassociation:
        digits, basis = as_values(builder, (part.offsets[dim] for dim in group)), [extents[dim] for dim in group]
        offset = builder.value(affine_ops.LinearizeIndex.of(digits, basis, disjoint=True))
        ranges.append((offset, affine.product(builder, [part.sizes[dim] for dim in group])))
    source = shapes.take_slice(builder, expand.source, _slice_of(ranges))
    return replace_with_cast(rewriter, op, tensor.ExpandShape.of(source, expand.reassociation, part.sizes))


@SLICE_BEFORE_RESHAPE.of(tensor.ExtractSlice)
def slice_before_collapse(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """`collapse(x: 3x4 to 12)[4:12]` becomes `collapse(x[1:3, 0:4])`. In each group, the slice must be a box."""
    collapse, part = op.source.producer, op.slice.folded()
    if not (isinstance(collapse, tensor.CollapseShape) and collapse.reassociation):
        return rewriter.no_match("its source is not a collapse_shape to a tensor with dimensions")
    if not _is_plain(op):
        return rewriter.no_match("it has strides or drops dimensions")
    groups = [[collapse.source_type.shape[dim] for dim in group] for group in collapse.reassociation]
    boxes = [box for box in map(_box_sizes, groups, part.offsets, part.sizes) if box is not None]
    if len(boxes) != len(groups):
        return rewriter.no_match("it is not known to be a box in the tensor before the collapse")
    builder = rewriter.before(op)
    offsets = [
        digit for group, offset in zip(groups, part.offsets, strict=True) for digit in _digits(builder, offset, group)
    ]
    source = shapes.take_slice(builder, collapse.source, Slice.of(offsets, [size for box in boxes for size in box]))
    return replace_with_cast(rewriter, op, tensor.CollapseShape(source=source, reassociation=collapse.reassociation))


def _box_sizes(extents: Sequence[int], offset: Mixed, size: Mixed) -> list[Mixed] | None:
    """The sizes of the box that a run of elements fills, if it is sure to fill one."""
    if sum(extent != 1 for extent in extents) == 1:
        return [1 if extent == 1 else size for extent in extents]
    if not isinstance(size, int) or 0 in extents or DYNAMIC in extents:
        return None
    for dim, extent in enumerate(extents):
        row = prod(extents[dim + 1 :])
        if size % row or known_divisor(offset) % row or (rows := size // row) > extent:
            continue
        if isinstance(offset, int):
            fits = offset // row % extent + rows <= extent
        else:
            fits = dim == 0 or (rows > 0 and extent % rows == 0 and known_divisor(offset) % size == 0)
        if fits:
            return [*[1] * dim, rows, *extents[dim + 1 :]]
    return None


def _digits(builder: Builder, offset: Mixed, extents: Sequence[int]) -> list[Mixed]:
    if sum(extent != 1 for extent in extents) == 1:
        return [0 if extent == 1 else offset for extent in extents]
    return [
        affine.apply(builder, lambda at, row, count: at // row % count, [offset, prod(extents[dim + 1 :]), extent])
        for dim, extent in enumerate(extents)
    ]
