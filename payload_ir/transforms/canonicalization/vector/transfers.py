"""Transfers: what is known of their bounds and masks, and forwarding from one to the next."""

from __future__ import annotations

from collections.abc import Iterator

from payload_ir.analysis.indices.footprints import transfers_are_disjoint
from payload_ir.analysis.vector.contents import uniform_mask
from payload_ir.analysis.vector.transfers import covers_base, same_indices, same_lanes
from payload_ir.dialects import memref, tensor, vector
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import DYNAMIC, RankedType, TensorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building.vector import broadcast, transpose
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded

_SHORT_CHAIN = 8

TRANSFER_FORWARDING = PatternSet()
"""The patterns of this module, for a driver that wants no other canonicalization."""


@IN_PLACE_FOLDS.of(vector.Transfer)
def _known_in_bounds(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """Sets `in_bounds` for each dimension that constant indices and sizes show to fit."""
    followed, window, shape = op.permutation_map.dim_positions, op.window, op.base_type.shape

    def fits(dim: int) -> bool:
        start = constant_int(op.indices[dim])
        return start is not None and not window[dim].scalable and 0 <= start <= shape[dim] - window[dim].size

    flags = [flag or (dim is not None and fits(dim)) for flag, dim in zip(op.in_bounds, followed, strict=True)]
    if all(flag for flag, dim in zip(flags, followed, strict=True) if dim is not None):
        flags = [True] * len(flags)
    if flags == list(op.in_bounds):
        return rewriter.no_match("no further dimension is known to be in bounds")
    rewriter.update(op, in_bounds=flags)
    return True


@IN_PLACE_FOLDS.of(vector.Transfer)
def _full_mask(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """Drops a mask that is all true."""
    if op.mask is None or not uniform_mask(op.mask):
        return rewriter.no_match("it has no mask that is known to be all true")
    rewriter.update(op, mask=None)
    return True


_MemoryAccess = vector.Transfer | vector.Load | vector.Store | vector.MaskedLoad | vector.MaskedStore


@IN_PLACE_FOLDS.of(vector.Transfer, vector.Load, vector.Store, vector.MaskedLoad, vector.MaskedStore)
def _base_before_cast(op: _MemoryAccess, rewriter: Rewriter) -> bool:
    cast = op.base.producer
    if not isinstance(cast, memref.Cast | tensor.Cast) or not isinstance(source := cast.source.type, RankedType):
        return rewriter.no_match("the base is not a cast of a ranked value")
    if isinstance(source, TensorType):
        forgets = any(a == DYNAMIC != b for a, b in zip(source.shape, op.base.type_as(RankedType).shape, strict=True))
        if forgets or not isinstance(op, vector.TransferRead):
            return rewriter.no_match("it is not a read, or the tensor cast adds sizes")
    rewriter.update(op, base=cast.source)
    return True


def _writes_before(op: vector.Transfer) -> Iterator[vector.TransferWrite]:
    """The chain of writes that makes its base, last first. A long one is cut short if none has the op's indices."""
    write, length = op.base.producer, 0
    while isinstance(write, vector.TransferWrite) and (length != _SHORT_CHAIN or _may_follow_its_like(op)):
        yield write
        write, length = write.base.producer, length + 1


def _may_follow_its_like(op: vector.Transfer) -> bool:
    """The users of an index lead to the writes at it, since the greedy driver merges equal constants."""
    rarest = min(op.indices, key=lambda index: index.user_count)
    writes = (user for user in rarest.users if isinstance(user, vector.TransferWrite))
    earlier = (
        write
        for write in writes
        if (write.is_before(op) if write.block is op.block else write.parent and write.parent.contains(op))
    )
    return any(same_lanes(write, op) for write in earlier)


@FOLDS.of(vector.TransferRead)
def _read_after_write(op: vector.TransferRead) -> Folded:
    for write in () if op.is_masked else _writes_before(op):
        if write.is_in_bounds and not write.is_masked and same_lanes(write, op):
            return write.vector
        if not transfers_are_disjoint(write, op, constants_only=True):
            break
    return None


@PATTERNS.of(vector.TransferRead)
@TRANSFER_FORWARDING.of(vector.TransferRead)
def rearrange_written_vector(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """Reading just what was written, through another map, is a broadcast and a transpose."""
    write = op.base.producer
    if not isinstance(write, vector.TransferWrite) or write.window != op.window or not same_indices(write, op):
        return rewriter.no_match("the base is not a write of the same elements")
    if any(
        each.is_masked or not each.is_in_bounds or each.vector_type.element is not op.base_type.element
        for each in (op, write)
    ):
        return rewriter.no_match("a transfer is masked, may be out of bounds, or has vectors as elements")
    read, written = op.permutation_map.dim_positions, write.permutation_map.dim_positions
    if not set(written) <= set(read):
        return rewriter.no_match("the read leaves out a dimension that was written")
    repeated = iter(range(added := len(read) - len(written)))
    places = [added + written.index(dim) if dim in written else next(repeated) for dim in read]
    builder, dims = rewriter.before(op), vector.dims_of(op.vector.type)
    type = vector.vector_of([dims[dim] for dim in inverse(places)], op.vector_type.element)
    rewriter.replace(op, [transpose(builder, broadcast(builder, write.vector, type), places)])
    return True


@FOLDS.of(vector.TransferWrite)
def _write_after_read(op: vector.TransferWrite) -> Folded:
    read = op.vector.producer
    if op.result is None or not isinstance(read, vector.TransferRead) or read.base.type is not op.base.type:
        return None
    if op.is_masked or read.is_masked or not same_lanes(read, op):
        return None
    return read.base if read.base is op.base or (read.is_in_bounds and covers_base(op)) else None


@PATTERNS.of(vector.TransferWrite)
@TRANSFER_FORWARDING.of(vector.TransferWrite)
def skip_overwritten(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """`write(b, write(a, t))` to the same elements becomes `write(b, t)`, also past disjoint writes."""
    later = op
    for earlier in () if isinstance(op.parent, vector.Mask) else _writes_before(op):
        if same_lanes(earlier, op) and earlier.mask is op.mask:
            rewriter.update(later, base=earlier.base)
            return True
        if not transfers_are_disjoint(earlier, op, constants_only=True) or not earlier.results[0].has_one_use:
            break
        later = earlier
    return rewriter.no_match("no earlier write to the same elements can be skipped")


@PATTERNS.of(vector.TransferWrite)
@TRANSFER_FORWARDING.of(vector.TransferWrite)
def write_into_the_destination(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """`insert_slice(extract_slice(write(v, t)), d)` writes v to that slice of d, if v covers all of t."""
    if op.result is None or not op.result.has_one_use or not covers_base(op):
        return rewriter.no_match("it does not overwrite a whole tensor for one user")
    (trim,) = op.result.users
    if not isinstance(trim, tensor.ExtractSlice) or trim.is_rank_reducing or not trim.result.has_one_use:
        return rewriter.no_match("the user is not a slice of the same rank with one use")
    (insert,) = trim.result.users
    if not isinstance(insert, tensor.InsertSlice) or insert.source is not trim.result:
        return rewriter.no_match("the slice is not the source of a `tensor.insert_slice`")
    if not insert.slice.has_unit_strides or trim.slice.folded() != Slice.at_origin(insert.slice.folded().sizes):
        return rewriter.no_match("the slices differ in size, have strides, or the first has an offset")
    builder = rewriter.before(insert)
    target = builder.value(tensor.ExtractSlice.of(insert.dest, insert.slice))
    operands, attributes = op.with_fields(base=target, in_bounds=[False] * len(op.in_bounds))
    rewriter.update(insert, source=builder.value(vector.TransferWrite.create(operands, [target.type], attributes)))
    return True
