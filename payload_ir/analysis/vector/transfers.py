"""Whether two vector transfers on one base move the same elements. `footprints` says whether they share none."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import vector
from payload_ir.ir.graph import UnregisteredOp, Use, Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.ir.types import MemRefType
from payload_ir.schema import Elementwise, Terminator
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.schema.mixed import constant_int, folded


def has_contiguous_rows(type: MemRefType) -> bool:
    """Whether the last stride is known to be 1."""
    return type.strided is not None and type.strided.strides[-1:] in ((), (1,))


def same_indices(first: vector.Transfer, second: vector.Transfer) -> bool:
    return list(map(folded, first.indices)) == list(map(folded, second.indices))


def same_lanes(first: vector.Transfer, second: vector.Transfer) -> bool:
    """Whether each lane of both stands for the same element, leaving masks aside."""
    alike = first.vector.type is second.vector.type and first.permutation_map is second.permutation_map
    return alike and same_indices(first, second)


def covers_base(op: vector.Transfer) -> bool:
    """Whether the op has exactly one lane for each element of its base."""
    is_whole = op.window == [vector.Dim(size) for size in op.base_type.shape] and not op.has_broadcast
    is_plain = op.vector_type.element is op.base_type.element and not op.is_masked
    return is_whole and is_plain and all(constant_int(index) == 0 for index in op.indices)


def can_carry(read: vector.TransferRead, write: vector.TransferWrite) -> bool:
    """Whether the written vector can stand in for the next iteration's read of it."""
    if not same_lanes(write, read) or write.mask is not read.mask:
        return False
    return (read.is_in_bounds and not read.mask) or not _mixes_lanes(read, write)


def _mixes_lanes(read: vector.TransferRead, write: vector.TransferWrite) -> bool:
    """A lane that is not stored is padding when read again, but not when carried, so it must affect no other."""
    dependents = reachable_from([read.vector], lambda value: [v for use in value.uses for v in _lanewise(use) or ()])
    return any(use.op is not write and _lanewise(use) is None for value in dependents for use in value.uses)


def _lanewise(use: Use) -> Sequence[Value] | None:
    """The values that a use passes each lane on to, in the same place. None if lanes may move."""
    user, position = use
    if isinstance(user, CountingLoop):
        position -= user.init_positions.start
        return user.iter_args[position], user.results[position]
    if isinstance(loop := user.parent, CountingLoop) and isinstance(user, Terminator):
        return loop.iter_args[position], loop.results[position]
    if isinstance(user, vector.Yield) and user.parent:
        return [user.parent.results[position]]
    if isinstance(mask := user.parent, vector.Mask) and isinstance(user, Terminator):
        return [mask.results[position]]
    is_product = isinstance(user, vector.Contract | vector.OuterProduct)
    accumulates = position == 2 if is_product else isinstance(user, vector.MultiReduction) and position == 1
    return user.results if accumulates or isinstance(user, Elementwise | UnregisteredOp) else None
