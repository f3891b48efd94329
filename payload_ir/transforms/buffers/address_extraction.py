"""Moves the indices of loads and stores into subviews, where they can be hoisted or shared: the reverse of folding."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.dialects import memref, vector
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, MemRefType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building import affine
from payload_ir.transforms.building.arith import index_constant
from payload_ir.transforms.building.vector import masking_of

ADDRESS_EXTRACTION = PatternSet()

_NOTHING_TO_EXTRACT = "it does not index a strided buffer, or its indices are all 0"


@ADDRESS_EXTRACTION.of(memref.Load, memref.Store)
def _view_one_element(op: memref.Load | memref.Store, rewriter: Rewriter) -> bool:
    """`load %m[%i, %j]` becomes `load (subview %m[%i, %j] [1, 1])[0, 0]`."""
    slice = Slice.of(map(folded, op.indices), [1] * len(op.indices))
    if not _can_view(op.memref, slice):
        return rewriter.no_match(_NOTHING_TO_EXTRACT)
    view, origin = _view_and_origin(rewriter.before(op), op.memref, slice)
    rewriter.update(op, memref=view, indices=origin)
    return True


@ADDRESS_EXTRACTION.of(vector.TransferRead, vector.TransferWrite)
def _view_the_rest(op: vector.TransferRead | vector.TransferWrite, rewriter: Rewriter) -> bool:
    """The view reaches to the end of the buffer, so that the transfer stops where it did."""
    offsets = list(map(folded, op.indices))
    if not _can_view(op.base, Slice.of(offsets, [1] * len(offsets))):
        return rewriter.no_match(_NOTHING_TO_EXTRACT)
    builder = rewriter.before(masking_of(op)[0])
    extents = builder.insert(memref.ExtractStridedMetadata(source=op.base)).sizes
    sizes: list[Mixed] = []
    for dim, (static, dynamic) in enumerate(zip(op.base_type.shape, extents, strict=True)):
        extent = dynamic if static == DYNAMIC else static
        if _may_start_past_end(op, dim):
            offsets[dim] = affine.minimum(builder, [offsets[dim], extent])
        sizes.append(affine.apply(builder, lambda end, start: end - start, [extent, offsets[dim]]))
    view, origin = _view_and_origin(builder, op.base, Slice.of(offsets, sizes))
    rewriter.update(op, base=view, indices=origin)
    return True


def _may_start_past_end(op: vector.Transfer, dim: int) -> bool:
    """A transfer that checks its bounds or has a mask may, and a subview must not."""
    is_inside = dict(zip(op.permutation_map.dim_positions, op.in_bounds, strict=True)).get(dim, True)
    return (op.is_masked or not is_inside) and not proves(op.indices[dim], "<=", Size(op.base, dim))


def _can_view(buffer: Value, first: Slice) -> bool:
    type = buffer.type
    if not isinstance(type, MemRefType) or type.strided is None or first.has_zero_offsets:
        return False
    return not first.overrun(type.shape) and not any(isinstance(at, int) and at < 0 for at in first.offsets)


def _view_and_origin(builder: Builder, buffer: Value, slice: Slice) -> tuple[Value, list[Value]]:
    view = builder.value(memref.SubView.of(buffer, slice))
    return view, [index_constant(builder, 0)] * len(slice.sizes)
