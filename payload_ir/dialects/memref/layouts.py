"""The types of views: what slicing, reshaping and transposing do to a layout."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects.shaped.reassociation import Reassociation, collapse_sizes
from payload_ir.dialects.shaped.sizes import static_product, static_sum
from payload_ir.dialects.shaped.slices import Slice, static_part, without_dims
from payload_ir.ir.affine import AffineConstant, AffineMap, dim_exprs, symbol_exprs
from payload_ir.ir.affine_simplify import simplify
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, MemRefType, Shape, StridedLayout


def layout_of(type: MemRefType) -> StridedLayout:
    """Of a type that is known to be strided."""
    layout = type.strided
    assert layout is not None, f"{type} is not strided"
    return layout


def has_identity_layout(type: Type) -> bool:
    """`strided<[1]>` counts too, as it is the same map. So does any type that has no layout."""
    return not isinstance(type, MemRefType) or type.layout in (None, StridedLayout((1,)))


def subview_type(source: MemRefType, slice: Slice, dropped: Sequence[int] = ()) -> MemRefType:
    layout = layout_of(source)
    offsets, sizes, steps = map(static_part, slice)
    offset = static_sum([layout.offset, *map(static_product, zip(offsets, layout.strides, strict=True))])
    strides = map(static_product, zip(steps, layout.strides, strict=True))
    return source.replace(
        shape=without_dims(sizes, dropped), layout=StridedLayout(without_dims(strides, dropped), offset)
    )


def dims_dropped_from(full: MemRefType, reduced: MemRefType) -> list[int] | None:
    """Which unit dimensions a rank-reducing subview leaves out. Where sizes and strides don't tell, the first."""
    count = full.rank - reduced.rank
    units = [dim for dim, size in enumerate(full.shape) if size == 1]
    if count in (0, len(units)):
        return units[:count]
    strides, dropped = layout_of(full).strides, []
    unmatched = list(zip(reduced.shape, layout_of(reduced).strides, strict=True))
    for dim in reversed(range(full.rank)):
        if unmatched and unmatched[-1] == (full.shape[dim], strides[dim]):
            unmatched.pop()
        else:
            dropped.append(dim)
    return sorted(dropped) if not unmatched and set(dropped) <= set(units) else None


def transposed_type(source: MemRefType, order: Sequence[int]) -> MemRefType:
    layout = layout_of(source)
    strides = tuple(layout.strides[dim] for dim in order)
    return source.replace(shape=tuple(source.shape[dim] for dim in order), layout=layout.replace(strides=strides))


def expanded_type(source: MemRefType, reassociation: Reassociation, shape: Shape) -> MemRefType:
    if has_identity_layout(source):
        return source.replace(shape=shape, layout=None)
    layout, strides = layout_of(source), [1] * len(shape)
    for group, stride in zip(reassociation, layout.strides, strict=True):
        for dim in reversed(group):
            strides[dim], stride = stride, static_product([stride, shape[dim]])
    return source.replace(shape=shape, layout=layout.replace(strides=tuple(strides)))


def collapsed_type(source: MemRefType, reassociation: Reassociation, *, proven: bool = False) -> MemRefType | None:
    """None if a group is not contiguous in memory, or with `proven`, if it might not be."""
    shape = collapse_sizes(source.shape, reassociation)
    if has_identity_layout(source):
        return source.replace(shape=shape, layout=None)
    if (layout := source.strided) is None or not all(reassociation):
        return None
    strides = []
    for group in reassociation:
        strides.append(stride := _group_stride(source.shape, layout, group))
        for dim in reversed(group[1:]):
            stride, outer = static_product([stride, source.shape[dim]]), layout.strides[dim - 1]
            if source.shape[dim - 1] != 1 and (proven if DYNAMIC in (stride, outer) else stride != outer):
                return None
    return source.replace(shape=shape, layout=layout.replace(strides=tuple(strides)))


def _group_stride(shape: Shape, layout: StridedLayout, group: Sequence[int]) -> int:
    """That of the innermost dimension whose size is not 1. A dynamic size leaves open which one that is."""
    innermost = next((dim for dim in reversed(group) if shape[dim] != 1), group[0])
    return DYNAMIC if shape[innermost] == DYNAMIC and innermost != group[0] else layout.strides[innermost]


def with_canonical_layout(type: MemRefType) -> MemRefType:
    """Without its strides if they are the default ones, and else with them as a map: `canonicalizeStridedLayout`."""
    layout = layout_of(type)
    if (layout.offset, layout.strides) == (0, (1,)):  # its map is the identity, which MLIR leaves as it is spelled
        return type
    if layout is StridedLayout.row_major(type.shape) and DYNAMIC not in layout.strides:
        return type.replace(layout=None)
    if not type.rank:
        return type
    numbers = (layout.offset, *layout.strides)
    symbols = iter(symbol_exprs(count := numbers.count(DYNAMIC)))
    offset, *strides = (next(symbols) if number == DYNAMIC else AffineConstant(number) for number in numbers)
    position = sum((dim * stride for dim, stride in zip(dim_exprs(type.rank), strides, strict=True)), offset)
    return type.replace(layout=AffineMap.of(type.rank, count, [simplify(position)]))
