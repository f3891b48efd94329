"""Folds `tensor.extract_slice` and `tensor.insert_slice` into vector transfers."""

from __future__ import annotations

from typing import Any

from payload_ir.analysis.vector.transfers import covers_base
from payload_ir.dialects import tensor, vector
from payload_ir.dialects.shaped.slices import Subset, without_dims
from payload_ir.ir.affine import AffineMap
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.arith import as_values
from payload_ir.transforms.building.shapes import positions_in_whole
from payload_ir.transforms.building.vector import masking_of

FOLD_SLICES_INTO_TRANSFERS = PatternSet()


def _fields_in_whole(builder: Builder, op: vector.Transfer, subset: Subset) -> dict[str, Any]:
    """The base, indices and permutation map with which a transfer on a slice addresses the sliced tensor."""
    rank = subset.whole_type.rank
    indices, kept = positions_in_whole(builder, subset, op.indices), without_dims(range(rank), subset.dropped_dims)
    map = op.permutation_map.compose(AffineMap.projection(rank, kept))
    return {"base": subset.whole, "indices": as_values(builder, indices), "permutation_map": map}


@FOLD_SLICES_INTO_TRANSFERS.of(vector.TransferRead)
def read_from_the_whole(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """transfer_read (extract_slice %t[%o])[%i]    ->    transfer_read %t[%o + %i]"""
    slice = op.base.producer
    if not isinstance(slice, tensor.ExtractSlice) or not slice.slice.has_unit_strides:
        return rewriter.no_match("it does not read a tensor.extract_slice with unit strides")
    if not op.is_in_bounds or op.mask:
        return rewriter.no_match("it has a mask operand, or may read past the end of the slice")
    rewriter.update(op, **_fields_in_whole(rewriter.before(masking_of(op)[0]), op, slice))
    return True


@FOLD_SLICES_INTO_TRANSFERS.of(tensor.InsertSlice)
def write_to_the_whole(op: tensor.InsertSlice, rewriter: Rewriter) -> bool:
    """insert_slice (transfer_write %v, %s[0]) into %t[%o]    ->    transfer_write %v, %t[%o]"""
    write = op.source.producer
    if not isinstance(write, vector.TransferWrite) or not covers_base(write):
        return rewriter.no_match("its source is not a transfer_write that overwrites a whole tensor")
    if not op.slice.has_unit_strides:
        return rewriter.no_match("its strides are not all 1")
    fields = _fields_in_whole(rewriter.before(op), write, op)
    operands, attributes = write.with_fields(**fields, in_bounds=[True] * len(write.in_bounds))  # as the slice is
    rewriter.replace(op, vector.TransferWrite.create(operands, [op.dest.type], attributes))
    return True
