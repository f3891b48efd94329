"""When the views of buffers cannot fault."""

from __future__ import annotations

from payload_ir.analysis.speculation.requirements import (
    IS_VALID,
    are_natural,
    has_static_shapes,
    keeps_sizes,
    slice_lies_inside,
)
from payload_ir.dialects import memref
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import DYNAMIC, MemRefType
from payload_ir.schema.mixed import constant_int

IS_VALID.of(memref.ExpandShape)(has_static_shapes)


@IS_VALID.of(memref.SubView)
def _subview(op: memref.SubView) -> bool:
    return slice_lies_inside(op.source, op.slice)


@IS_VALID.of(memref.ReinterpretCast)
def _reinterpret(op: memref.ReinterpretCast) -> bool:
    return are_natural(op.sizes)


@IS_VALID.of(memref.Cast)
def _cast(op: memref.Cast) -> bool:
    old, new = op.source.type, op.results[0].type
    if not isinstance(old, MemRefType) or not isinstance(new, MemRefType) or old.layout is new.layout:
        return keeps_sizes(op)
    if old.strided is None or new.strided is None:
        return False
    pairs = zip((old.strided.offset, *old.strided.strides), (new.strided.offset, *new.strided.strides), strict=True)
    return keeps_sizes(op) and all(claimed in (known, DYNAMIC) for known, claimed in pairs)


@IS_VALID.of(memref.CollapseShape)
def _collapse(op: memref.CollapseShape) -> bool:
    source = op.source.type_as(MemRefType)
    return source.layout is None or (source.strided is not None and DYNAMIC not in source.strided.strides)


@IS_VALID.of(memref.View)
def _view(op: memref.View) -> bool:
    return has_static_shapes(op) and constant_int(op.operands[1]) == 0


@IS_VALID.of(memref.AssumeAlignment, memref.DistinctObjects)
def _promise(op: Operation) -> bool:
    """It may hold only where the op stands."""
    return False
