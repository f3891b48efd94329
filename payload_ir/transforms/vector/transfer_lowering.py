"""Lowers transfers that need no bounds check to loads and stores."""

from __future__ import annotations

from payload_ir.analysis.vector.transfers import has_contiguous_rows
from payload_ir.dialects import vector
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import MemRefType, VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.vector import broadcast


def transfer_lowering_patterns(max_rank: int | None = None) -> PatternSet:
    """With `max_rank`, transfers of more dimensions stay."""
    patterns = PatternSet()

    @patterns.of(vector.Transfer)
    def transfer_as_access(op: vector.Transfer, rewriter: Rewriter) -> bool:
        if max_rank is not None and op.vector_type.rank > max_rank:
            return rewriter.no_match(f"its vector has more than {max_rank} dimensions")
        if reason := _why_no_plain_access(op):
            return rewriter.no_match(reason)
        if isinstance(op, vector.TransferRead):
            _load(op, rewriter)
        else:
            _store(op, rewriter)
        return True

    return patterns


def _moved_type(op: vector.Transfer) -> VectorType:
    """The vector without its broadcasts."""
    repeated = {at for at, dim in enumerate(op.permutation_map.dim_positions) if dim is None}
    dims = [vector.UNIT_DIM if at in repeated else dim for at, dim in enumerate(vector.dims_of(op.vector.type))]
    return vector.vector_of(dims, op.vector_type.element)


def _why_no_plain_access(op: vector.Transfer) -> str | None:
    base, dims = op.base_type, op.permutation_map.dim_positions
    if isinstance(op.parent, vector.Mask):
        return "it is inside a vector.mask: apply lower_masked_transfers first"
    if not isinstance(base, MemRefType) or not has_contiguous_rows(base):
        return "its base is not a buffer whose last stride is 1"
    first = base.rank - len(dims)
    if first < 0 or any(dim not in (None, expected) for expected, dim in enumerate(dims, first)):
        return "its map does not follow the innermost dimensions in order"
    if base.element not in (_moved_type(op), op.vector_type.element):
        return "its base has other elements than its vector"
    if not op.is_in_bounds:
        return "it may be out of bounds"
    if op.mask and op.vector_type.rank != 1:
        return "it has a mask, and its vector is not one-dimensional"
    return None


def _load(op: vector.TransferRead, rewriter: Rewriter) -> None:
    """transfer_read %m[%i], %padding, %mask    ->    maskedload %m[%i], %mask, (broadcast %padding)"""
    builder, type = rewriter.before(op), _moved_type(op)
    load: Operation
    if op.mask is None:
        load = vector.Load(base=op.base, indices=op.indices, result_types=[type])
    else:
        fill = broadcast(builder, op.padding, type)
        load = vector.MaskedLoad(base=op.base, indices=op.indices, mask=op.mask, pass_thru=fill)
    rewriter.replace(op, load if type is op.vector_type else vector.Broadcast.of(builder.value(load), op.vector_type))


def _store(op: vector.Transfer, rewriter: Rewriter) -> None:
    """transfer_write %v, %m[%i], %mask    ->    maskedstore %m[%i], %mask, %v"""
    if op.mask is None:
        rewriter.replace(op, vector.Store(vector=op.vector, base=op.base, indices=op.indices))
    else:
        rewriter.replace(op, vector.MaskedStore(vector=op.vector, base=op.base, indices=op.indices, mask=op.mask))
