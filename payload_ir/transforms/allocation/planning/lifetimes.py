"""When each temporary is alive, and which ones may not share bytes.

Time counts allocations, in the order of the program. As with registers, two buffers conflict only if one is alive
where the other is allocated. So those that two branches pass to one join share their bytes.

A set of times is the bits of an int, which keeps the work small even where thousands of buffers are alive at once.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from payload_ir.analysis.buffers import AliasAnalysis, is_buffer, without_views
from payload_ir.analysis.buffers.dma import used_by_waits
from payload_ir.analysis.control_flow.op_order import repeats_regions
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.ir.reachability import explore

Times = int


def between(start: int, stop: int) -> Times:
    return ((1 << stop - start) - 1) << start if start < stop else 0


def runs(times: Times) -> Iterator[range]:
    first = max((times & -times).bit_length() - 1, 0)
    digits = f"{times >> first:b}"[::-1]
    return (range(first + run.start(), first + run.end()) for run in re.finditer("1+", digits))


def members(times: Times) -> Iterator[int]:
    return (time for run in runs(times) for time in run)


class LiveRanges:
    """A buffer is alive while a value that may be part of it is still to be used. Its deallocation should be gone."""

    def __init__(self, aliasing: AliasAnalysis, allocations: Sequence[Operation]) -> None:
        self._aliasing, self._flow = aliasing, aliasing.flow
        self._allocations = set(allocations)
        self._during: dict[Operation, range] = {}
        """The times of the op and of all inside it. If there are none, it still says which are earlier."""
        self._number(self._flow.scope, 0)
        self._needed = self._times_needed()
        """When each value itself is still to be used."""
        self._held = self._spread_to_sources(self._needed)
        """When the value, or any that it flows into, is."""

    def time_of(self, allocation: Operation) -> int:
        return self._during[allocation].start

    def alive(self, allocation: Operation) -> Times:
        return self._held[allocation.results[0]] | 1 << self.time_of(allocation)

    def earlier_instances(self, allocation: Operation) -> list[Value]:
        """The values that may still hold what the op allocated before, when it runs again in a loop."""
        buffer: Value = allocation.results[0]
        now = 1 << self.time_of(allocation)

        def still_needed(value: Value) -> list[Value]:
            return [each for each in self._aliasing.derived(value) if self._held[each] & now]

        return [value for value in explore([buffer], still_needed) if self._needed.get(value, 0) & now]

    def holders(self, allocations: Sequence[Operation], most: int) -> dict[Operation, list[Value]] | None:
        """For each allocation, the values that may hold a buffer of any of them when it runs. None if too many."""
        at = {self.time_of(op): op for op in allocations}
        times = sum(1 << time for time in at)
        held: dict[Operation, list[Value]] = {op: [] for op in allocations}
        for value in self._aliasing.downstream(*(op.results[0] for op in allocations)):
            for time in members(self._needed.get(value, 0) & times):
                held[at[time]].append(value)
                if len(held[at[time]]) > most:
                    return None
        return held

    def _number(self, op: Operation, start: int) -> int:
        stop = start + (op in self._allocations)
        blocks = (block for region in op.regions for block in region.blocks if block in self._flow.blocks)
        for block in sorted(blocks, key=self._flow.blocks.__getitem__):
            for inner in block.ops:
                stop = self._number(inner, stop)
        self._during[op] = range(start, stop)
        return stop

    def _times_needed(self) -> dict[Value, Times]:
        users: dict[Value, list[Operation]] = defaultdict(list)
        for value in self._aliasing.definitions:
            for holder in self._holders_of(value):
                users[holder] += (user for user in value.users if user in self._during)
        for wait, buffers in used_by_waits(self._aliasing).items():
            for buffer in buffers if wait in self._during else ():
                users[buffer].append(wait)
        return {value: self._until_used(value, ops) for value, ops in users.items()}

    def _holders_of(self, value: Value) -> list[Value]:
        """A use of a view, an address or a tensor counts as one of the buffer that it is taken from."""
        behind = explore([value], lambda each: () if is_buffer(each) else self._aliasing.sources(each))
        return [without_views(each) for each in behind if is_buffer(each)]

    def _until_used(self, value: Value, users: list[Operation]) -> Times:
        """Walks back from each use to the definition, out of regions and along edges."""
        home, times = value.block, 0
        pending = [(user, self._last_read(user)) for user in users]
        entered: set[Block] = set()
        while pending:
            op, stop = pending.pop()
            block = op.block
            assert block is not None and block.first is not None and block.parent is not None
            is_result = block is home and value.producer is not None
            start = (
                self._during[value.producer].stop if is_result and value.producer else self._during[block.first].start
            )
            times |= between(start, stop)
            if block is home or block in entered:
                continue
            entered.add(block)
            ends = (each.terminator for each in block.predecessors if each in self._flow.blocks)
            pending += ((end, self._during[end].stop) for end in ends)
            if block.is_entry and (parent := block.parent) is not self._flow.scope:
                pending.append((parent, self._last_entry(parent)))
        return times

    def _last_read(self, op: Operation) -> int:
        """An op that passes its operands to its regions is done with them when it starts."""
        during = self._during[op]
        return during.start if op in self._flow.junctions else during.stop

    def _last_entry(self, op: Operation) -> int:
        during = self._during[op]
        return during.stop if repeats_regions(op) else during.start

    def _spread_to_sources(self, times: dict[Value, Times]) -> dict[Value, Times]:
        spread = defaultdict(int, times)
        pending = dict.fromkeys(self._aliasing.definitions)  # the last one comes out first, so few come out twice
        while pending:
            value, _ = pending.popitem()
            for source in self._aliasing.sources(value):
                if (more := spread[source] | spread[value]) != spread[source]:
                    spread[source] = more
                    pending[source] = None
        return spread


def conflicts_among(alive: dict[int, Times]) -> dict[int, Times]:
    """For buffers that go by the times of their allocations: the others with which each can't share bytes."""
    everyone = sum(1 << buffer for buffer in alive)
    edges = sorted((edge, buffer) for buffer in alive for run in runs(alive[buffer]) for edge in (run.start, run.stop))
    conflicts, now, passed = {}, 0, 0
    for buffer in sorted(alive):
        while passed < len(edges) and edges[passed][0] <= buffer:
            now ^= 1 << edges[passed][1]
            passed += 1
        conflicts[buffer] = (now | alive[buffer]) & everyone & ~(1 << buffer)
    return conflicts


def peak_among(alive: dict[int, Times], conflicts: dict[int, Times], sizes: dict[int, int]) -> list[int]:
    """Buffers that all conflict with each other, and have the most bytes. No arena can be smaller than their sum.

    Where a join holds one of several buffers, only the largest counts.
    """
    spans = [(buffer, run) for buffer in alive for run in runs(alive[buffer])]
    edges = sorted([(run.start, True, it) for it, run in spans] + [(run.stop, False, it) for it, run in spans])
    counted = total = peak = most = 0
    for _, starts, buffer in edges:
        if starts:
            rivals = counted & ~conflicts[buffer]
            if (gain := sizes[buffer] - sum(sizes[rival] for rival in members(rivals))) > 0:
                counted, total = counted ^ rivals | 1 << buffer, total + gain
        elif counted >> buffer & 1:
            counted, total = counted ^ 1 << buffer, total - sizes[buffer]
        if total > most:
            peak, most = counted, total
    return list(members(peak))
