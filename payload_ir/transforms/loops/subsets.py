"""Loop-invariant subset hoisting: a loop carries the part of a tensor that it extracts and inserts each time."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.indices.footprints import are_disjoint
from payload_ir.analysis.indices.trip_counts import trip_count
from payload_ir.analysis.vector.transfers import can_carry
from payload_ir.dialects import vector
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.schema.subsets import SubsetInsertion
from payload_ir.schema.traits import Wrapper
from payload_ir.transforms.building.control import carry_one_more, inits_of
from payload_ir.transforms.building.entry_guards import make_safe_to_leave
from payload_ir.transforms.loops.carried_tensors import SubsetAccess, follow_tensor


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
        tensor = follow_tensor(loop, position)
        group = tensor and _hoistable_group(loop, tensor.accesses)
        if group and make_safe_to_leave(rewriter, [access.op for access in group], loop):
            loop = _hoist(rewriter, loop, position, group)
        else:
            position += 1


@define_pass("loop-invariant-subset-hoisting")
def hoist_all_invariant_subsets(rewriter: Rewriter, root: Operation) -> None:
    """Makes each loop carry the parts of tensors that all its iterations extract and insert."""
    for op in root.walk_post_order():
        if isinstance(op, CountingLoop):
            hoist_invariant_subsets(rewriter, op)


def _hoistable_group(loop: CountingLoop, accesses: Sequence[SubsetAccess]) -> list[SubsetAccess] | None:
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


def _agree(first: SubsetAccess, access: SubsetAccess, insertion: SubsetAccess) -> bool:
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


def _hoist(rewriter: Rewriter, loop: CountingLoop, position: int, group: Sequence[SubsetAccess]) -> CountingLoop:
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
