"""Decides which block arguments and region results own their buffer.

They only borrow a buffer that dominates them: its owner stays in scope, and frees it after their last use. A buffer
that goes out of scope on the way to them has no such owner, so they take it over.
"""

from __future__ import annotations

from payload_ir.analysis.buffers import AliasAnalysis, Origin, is_buffer, viewed
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.analysis.control_flow.junctions import Junction, Slot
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
        self.nearest: dict[Slot, list[Value]] = {}
        """For each slot that receives roots, the last ones on the way there that stay in scope."""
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
        return [slot for slot in junction.slots if slot in self.nearest]

    def stays_in_scope(self, value: Value, junction: Junction) -> bool:
        if not isinstance(junction.site, Operation) and value.block is junction.site:
            return False
        return self._dominance.is_available(value, junction.op)

    def _classify(self) -> dict[Slot, None]:
        fed_by_allocations = []
        feeds: dict[Slot, list[Slot]] = {}
        for slot in self.flow.slots:
            if not is_buffer(receiver := slot.receivers[0]) or self.root(receiver) is None:
                continue
            leaving, self.nearest[slot] = self._trace(slot)
            if any(map(self.allocates, leaving)):
                fed_by_allocations.append(slot)
            for earlier in filter(None, map(self.slot_of, leaving)):
                feeds.setdefault(earlier, []).append(slot)
        owning = reachable_from(fed_by_allocations, lambda slot: feeds.get(slot, ()))
        return {slot: None for slot in self.nearest if slot in owning}

    def _trace(self, slot: Slot) -> tuple[list[Value], list[Value]]:
        """The roots on the way to a slot that go out of scope there, and the last ones that don't."""
        leaving: list[Value] = []
        staying: list[Value] = []

        def step_back(root: Value) -> list[Value]:
            stays = self.stays_in_scope(root, slot.junction)
            (staying if stays else leaving).append(root)
            return [] if stays else self.source_roots(root)

        reachable_from(filter(None, map(self.root, self.flow.inputs(slot))), step_back)
        return leaving, staying
