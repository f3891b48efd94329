"""Loop-invariant subset hoisting: a loop carries the part of a tensor that it extracts and inserts each time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.analysis.indices.footprints import are_disjoint
from payload_ir.analysis.indices.trip_counts import trip_count
from payload_ir.analysis.vector.transfers import can_carry
from payload_ir.dialects import vector
from payload_ir.ir.graph import Use, Value
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.schema.subsets import Slice, SubsetExtraction, SubsetInsertion, SubsetOp
from payload_ir.schema.traits import Wrapper, is_pure
from payload_ir.transforms.building.control import carry_one_more, inits_of
from payload_ir.transforms.building.entry_guards import make_safe_to_leave


class _Access(NamedTuple):
    op: SubsetOp
    box: Slice
    is_in_inner_loop: bool
    """Whether it works on the tensor as an inner loop carries it."""

    @property
    def inserts(self) -> bool:
        return isinstance(self.op, SubsetInsertion)

    def is_invariant_in(self, loop: CountingLoop) -> bool:
        return not any(map(loop.contains, self.op.subset_operands))


def hoist_invariant_subsets(rewriter: Rewriter, loop: CountingLoop) -> None:
    """Moves matching `SubsetExtraction` and `SubsetInsertion` ops out of a loop.

    %r = for iter_args(%t = %init)          %first = extract_slice %init[0]
      %old = extract_slice %t[0]            %whole, %last = for iter_args(%t = %init, %old = %first)
      %new = compute %old             ->      %new = compute %old
      %next = insert_slice %new, %t[0]        yield %t, %new
      yield %next                           %r = insert_slice %last, %whole[0]

    Each part that becomes a carried value is looked at in its turn, so a vector inside a slice moves out too.
    A loop that may not run gets a guard, unless the part surely lies inside the tensor.
    """
    if trip_count(loop).never:
        return
    position = 0
    while position < len(loop.results):
        accesses = _accesses(loop, position) if isinstance(loop.results[position].type, TensorType) else None
        group = accesses and _hoistable_group(loop, accesses)
        if group and make_safe_to_leave(rewriter, [access.op for access in group], loop):
            loop = _hoist(rewriter, loop, position, group)
        else:
            position += 1


def _accesses(loop: CountingLoop, position: int) -> list[_Access] | None:
    """The extractions from a carried tensor and the insertions into it, in order.

    None unless the insertions form one chain to the yield, and nothing else uses the tensor.
    """
    found: list[_Access] = []
    nest = [(loop, position)]
    version: Value = loop.iter_args[position]
    while nest:
        onward: list[Use] = []
        for use in version.uses:
            if access := _as_access(use, SubsetExtraction, is_in_inner_loop=len(nest) > 1):
                found.append(access)
            else:
                onward.append(use)
        if len(onward) != 1:
            return None
        (use,), (innermost, at) = onward, nest[-1]
        if access := _as_access(use, SubsetInsertion, is_in_inner_loop=len(nest) > 1):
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


def _as_access(use: Use, kind: type[SubsetOp], *, is_in_inner_loop: bool) -> _Access | None:
    """The op, if it is free to move and the use is that of its whole."""
    op = use.op
    if not isinstance(op, kind) or use != op.whole_use or len(op.results) != 1 or op.regions or not is_pure(op):
        return None
    return None if (box := op.subset) is None else _Access(op, box.folded(), is_in_inner_loop)


def _hoistable_group(loop: CountingLoop, accesses: Sequence[_Access]) -> list[_Access] | None:
    """All accesses to one part that the loop reads and writes, and that no other access overlaps."""
    for first in accesses:
        if first.inserts or not first.is_invariant_in(loop):
            continue
        group = [access for access in accesses if access.box == first.box]
        insertions = [access for access in group if access.inserts]
        if (
            insertions
            and all(_agree(first, access, insertions[0]) for access in group)
            and insertions[-1].is_invariant_in(loop)
            and all(are_disjoint(first.box, other.box) for other in accesses if other.box != first.box)
        ):
            return group
    return None


def _agree(first: _Access, access: _Access, insertion: _Access) -> bool:
    """Whether one carried value can replace what `access` extracts or inserts, given the first access of each kind."""
    if (
        access.is_in_inner_loop
        or isinstance(access.op.parent, Wrapper)
        or access.op.part.type is not first.op.part.type
    ):
        return False
    read, write = (first.op, access.op) if access.inserts else (access.op, insertion.op)
    if isinstance(read, vector.TransferRead) and isinstance(write, vector.TransferWrite):
        return can_carry(read, write)  # they may share a mask or a permutation
    return read.is_exact and write.is_exact


def _hoist(rewriter: Rewriter, loop: CountingLoop, position: int, group: Sequence[_Access]) -> CountingLoop:
    extraction = next(access for access in group if not access.inserts and access.is_invariant_in(loop))
    insertion = [access for access in group if access.inserts][-1]
    loop = carry_one_more(rewriter, loop, extraction.op.part, insertion.op.part)
    current: Value = loop.iter_args[-1]
    for access in group:
        if access.inserts:
            current = access.op.part
            rewriter.replace_uses(access.op.results[0], access.op.whole)
        else:
            rewriter.replace_uses(access.op.part, current, lambda use: use.op is not loop)
        if access is not extraction and access is not insertion:
            rewriter.erase(access.op)

    rewriter.before(loop).move(extraction.op)
    rewriter.set_operand(*extraction.op.whole_use, inits_of(loop)[position])
    rewriter.after(loop).move(insertion.op)
    rewriter.replace_uses(loop.results[position], insertion.op.results[0])
    assert isinstance(insertion.op, SubsetInsertion)
    rewriter.set_operand(*insertion.op.part_use, loop.results[-1])
    rewriter.set_operand(*insertion.op.whole_use, loop.results[position])
    return loop
