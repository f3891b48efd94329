"""Slots, for where only run time shows which of a few buffers is still alive.

A buffer that a loop carries needs room beside its own earlier instance. And in a chain of joins, each of which may
replace a buffer, any earlier one may be alive, but only one of them. Such allocations take whichever slot is free.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from payload_ir.analysis.buffers import AliasAnalysis
from payload_ir.ir.graph import Operation, Value
from payload_ir.transforms.allocation.planning.lifetimes import LiveRanges, conflicts_among, peak_among
from payload_ir.transforms.allocation.planning.placement import aligned
from payload_ir.transforms.allocation.planning.temporaries import Temporary

_MOST_SHARED_SLOTS = 4
"""The code that chooses a slot grows with the square of their number."""


class Pool(NamedTuple):
    """Allocations that share slots. Most pools are one allocation with one slot."""

    members: list[Temporary]
    held: dict[Operation, list[Value]]
    """For each allocation, the values that may be in a slot when it runs."""

    @property
    def slots(self) -> int:
        return 1 + max(map(len, self.held.values()))

    @property
    def alignment(self) -> int:
        return max(member.room.alignment for member in self.members)

    @property
    def size(self) -> int:
        largest, slots = max(member.room.size for member in self.members), self.slots
        return largest if slots == 1 else slots * aligned(largest, self.alignment)


def own_pool(temporary: Temporary, ranges: LiveRanges) -> Pool:
    return Pool([temporary], {temporary.op: ranges.earlier_instances(temporary.op)})


def merged(pools: list[Pool], aliasing: AliasAnalysis, ranges: LiveRanges) -> list[Pool]:
    """Unites those of buffers that meet in joins, where that takes fewer bytes than they do apart."""
    families: dict[Value, list[Pool]] = defaultdict(list)
    for pool in pools:
        families[aliasing.family(pool.members[0].op.results[0])].append(pool)
    return [pool for family in families.values() for pool in _united(family, ranges)]


def _united(family: list[Pool], ranges: LiveRanges) -> list[Pool]:
    members = [pool.members[0] for pool in family]
    held = ranges.holders([each.op for each in members], _MOST_SHARED_SLOTS - 1) if len(family) > 1 else None
    if held is None:
        return family
    alive = {ranges.time_of(each.op): ranges.alive(each.op) for each in members}
    sizes = {time: pool.size for time, pool in zip(alive, family, strict=True)}
    apart = sum(sizes[time] for time in peak_among(alive, conflicts_among(alive), sizes))
    return [united] if (united := Pool(members, held)).size < apart else family
