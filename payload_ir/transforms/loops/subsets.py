"""Loop-invariant subset hoisting: a loop carries the part of a tensor that it extracts and inserts each time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from payload_ir.analysis.indices.footprints import are_disjoint, slices_near
from payload_ir.analysis.indices.trip_counts import surely_runs, trip_count
from payload_ir.analysis.speculation import cannot_fault
from payload_ir.analysis.vector.transfers import can_carry
from payload_ir.dialects import vector
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.schema.subsets import Slice, SubsetInsertion, SubsetOp
from payload_ir.schema.traits import Wrapper
from payload_ir.transforms.building.control import carry_more, inits_of
from payload_ir.transforms.building.entry_guards import make_safe_to_leave
from payload_ir.transforms.loops.carried_tensors import SubsetAccess, follow_tensor


class _Group(NamedTuple):
    """All accesses to one part of the tensor that is carried at `position`, and the two that leave the loop."""

    position: int
    accesses: Sequence[SubsetAccess]
    extraction: SubsetOp
    insertion: SubsetOp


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
    seen = 0
    while seen < len(loop.results):
        groups = [group for position in range(seen, len(loop.results)) for group in _hoistable_groups(loop, position)]
        seen = len(loop.results)
        ready: list[_Group] = []
        for group in groups:
            ops = [access.op for access in group.accesses]
            if not (surely_runs(loop) or all(map(cannot_fault, ops))):
                loop, ready = _hoist(rewriter, loop, ready), []
                if not make_safe_to_leave(rewriter, ops, loop):
                    continue
            ready.append(group)
        loop = _hoist(rewriter, loop, ready)


@define_pass("loop-invariant-subset-hoisting")
def hoist_all_invariant_subsets(rewriter: Rewriter, root: Operation) -> None:
    """Makes each loop carry the parts of tensors that all its iterations extract and insert."""
    for op in root.walk_post_order():
        if isinstance(op, CountingLoop):
            hoist_invariant_subsets(rewriter, op)


def _hoistable_groups(loop: CountingLoop, position: int) -> Iterator[_Group]:
    """One for each part that the loop reads and writes, and that no other access overlaps."""
    if (tensor := follow_tensor(loop, position)) is None:
        return
    by_box = defaultdict[Slice, list[SubsetAccess]](list)
    for access in tensor.accesses:
        by_box[access.box].append(access)
    near = slices_near(list(by_box))
    for first in tensor.accesses:
        if first.inserts or first.box not in by_box or not first.is_invariant_in(loop):
            continue
        group = by_box[first.box]
        insertions = [access for access in group if access.inserts]
        if (
            insertions
            and all(_agree(first, access, insertions[0]) for access in group)
            and insertions[-1].is_invariant_in(loop)
            and all(are_disjoint(first.box, other) for other in near(first.box) if other != first.box)
        ):
            extraction = next(access for access in group if not access.inserts and access.is_invariant_in(loop))
            yield _Group(position, by_box.pop(first.box), extraction.op, insertions[-1].op)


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


def _hoist(rewriter: Rewriter, loop: CountingLoop, groups: Sequence[_Group]) -> CountingLoop:
    """All at once, since each new carried value would otherwise take a new loop."""
    if not groups:
        return loop
    inits, known = inits_of(loop), len(loop.results)
    loop = carry_more(
        rewriter, loop, [each.extraction.part for each in groups], [each.insertion.part for each in groups]
    )
    for group, carried, last in zip(groups, loop.iter_args[known:], loop.results[known:], strict=True):
        position, _, extraction, insertion = group
        _use_carried(rewriter, loop, group, carried)
        rewriter.before(loop).move(extraction)
        rewriter.set_operand(*extraction.whole_use, inits[position])
        rewriter.after(loop).move(insertion)
        rewriter.replace_uses(loop.results[position], insertion.results[0])
        assert isinstance(insertion, SubsetInsertion)
        rewriter.set_operand(*insertion.part_use, last)
        rewriter.set_operand(*insertion.whole_use, loop.results[position])
    return loop


def _use_carried(rewriter: Rewriter, loop: CountingLoop, group: _Group, current: Value) -> None:
    """Each extraction gives way to the part that was inserted last."""
    for access in group.accesses:
        if access.inserts:
            current = access.op.part
            rewriter.replace_uses(access.op.results[0], access.op.whole)
        else:
            rewriter.replace_uses(access.op.part, current, lambda use: use.op is not loop)
        if access.op not in (group.extraction, group.insertion):
            rewriter.erase(access.op)
