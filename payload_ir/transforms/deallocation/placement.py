"""Decides where each buffer is freed, and under what condition, without changing anything.

The plan keeps one rule at every point: each heap buffer has exactly one owner whose flag is true, and any value
that leads into the buffer is that owner or borrows from it, perhaps through others. An owner is released once it
and its borrowers are dead, or at a junction after which it is out of scope. It then hands its buffer to the first
slot that receives it, or else frees it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from payload_ir.analysis.buffers import FunctionSummaries, Origin, accessed, buffers_among, is_buffer
from payload_ir.analysis.buffers.frees import always_frees_argument
from payload_ir.analysis.buffers.lifetimes import implied_uses
from payload_ir.analysis.control_flow.dominance import reverse_post_order
from payload_ir.analysis.control_flow.junctions import Junction, Sender, Slot
from payload_ir.analysis.control_flow.liveness import Liveness
from payload_ir.analysis.control_flow.op_order import runs_one_region_once
from payload_ir.dialects import memref
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Block, Operation, Region, UnregisteredOp, Value
from payload_ir.ir.reachability import ends_from_each, reachable_from
from payload_ir.schema import ALLOCATE, Branch, Op, RegionBranch, ReturnLike, Terminator
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.transforms.deallocation.conditions import Comparison, Condition, Flag, all_of, any_of
from payload_ir.transforms.deallocation.holdings import Holdings
from payload_ir.transforms.deallocation.ownership import Ownership


class Free(NamedTuple):
    before: Operation
    buffer: Value
    condition: Condition


@dataclass
class DeallocationPlan:
    frees: list[Free] = field(default_factory=list)
    flags: dict[tuple[Slot, Sender], Condition] = field(default_factory=dict)
    """Whether a sender hands ownership to a slot."""
    copied_reallocs: list[memref.Realloc] = field(default_factory=list)
    """The reallocs that become an allocation and a copy, as something else frees their source."""


def plan_deallocation(ownership: Ownership, summaries: FunctionSummaries) -> DeallocationPlan:
    planner = _Planner(ownership, summaries)
    _RegionWalk(planner, ownership.flow.scope.regions[0], []).run()
    return planner.plan


class _Planner:
    """What holds for the whole function: who owns, who borrows, and what becomes of released owners."""

    def __init__(self, ownership: Ownership, summaries: FunctionSummaries) -> None:
        self.ownership = ownership
        self.aliasing = ownership.aliasing
        self.summaries = summaries
        self.plan = DeallocationPlan()
        self.lenders: dict[Value, list[Value]] = {}
        self.owns: dict[Value, Condition] = {}
        self.senders: dict[Operation, list[tuple[Junction, Sender]]] = {}
        needed: dict[Block, list[Value]] = {}
        for site, junctions in ownership.flow.junctions.items():
            if isinstance(site, Block):
                needed[site] = self.borrowed_at(site)
            for junction in junctions:
                for sender in junction.senders:
                    self.senders.setdefault(sender.op, []).append((junction, sender))
        self.liveness = Liveness(ownership.root, needed, implied_uses(self.aliasing))

    def junctions_at(self, site: Block | Operation) -> list[tuple[Junction, list[Slot]]]:
        """Each with its slots that receive roots."""
        return [(each, self.ownership.slots_at(each)) for each in self.ownership.flow.junctions.get(site, ())]

    def borrowed_at(self, site: Block | Operation) -> list[Value]:
        """The roots that must arrive on every path, so that some receivers need no flag."""
        return [
            root
            for junction, slots in self.junctions_at(site)
            for root in self.ownership.nearest(junction, (slot for slot in slots if slot not in self.ownership.owning))
        ]

    # Definitions

    def define(self, root: Value) -> None:
        """For a root that is not a receiver."""
        self.lenders[root] = self.ownership.source_roots(root)
        self.owns[root] = self.ownership.allocates(root)
        if isinstance(call := root.producer, CallLike) and self.owns[root]:
            returned = self.summaries.of_call(call).results[root.position]
            if returned.untraceable:
                raise Refusal(
                    "the callee may return a new buffer or one that is kept elsewhere, and nothing shows which",
                    call.location,
                )
            others: list[Value | str] = [*self.aliasing.sources(root), *sorted(returned.globals)]
            self.owns[root] = all_of(Comparison(root, other, same=False) for other in others)

    def define_receivers(self, slot: Slot, lenders: list[Value]) -> None:
        is_owning = slot in self.ownership.owning
        rivals = self._rivals(slot) if is_owning else []
        is_twin = any(all(map(self.aliasing.must_alias, *map(self.ownership.flow.inputs, (r, slot)))) for r in rivals)
        for index, receiver in enumerate(slot.receivers):
            self.lenders[receiver] = [*lenders, *(rival.receivers[index] for rival in rivals)]
            if not is_owning or is_twin:
                self.owns[receiver] = False
            elif self.aliasing.origins(receiver) is Origin.HEAP and not self.lenders[receiver]:
                self.owns[receiver] = True  # someone must, and no one else can
            else:
                self.owns[receiver] = Flag(receiver)

    def _rivals(self, slot: Slot) -> list[Slot]:
        """The earlier owning slots that may receive the same buffer."""
        senders = self.ownership.flow.live_senders(slot.junction)
        met = {other for sender in senders for other in self.ownership.slots_meeting(slot, sender)}
        earlier = (other for other in met if other.position < slot.position and other in self.ownership.owning)
        return sorted(earlier, key=lambda other: other.position)

    # Releases

    def free(self, released: Sequence[Value], before: Operation, kept: Sequence[Value] = ()) -> list[Condition]:
        """Frees what the released roots own, unless it is among `kept`. Says for each of those if it takes one over."""
        owners = [root for root in released if self.owns[root] is not False]
        if not owners:
            return [False] * len(kept)
        is_released, claimants = set(released), defaultdict[Value, list[int]](list)
        for position, value in enumerate(kept):
            for root in self.released_behind(value, is_released):
                claimants[root].append(position)
        taken: list[list[Condition]] = [[] for _ in kept]
        for owner in sorted(owners, key=self.ownership.flow.rank.__getitem__, reverse=True):
            still_owns = self.owns[owner]
            for position in claimants[owner]:
                taken[position].append(all_of([still_owns, self._compare(owner, kept[position], same=True)]))
                still_owns = all_of([still_owns, self._compare(owner, kept[position], same=False)])
            if still_owns is not False:
                self.plan.frees.append(Free(before, owner, still_owns))
        return [any_of(conditions) for conditions in taken]

    def hand_over(self, released: Sequence[Value], op: Operation) -> None:
        """Releases roots just before an op that may send them to a junction."""
        takers = self.takers(op)
        flags = self.free(released, op, [slot.passed_by(sender) for slot, sender in takers])
        self.plan.flags.update(zip(takers, flags, strict=True))

    def takers(self, op: Operation) -> list[tuple[Slot, Sender]]:
        sent = ((slot, sender) for junction, sender in self.senders.get(op, ()) for slot in junction.slots)
        return [(slot, sender) for slot, sender in sent if slot in self.ownership.owning]

    def released_behind(self, value: Value, released: Container[Value]) -> dict[Value, None]:
        """The released roots that may own the buffer of a value."""
        is_released = released.__contains__
        start = filter(is_released, filter(None, [self.ownership.root(value)]))
        return reachable_from(start, lambda root: filter(is_released, self.lenders[root]))

    def _compare(self, owner: Value, value: Value, *, same: bool) -> Condition:
        if self.aliasing.must_alias(owner, value):
            return same
        return Comparison(owner, value, same) if self.aliasing.may_share_heap(owner, value) else not same

    def account_for_frees(self, op: Operation, released: list[Value]) -> None:
        """Takes out of `released` the owners whose buffers the op frees itself."""
        for buffer, surely in self.summaries.frees(op):
            if self.ownership.root(buffer) is None:
                may_be_argument = Origin.ARGUMENT in self.aliasing.origins(buffer)
                if isinstance(op, memref.Realloc) and may_be_argument:
                    self.plan.copied_reallocs += [op] * (not always_frees_argument(op, buffer, self.aliasing))
                continue
            sole_owners = (r for r in released if self.owns[r] is True and self.aliasing.must_alias(r, buffer))
            if surely and (owner := next(sole_owners, None)):
                released.remove(owner)
            elif isinstance(op, memref.Realloc):
                self.plan.copied_reallocs.append(op)
            else:
                raise Refusal(
                    f"'{op.name}' frees a buffer on some paths only, or one that is not its alone to free", op.location
                ).note("the buffer is defined here", buffer.location)


class _RegionWalk:
    """Goes through one region, which releases the roots that it defines and those that it inherits."""

    def __init__(self, planner: _Planner, region: Region, inherited: list[Value]) -> None:
        self._planner = planner
        self._ownership = planner.ownership
        self._liveness = planner.liveness
        self._region = region
        self._inherited = set(inherited)
        held = Holdings(planner.lenders, inherited, self._liveness.live_in(region.entry) if inherited else ())
        self._arriving = {region.entry: (held, held.sweep())}
        """What is held at the start of a block, and what is released there."""

    def run(self) -> None:
        for block in reverse_post_order(self._region):
            if block.first is not None:
                self._visit_block(block, block.first)

    def _visit_block(self, block: Block, first: Operation) -> None:
        planner, ends = self._planner, self._liveness.last_uses(block)
        held, released = self._arriving.pop(block)
        planner.free(released, first)
        self._define_receivers(block, held)
        self._add(block.arguments, held)
        has_idle_argument = not block.is_entry and any(value.block is block for value in ends[None])
        planner.free(held.drop(ends[None]), _second_if_plain(first) if has_idle_argument else first)
        for op in block.ops[:-1]:
            assert op.next is not None
            released = self._visit_regions(op, held, ends[op]) if op.regions else self._visit_op(op, held, ends[op])
            planner.free(released, op.next)
        self._leave(block, held)

    def _visit_op(self, op: Operation, held: Holdings, ending: list[Value]) -> list[Value]:
        self._add(op.results, held)
        released = held.drop(ending)
        if any(map(is_buffer, op.operands)):
            self._planner.account_for_frees(op, released)
        return released

    def _visit_regions(self, op: Operation, held: Holdings, ending: list[Value]) -> list[Value]:
        planner = self._planner
        handed = {sender.positions[slot.position] for slot, sender in planner.takers(op)}
        operands = (operand for position, operand in enumerate(op.operands) if position not in handed)
        pins = [*planner.borrowed_at(op), *filter(None, map(self._ownership.root, operands))]
        can_inherit = self._can_pass_roots_in(op)
        pins += [] if can_inherit else self._liveness.captured(op)
        held.pin(pins)
        released = held.drop(value for value in ending if value.producer is not op)
        inherited: list[Value] = []
        if not can_inherit:
            planner.hand_over(released, op)
            released = []
        elif self._is_any_passed_or_freed(op, released):
            inherited, released = released, []
        self._define_receivers(op, held)
        self._walk_regions(op, inherited)
        self._add(op.results, held)
        return released + held.drop([*pins, *(value for value in ending if value.producer is op)])

    def _is_any_passed_or_freed(self, op: Operation, roots: list[Value]) -> bool:
        """Whether the op yields one of the roots, or calls something that frees it. Then each region frees its own."""
        planner = self._planner
        passed = (root for each in planner.junctions_at(op) for root in self._ownership.nearest(*each))
        calls = (user for root in roots for user in root.users if isinstance(user, CallLike) and op.contains(user))
        return bool(roots) and (not set(roots).isdisjoint(passed) or any(map(planner.summaries.frees, calls)))

    def _can_pass_roots_in(self, op: Operation) -> bool:
        """Whether exactly one region runs, once, so that it can free what dies in the op."""
        if not isinstance(op, RegionBranch) or not runs_one_region_once(op) or op in self._planner.senders:
            return False
        has_flows_for_results = all(map(self._ownership.slot_of, filter(self._ownership.root, op.results)))
        return has_flows_for_results and all(flow.target for flow in op.flows() if flow.source is op)

    def _walk_regions(self, op: Operation, inherited: list[Value]) -> None:
        for region in () if isinstance(op, FunctionLike) else op.regions:
            if region.blocks:
                _RegionWalk(self._planner, region, inherited).run()

    def _define_receivers(self, site: Block | Operation, held: Holdings) -> None:
        """Makes each receiver borrow from the nearest roots that are still held. Released ones own nothing now."""

        def is_gone(root: Value) -> bool:
            is_ours = root in self._inherited or (root.block is not None and root.block.region is self._region)
            return is_ours and root not in held

        def step_back(junction: Junction, root: Value) -> list[Value] | None:
            if not self._ownership.stays_in_scope(root, junction):
                return self._ownership.source_roots(root)
            return self._planner.lenders[root] if is_gone(root) else None

        for junction, slots in self._planner.junctions_at(site):
            found = ends_from_each(map(self._ownership.incoming, slots), partial(step_back, junction))
            for slot, lenders in zip(slots, found, strict=True):
                self._planner.define_receivers(slot, lenders)

    def _add(self, values: Iterable[Value], held: Holdings) -> None:
        for value in values:
            if self._ownership.root(value) is not value:
                continue
            if self._ownership.slot_of(value) is None:
                if value.producer is None and value.block is not self._region.entry:
                    raise Refusal("an unknown terminator leads to this block argument", value.location)
                self._planner.define(value)
            held.add(value)

    def _leave(self, block: Block, held: Holdings) -> None:
        planner, terminator = self._planner, block.terminator
        self._walk_regions(terminator, [])
        if len(terminator.successors) > 1:  # no other edge leads to any of them, so each sorts out what it needs
            for successor in terminator.successors:
                kept = held.copy()
                self._arriving[successor] = kept, kept.drop(self._liveness.dying_on_edge(block, successor))
            return
        if terminator.successors:
            released = held.drop(self._liveness.dying_on_edge(block, terminator.successors[0]))
            self._arriving.setdefault(terminator.successors[0], (held, []))
        else:
            released = list(held)
        if isinstance(terminator, ReturnLike) and terminator.parent is self._ownership.flow.scope:
            planner.free(released, terminator, buffers_among(terminator.operands))
            return
        if terminator not in planner.senders and not isinstance(terminator, Branch):
            self._check_nothing_leaves(terminator, set(released))
        planner.hand_over(released, terminator)

    def _check_nothing_leaves(self, terminator: Operation, released: set[Value]) -> None:
        planner = self._planner
        if not isinstance(terminator, Terminator | UnregisteredOp) and accessed(terminator, ALLOCATE):
            raise Refusal("the buffer is allocated by the last op of a block with no terminator", terminator.location)
        for value in buffers_among(self._liveness.uses(terminator)):
            for owner in planner.released_behind(value, released):
                if planner.owns[owner] is not False:
                    raise Refusal(
                        f"a buffer leaves its block through '{terminator.name}', which can't pass ownership on",
                        terminator.location,
                    ).note("the buffer is defined here", owner.location)


def _second_if_plain(first: Operation) -> Operation:
    """mlir-opt 19 frees an unused block argument after the block's first op. We follow where that costs no memory."""
    is_plain = isinstance(first, Op) and first.effects() is not None and not first.regions and not first.results
    return first.next if is_plain and first.next else first
