"""Decides which block arguments and region results own their buffer.

They only borrow a buffer that dominates them: its owner stays in scope, and frees it after their last use. A buffer
that goes out of scope on the way to them has no such owner, so they take it over.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable

from payload_ir.analysis.buffers import AliasAnalysis, Origin, is_buffer, viewed
from payload_ir.analysis.buffers.sharing import sharing_pairs
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.analysis.control_flow.junctions import Junction, Sender, Slot
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import reachable_from


class Ownership:
    """Works on *roots*: the values that may be part of a heap allocation of the function, and that are not views."""

    def __init__(self, aliasing: AliasAnalysis) -> None:
        self.aliasing = aliasing
        self.flow = aliasing.flow
        self._dominance = Dominance()
        self._roots: dict[Value, Value] = {}
        for buffer in aliasing.definitions:
            if Origin.HEAP in aliasing.origins(buffer):
                source = viewed(buffer)
                self._roots[buffer] = buffer if source is None else self._roots[source]
        self._receiving = {
            slot: None for slot in self.flow.slots if is_buffer(slot.receivers[0]) and self.root(slot.receivers[0])
        }
        self._meetings: dict[tuple[Junction, Sender], dict[Slot, list[Slot]]] = {}
        self.owning = self._classify()
        """The slots whose receivers are owners, at least on some paths."""

    def root(self, value: Value) -> Value | None:
        return self._roots.get(value)

    def source_roots(self, root: Value) -> list[Value]:
        return list(dict.fromkeys(filter(None, map(self.root, self.aliasing.sources(root)))))

    def allocates(self, root: Value) -> bool:
        return Origin.HEAP in self.aliasing.definitions[root].origin

    def slot_of(self, value: Value) -> Slot | None:
        return self.flow.slot_of.get(value) if is_buffer(value) else None

    def slots_at(self, junction: Junction) -> list[Slot]:
        return [slot for slot in junction.slots if slot in self._receiving]

    def slots_meeting(self, slot: Slot, sender: Sender) -> list[Slot]:
        """The other slots to which a sender may pass the same heap buffer."""
        if (key := (slot.junction, sender)) not in self._meetings:
            slots, meetings = self.slots_at(slot.junction), self._meetings.setdefault(key, {})
            for one, other in sharing_pairs(self.aliasing, [each.passed_by(sender) for each in slots]):
                meetings.setdefault(slots[one], []).append(slots[other])
                meetings.setdefault(slots[other], []).append(slots[one])
        return self._meetings[key].get(slot, [])

    def stays_in_scope(self, value: Value, junction: Junction) -> bool:
        if not isinstance(junction.site, Operation) and value.block is junction.site:
            return False
        return self._dominance.is_available(value, junction.op)

    def incoming(self, slot: Slot) -> list[Value]:
        """The roots that the senders pass."""
        return list(filter(None, map(self.root, self.flow.inputs(slot))))

    def nearest(self, junction: Junction, slots: Iterable[Slot]) -> list[Value]:
        """The last roots that stay in scope on the way to any of these slots."""
        return [root for root, sources in self._ways_into(junction, slots).items() if sources is None]

    def _ways_into(self, junction: Junction, slots: Iterable[Slot]) -> dict[Value, list[Value] | None]:
        """Back from some slots: each root that goes out of scope with its sources, and each that stays with None."""
        ways: dict[Value, list[Value] | None] = {}

        def step_back(root: Value) -> list[Value]:
            sources = ways[root] = None if self.stays_in_scope(root, junction) else self.source_roots(root)
            return sources or []

        reachable_from((root for slot in slots for root in self.incoming(slot)), step_back)
        return ways

    def _classify(self) -> dict[Slot, None]:
        """A slot owns if an allocation, or a receiver that owns, goes out of scope on the way to it."""
        feeds: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
        for junction in dict.fromkeys(slot.junction for slot in self._receiving):
            slots = self.slots_at(junction)
            for slot in slots:
                for root in self.incoming(slot):
                    feeds[root, junction].append(slot)
            for root, sources in self._ways_into(junction, slots).items():
                if sources is not None:
                    behind = [(source, junction) for source in sources]
                    for feeder in filter(None, (*behind, self.slot_of(root), self.allocates(root) and Origin.HEAP)):
                        feeds[feeder].append((root, junction))
        owning = reachable_from(feeds[Origin.HEAP], feeds.__getitem__)
        return {slot: None for slot in self._receiving if slot in owning}
