"""Masked loads and stores, gathers and scatters, whose mask or indices are known."""

from __future__ import annotations

from payload_ir.analysis.vector.contents import uniform_mask
from payload_ir.analysis.vector.transfers import has_contiguous_rows
from payload_ir.dialects import vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import MemRefType, VectorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.numbers import dense_constant
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded


@FOLDS.of(vector.MaskedLoad, vector.ExpandLoad, vector.Gather)
def _loads_nothing(op: vector.MaskedLoad | vector.ExpandLoad | vector.Gather) -> Folded:
    return op.pass_thru if uniform_mask(op.mask) is False and not isinstance(op.parent, vector.Mask) else None


@PATTERNS.of(vector.MaskedStore, vector.CompressStore, vector.Scatter)
def _stores_nothing(op: vector.MaskedStore | vector.CompressStore | vector.Scatter, rewriter: Rewriter) -> bool:
    """Erases a store whose mask is all false."""
    if uniform_mask(op.mask) is not False:
        return rewriter.no_match("the mask is not known to be all false")
    rewriter.replace(op, [op.base] * len(op.results))
    return True


def _holds_whole_rows(base: Value, lanes: Value) -> bool:
    type = base.type
    if not isinstance(type, MemRefType) or type.rank < lanes.type_as(VectorType).rank:
        return False
    return has_contiguous_rows(type)


@PATTERNS.of(vector.MaskedLoad, vector.ExpandLoad)
def _loads_everything(op: vector.MaskedLoad | vector.ExpandLoad, rewriter: Rewriter) -> bool:
    """A load whose mask is all true becomes `vector.load`."""
    if not uniform_mask(op.mask):
        return rewriter.no_match("the mask is not known to be all true")
    if not _holds_whole_rows(op.base, op.vector):
        return rewriter.no_match("the base is not a buffer with contiguous rows")
    rewriter.replace(op, vector.Load(base=op.base, indices=op.indices, result_types=op.result_types))
    return True


@PATTERNS.of(vector.MaskedStore, vector.CompressStore)
def _stores_everything(op: vector.MaskedStore | vector.CompressStore, rewriter: Rewriter) -> bool:
    """A store whose mask is all true becomes `vector.store`."""
    if not uniform_mask(op.mask):
        return rewriter.no_match("the mask is not known to be all true")
    if not _holds_whole_rows(op.base, op.vector):
        return rewriter.no_match("the base is not a buffer with contiguous rows")
    rewriter.replace(op, vector.Store(vector=op.vector, base=op.base, indices=op.indices))
    return True


@PATTERNS.of(vector.Gather, vector.Scatter)
def _consecutive_lanes(op: vector.Gather | vector.Scatter, rewriter: Rewriter) -> bool:
    """A gather or scatter at the indices 0, 1, 2, ... becomes a masked load or store."""
    constant, type = dense_constant(op.lane_indices), op.lane_indices.type_as(VectorType)
    counts_up = constant and type.rank == 1 and not type.scalable[0] and constant.numbers() == [*range(type.shape[0])]
    if not (counts_up or isinstance(op.lane_indices.producer, vector.Step)) or isinstance(op.parent, vector.Mask):
        return rewriter.no_match("the indices do not count up from 0, or the op is inside a `vector.mask`")
    if not _holds_whole_rows(op.base, op.vector):
        return rewriter.no_match("the base is not a buffer with contiguous rows")
    if isinstance(op, vector.Gather):
        rewriter.replace(op, vector.MaskedLoad(base=op.base, indices=op.indices, mask=op.mask, pass_thru=op.pass_thru))
    else:
        rewriter.replace(op, vector.MaskedStore(base=op.base, indices=op.indices, mask=op.mask, vector=op.vector))
    return True
