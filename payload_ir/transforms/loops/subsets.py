"""Carries the part of a tensor that a loop works on, in place of extracting and inserting it in every iteration."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.analysis.indices.footprints import are_disjoint, transfer_footprint
from payload_ir.analysis.indices.trip_counts import trip_count
from payload_ir.analysis.vector.transfers import can_carry
from payload_ir.dialects import tensor, vector
from payload_ir.dialects.shaped.slices import Slice, Sliced
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.schema.traits import Wrapper
from payload_ir.transforms.building.control import carry_one_more, inits_of


class _Access(NamedTuple):
    op: Operation
    box: Slice
    inserts: bool
    is_in_inner_loop: bool
    """Whether it works on the tensor as an inner loop carries it."""

    @property
    def whole_position(self) -> int:
        return int(self.inserts)

    @property
    def part(self) -> Value:
        return self.op.operands[0] if self.inserts else self.op.results[0]

    @property
    def parameters(self) -> Sequence[Value]:
        """Offsets, sizes, a mask and the like."""
        return self.op.operands[self.whole_position + 1 :]


def hoist_invariant_subsets(rewriter: Rewriter, loop: CountingLoop) -> None:
    """Each part that becomes a carried value is looked at in its turn, so a vector inside a slice moves out too."""
    if trip_count(loop).never:
        return
    position = 0
    while position < len(loop.results):
        accesses = _accesses(loop, position) if isinstance(loop.results[position].type, TensorType) else None
        if group := accesses and _hoistable_group(loop, accesses):
            loop = _hoist(rewriter, loop, position, group)
        else:
            position += 1


def _accesses(loop: CountingLoop, position: int) -> list[_Access] | None:
    """In the order of the tensor's versions. None unless they form one chain to the yield, and all uses are known."""
    found: list[_Access] = []
    nest = [(loop, position)]
    version: Value = loop.iter_args[position]
    while nest:
        onward: list[Use] = []
        for use in version.uses:
            if access := _as_access(use, inserts=False, is_in_inner_loop=len(nest) > 1):
                found.append(access)
            else:
                onward.append(use)
        if len(onward) != 1:
            return None
        (use,), (innermost, at) = onward, nest[-1]
        if access := _as_access(use, inserts=True, is_in_inner_loop=len(nest) > 1):
            found.append(access)
            version = use.op.results[0]
        elif isinstance(inner := use.op, CountingLoop):
            nest.append((inner, use.position - inner.init_positions.start))
            version = inner.iter_args[nest[-1][1]]
        elif use == (innermost.regions[0].entry.terminator, at):
            nest.pop()
            version = innermost.results[at]
        else:
            return None
    return found


def _as_access(use: Use, *, inserts: bool, is_in_inner_loop: bool) -> _Access | None:
    op, position = use
    kinds = tensor.InsertSlice | vector.TransferWrite if inserts else tensor.ExtractSlice | vector.TransferRead
    if not isinstance(op, kinds) or position != int(inserts):
        return None
    box = transfer_footprint(op) if isinstance(op, vector.Transfer) else op.slice if isinstance(op, Sliced) else None
    return None if box is None else _Access(op, box.folded(), inserts, is_in_inner_loop)


def _hoistable_group(loop: CountingLoop, accesses: Sequence[_Access]) -> list[_Access] | None:
    """All accesses to one part that the loop reads and writes, and that no other access overlaps."""
    for first in accesses:
        if first.inserts or any(map(loop.contains, first.parameters)):
            continue
        group = [access for access in accesses if access.box == first.box]
        insertions = [access for access in group if access.inserts]
        if (
            insertions
            and all(_agree(first, access, insertions[0]) for access in group)
            and not any(map(loop.contains, insertions[-1].parameters))
            and all(are_disjoint(first.box, other.box) for other in accesses if other.box != first.box)
        ):
            return group
    return None


def _agree(first: _Access, access: _Access, insertion: _Access) -> bool:
    """Whether one carried value can stand for the parts of all three."""
    if access.is_in_inner_loop or isinstance(access.op.parent, Wrapper) or access.part.type is not first.part.type:
        return False
    read, write = (first.op, access.op) if access.inserts else (access.op, insertion.op)
    if isinstance(read, vector.TransferRead) and isinstance(write, vector.TransferWrite):
        return can_carry(read, write)
    return True


def _hoist(rewriter: Rewriter, loop: CountingLoop, position: int, group: Sequence[_Access]) -> CountingLoop:
    extraction = next(
        access for access in group if not access.inserts and not any(map(loop.contains, access.parameters))
    )
    insertion = [access for access in group if access.inserts][-1]
    loop = carry_one_more(rewriter, loop, extraction.part, insertion.part)
    current: Value = loop.iter_args[-1]
    for access in group:
        if access.inserts:
            current = access.part
            rewriter.replace_uses(access.op.results[0], access.op.operands[1])
        else:
            rewriter.replace_uses(access.part, current, lambda use: use.op is not loop)
        if access is not extraction and access is not insertion:
            rewriter.erase(access.op)

    rewriter.before(loop).move(extraction.op)
    rewriter.set_operand(extraction.op, 0, inits_of(loop)[position])
    rewriter.after(loop).move(insertion.op)
    rewriter.replace_uses(loop.results[position], insertion.op.results[0])
    rewriter.modify(insertion.op, operands=[loop.results[-1], loop.results[position], *insertion.parameters])
    return loop
