"""The boxes of elements that ops access."""

from __future__ import annotations

from collections.abc import Callable

from payload_ir.analysis.indices.affine_maps import bind_mixed
from payload_ir.analysis.indices.bounds.facts import Facts, ValueBounds
from payload_ir.dialects import vector
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineMap, symbol_exprs
from payload_ir.schema.mixed import Mixed, constant_int

_OFFSET, _SIZE, _STRIDE = symbol_exprs(3)
_LAST = AffineMap.of(0, 3, [_OFFSET + (_SIZE - 1) * _STRIDE])


def transfer_footprint(op: vector.Transfer) -> Slice | None:
    """None if its size is not a number."""
    if any(extent.scalable for extent in op.window) or op.vector_type.element is not op.base_type.element:
        return None
    return Slice.of(op.indices, [extent.size for extent in op.window])


def are_disjoint(first: Slice, second: Slice, assume: Callable[[Facts], None] | None = None) -> bool:
    """Whether, along some dimension, one box ends before the other starts."""
    return any(
        _ends_before(ours, theirs[0], assume) or _ends_before(theirs, ours[0], assume)
        for ours, theirs in zip(zip(*first, strict=True), zip(*second, strict=True), strict=True)
    )


def _ends_before(side: tuple[Mixed, ...], start: Mixed, assume: Callable[[Facts], None] | None) -> bool:
    _, _, stride = side
    if (constant_int(stride) or 0) <= 0:
        return False
    gap, _ = ValueBounds().range_of(start, bind_mixed(_LAST, side), assume)
    return gap > 0
