"""Lets out-of-bounds transfers do the work of a `tensor.pad`."""

from __future__ import annotations

from payload_ir.dialects import tensor, vector
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.elements import number_type
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int, folded
from payload_ir.transforms.building.arith import as_values
from payload_ir.transforms.building.pads import padding_outside
from payload_ir.transforms.padding.decomposition import DECOMPOSE_PADS
from payload_ir.transforms.vectorization import windows

FOLD_PADS_INTO_TRANSFERS = PatternSet()
VECTORIZE_PADS = FOLD_PADS_INTO_TRANSFERS | DECOMPOSE_PADS
"""A pad that its users cannot absorb becomes two ops that are vectorized in their turn."""


def _is_trailing(pad: tensor.Pad) -> bool:
    """Whether it pads with a single number, and only after the end of its source."""
    is_number = number_type(pad.result_type.element) is pad.result_type.element
    return is_number and pad.uniform_padding is not None and all(constant_int(low) == 0 for low in pad.low)


def _stays_in_source(op: vector.Transfer, pad: tensor.Pad) -> bool:
    """Whether an unmasked transfer could check its bounds wherever there is padding: along its vector alone."""
    unchecked = [dim for dim in range(op.base_type.rank) if dim not in op.permutation_map.dim_positions]
    return not op.is_masked and all(constant_int(pad.high[dim]) == 0 for dim in unchecked)


@FOLD_PADS_INTO_TRANSFERS.of(tensor.Pad)
def fold_into_users(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """Lets each transfer or `insert_slice` that uses the pad work on its source instead."""
    if not _is_trailing(op):
        return rewriter.no_match("it has low padding, or does not pad with one number")
    changed = False
    for user in op.result.users:
        if isinstance(user, vector.TransferRead):
            changed |= _read_the_source(rewriter, user, op)
        elif isinstance(user, vector.TransferWrite):
            changed |= _write_the_source(rewriter, user, op)
        elif isinstance(user, tensor.InsertSlice):
            changed |= _insert_by_transfers(rewriter, user, op)
    return changed or rewriter.no_match("no user is a transfer or an insert_slice that can do without the padding")


def _read_the_source(rewriter: Rewriter, op: vector.TransferRead, pad: tensor.Pad) -> bool:
    """transfer_read (pad %t, %p) {in_bounds = [true]}    ->    transfer_read %t, %p {in_bounds = [false]}"""
    if not op.is_in_bounds or not _stays_in_source(op, pad):
        return False
    padding = padding_outside(rewriter.before(op), pad)
    rewriter.update(op, base=pad.source, padding=padding, in_bounds=[False] * len(op.in_bounds))
    return True


def _write_the_source(rewriter: Rewriter, op: vector.TransferWrite, pad: tensor.Pad) -> bool:
    """For a write after which the padding is sliced off again.

    extract_slice (transfer_write %v, (pad %t))    ->    transfer_write %v, %t {in_bounds = [false]}
    """
    trim = op.results[0].users[0] if op.results[0].has_one_use else None
    if not isinstance(trim, tensor.ExtractSlice) or not _stays_in_source(op, pad):
        return False
    source = pad.source.producer
    sizes = source.part_sizes if isinstance(source, tensor.ExtractSlice) else pad.source_type.shape
    if trim.result.type is not pad.source.type or trim.slice.folded() != Slice.at_origin([*map(folded, sizes)]):
        return False
    write = rewriter.rebuild(op, [pad.source.type], base=pad.source, in_bounds=[False] * len(op.in_bounds))
    rewriter.replace(trim, write)
    rewriter.erase(op)
    return True


def _insert_by_transfers(rewriter: Rewriter, op: tensor.InsertSlice, pad: tensor.Pad) -> bool:
    """insert_slice (pad %t, %p) into %d[%o]    ->    transfer_write (transfer_read %t, %p), %d[%o]"""
    shape, builder = pad.result_type.shape, rewriter.before(op)
    is_innermost = list(op.static_sizes) == [1] * (op.whole_type.rank - len(shape)) + list(shape)
    if op.dest is pad.result or min(shape, default=1) < 1 or not is_innermost or not op.slice.has_unit_strides:
        return False
    lanes = windows.read(builder, pad.source, windows.static_dims(pad.result), padding=padding_outside(builder, pad))
    indices = as_values(builder, op.offsets)
    rewriter.replace(op, windows.write(builder, lanes, op.dest, indices=indices, in_bounds=[True] * len(shape)))
    return True
