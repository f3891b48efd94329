"""Spells out the index arithmetic of views, so that only `memref.reinterpret_cast` is left to lower.

%v = subview %m[%i, 0] [2, 8] [1, 1]    ->    %base, ... = extract_strided_metadata %m
                                              %v = reinterpret_cast %base, offset %i * 8, sizes [2, 8], ...
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from payload_ir.dialects import arith, memref
from payload_ir.dialects.memref.layouts import collapsed_type, has_identity_layout, layout_of
from payload_ir.dialects.shaped.slices import without_dims
from payload_ir.ir.affine import AffineExpr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, MemRefType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine, index_arith
from payload_ir.transforms.building.arith import as_value, as_values
from payload_ir.transforms.canonicalization.driver import apply_patterns

STRIDED_METADATA_EXPANSION = PatternSet()

_View = memref.SubView | memref.ExpandShape | memref.CollapseShape


@define_pass("expand-strided-metadata")
def expand_strided_metadata(rewriter: Rewriter, root: Operation) -> None:
    """Replaces subviews and reshapes by explicit offsets, sizes and strides."""
    apply_patterns(rewriter, root, STRIDED_METADATA_EXPANSION)


class _Descriptor(NamedTuple):
    """All that a strided buffer is at run time."""

    base: Value
    offset: Mixed
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]

    def refined_by(self, type: MemRefType) -> _Descriptor:
        """The same descriptor, with constants wherever the type states a number."""
        layout = layout_of(type)
        (offset,) = _refined([layout.offset], [self.offset])
        return _Descriptor(self.base, offset, _refined(type.shape, self.sizes), _refined(layout.strides, self.strides))


def _refined(static: Sequence[int], items: Sequence[Mixed]) -> list[Mixed]:
    return [item if number == DYNAMIC else number for number, item in zip(static, items, strict=True)]


@STRIDED_METADATA_EXPANSION.of(memref.SubView, memref.ExpandShape, memref.CollapseShape)
def _reinterpret_base(op: _View, rewriter: Rewriter) -> bool:
    rewriter.replace(op, memref.ReinterpretCast.of(*_of_view(rewriter.before(op), op), op.result.type))
    return True


@STRIDED_METADATA_EXPANSION.of(memref.ExtractStridedMetadata)
def _resolve_metadata(op: memref.ExtractStridedMetadata, rewriter: Rewriter) -> bool:
    builder = rewriter.before(op)
    match producer := op.source.producer:
        case memref.SubView() | memref.ExpandShape() | memref.CollapseShape():
            found = _of_view(builder, producer)
        case memref.Alloc() | memref.Alloca() if has_identity_layout(producer.type):
            found = _of_allocation(builder, op, producer.sizes)
        case memref.GetGlobal() if has_identity_layout(op.source.type):
            found = _of_allocation(builder, op, op.source.type_as(MemRefType).shape)
        case memref.ReinterpretCast() if _is_strided(producer.source):
            found = _Descriptor(
                _extract(builder, producer.source).base, producer.offsets[0], producer.sizes, producer.strides
            )
        case memref.AssumeAlignment():
            found = _extract(builder, producer.source)
        case memref.MemorySpaceCast():
            found = _extract(builder, producer.source)
            base = builder.value(memref.MemorySpaceCast(source=found.base, result_types=[op.base_buffer.type]))
            found = found._replace(base=base)
        case memref.ExtractStridedMetadata():
            found = _Descriptor(op.source, 0, (), ())
        case _:
            return rewriter.no_match("the source's producer does not tell its layout")
    rewriter.replace(op, [found.base, *as_values(builder, [found.offset, *found.sizes, *found.strides])])
    return True


@STRIDED_METADATA_EXPANSION.of(memref.ExtractAlignedPointerAsIndex)
def _pointer_of_source(op: memref.ExtractAlignedPointerAsIndex, rewriter: Rewriter) -> bool:
    if not isinstance(view := op.source.producer, memref.SubView | memref.ReinterpretCast):
        return rewriter.no_match("the source is neither a subview nor a `reinterpret_cast`")
    rewriter.update(op, source=view.source)
    return True


def _is_strided(buffer: Value) -> bool:
    return isinstance(buffer.type, MemRefType) and buffer.type.strided is not None


def _extract(builder: Builder, buffer: Value) -> _Descriptor:
    parts = builder.insert(memref.ExtractStridedMetadata(source=buffer))
    return _Descriptor(parts.base_buffer, parts.offset, parts.sizes, parts.strides).refined_by(
        buffer.type_as(MemRefType)
    )


def _of_allocation(builder: Builder, op: memref.ExtractStridedMetadata, sizes: Sequence[Mixed]) -> _Descriptor:
    strides: list[Mixed] = [1] * len(sizes)
    for dim in reversed(range(1, len(sizes))):
        strides[dim - 1] = affine.product(builder, [strides[dim], sizes[dim]])
    base, type = op.source, op.base_buffer.type
    if base.type is not type:
        base = builder.value(memref.ReinterpretCast.of(base, 0, [], [], type))
    return _Descriptor(base, 0, sizes, strides)


def _of_view(builder: Builder, view: _View) -> _Descriptor:
    source = _extract(builder, view.source)
    match view:
        case memref.SubView():
            found = _of_subview(builder, view, source)
        case memref.ExpandShape():
            found = _of_expansion(builder, view, source)
        case memref.CollapseShape():
            found = _of_collapse(builder, view, source)
    return found.refined_by(view.result.type_as(MemRefType))


def _of_subview(builder: Builder, view: memref.SubView, source: _Descriptor) -> _Descriptor:
    def position(start: AffineExpr, *pairs: AffineExpr) -> AffineExpr:
        return sum((index * stride for index, stride in zip(pairs[::2], pairs[1::2], strict=True)), start)

    strides = [affine.product(builder, pair) for pair in zip(view.strides, source.strides, strict=True)]
    terms = [item for pair in zip(view.offsets, source.strides, strict=True) for item in pair]
    offset = affine.apply(builder, position, [source.offset, *terms])
    return _Descriptor(source.base, offset, view.part_sizes, without_dims(strides, view.dropped_dims))


def _of_expansion(builder: Builder, view: memref.ExpandShape, source: _Descriptor) -> _Descriptor:
    if not view.reassociation:
        return source._replace(sizes=view.sizes, strides=view.sizes)  # all of them are 1
    sizes: list[Mixed] = []
    strides: list[Mixed] = []
    for group, size, stride in zip(view.reassociation, source.sizes, source.strides, strict=True):
        group_sizes, group_strides = _split(builder, [view.sizes[dim] for dim in group], size, stride)
        sizes += group_sizes
        strides += group_strides
    return source._replace(sizes=sizes, strides=strides)


def _split(builder: Builder, parts: Sequence[Mixed], size: Mixed, stride: Mixed) -> tuple[list[Mixed], list[Mixed]]:
    """The sizes and strides of the parts of one dimension. A single dynamic part is computed from `size`."""
    static = [part for part in parts if isinstance(part, int)]
    if len(static) != len(parts) - 1 or 0 in static:
        return list(parts), [affine.product(builder, [stride, *parts[dim + 1 :]]) for dim in range(len(parts))]

    def stride_before(inner: Sequence[Mixed]) -> Mixed:
        known = [part for part in inner if isinstance(part, int)]
        if len(known) == len(inner):
            return affine.product(builder, [stride, prod(known)])
        return affine.apply(builder, lambda n, step: n * prod(known) // prod(static) * step, [size, stride])

    rest = affine.apply(builder, lambda n: n // prod(static), [size])
    sizes = [part if isinstance(part, int) else rest for part in parts]
    return sizes, [stride_before(parts[dim + 1 :]) for dim in range(len(parts))]


def _of_collapse(builder: Builder, view: memref.CollapseShape, source: _Descriptor) -> _Descriptor:
    sizes, strides = [], []
    for group in view.reassociation:
        sizes.append(affine.product(builder, [source.sizes[dim] for dim in group]))
        strides.append(_merged_stride(builder, view, source, group))
    return source._replace(sizes=sizes, strides=strides)


def _merged_stride(builder: Builder, view: memref.CollapseShape, source: _Descriptor, group: Sequence[int]) -> Mixed:
    """That of the innermost dimension whose size is not 1, since one of size 1 may have any stride."""
    dims = [dim for dim in group if source.sizes[dim] != 1] or [group[0]]
    if collapsed_type(view.source.type_as(MemRefType), view.reassociation, proven=True):
        return source.strides[dims[-1]]
    stride = source.strides[dims[0]]
    for dim in dims[1:]:
        is_unit = index_arith.compare(builder, "eq", source.sizes[dim], 1)
        if isinstance(is_unit, Value):
            outer, own = as_value(builder, stride), as_value(builder, source.strides[dim])
            stride = builder.value(arith.Select(condition=is_unit, true_value=outer, false_value=own))
        elif not is_unit:
            stride = source.strides[dim]
    return stride
