"""From the temporaries of one scope and memory space to the plan of their arena."""

from __future__ import annotations

from functools import reduce
from operator import or_

from payload_ir.analysis.buffers import AliasAnalysis
from payload_ir.ir.types import MemRefType
from payload_ir.transforms.allocation.planning.lifetimes import LiveRanges, Times, conflicts_among, peak_among, runs
from payload_ir.transforms.allocation.planning.placement import Request, extent, place
from payload_ir.transforms.allocation.planning.plan import ArenaKind, ArenaPlan, PlannedBuffer
from payload_ir.transforms.allocation.planning.pools import Pool, merged, own_pool
from payload_ir.transforms.allocation.planning.temporaries import Temporary


def lay_out(group: list[Temporary], kind: ArenaKind, aliasing: AliasAnalysis, ranges: LiveRanges) -> ArenaPlan:
    """Allocations share slots only if that shrinks the arena, since choosing one takes code."""
    pools = [own_pool(each, ranges) for each in group]
    fewer = merged(pools, aliasing, ranges)
    choices = [pools, fewer] if len(fewer) < len(pools) else [pools]
    return min((_arrange(each, kind, ranges) for each in choices), key=lambda plan: plan.size)


def _arrange(pools: list[Pool], kind: ArenaKind, ranges: LiveRanges) -> ArenaPlan:
    by_time = {ranges.time_of(pool.members[0].op): pool for pool in pools}
    lives = {time: reduce(or_, map(ranges.alive, pool.held)) for time, pool in by_time.items()}
    shared = {time: [*map(ranges.time_of, pool.held)] for time, pool in by_time.items() if len(pool.members) > 1}
    alive = _with_whole_pools(lives, shared)
    sizes, conflicts = {time: pool.size for time, pool in by_time.items()}, conflicts_among(alive)
    peak = peak_among(alive, conflicts, sizes)
    requests = [Request(time, sizes[time], by_time[time].alignment, alive[time], conflicts[time]) for time in alive]
    offsets = place(requests, sum(sizes[time] for time in peak))
    buffers = {time: _planned(pool, offsets[time], lives[time]) for time, pool in by_time.items()}
    first = pools[0].members[0]
    return ArenaPlan(
        scope=first.scope,
        kind=kind,
        memory_space=first.op.results[0].type_as(MemRefType).memory_space,
        size=extent(requests, offsets),
        alignment=max(request.alignment for request in requests),
        buffers=list(buffers.values()),
        peak=[buffers[time] for time in peak],
        bytes_apart=sum(member.room.size for pool in pools for member in pool.members),
    )


def _with_whole_pools(alive: dict[int, Times], shared: dict[int, list[int]]) -> dict[int, Times]:
    """A pool goes by the time of its first allocation. What is alive at any of the others counts as alive then."""
    first_of = {time: first for first, times in shared.items() for time in times}
    masks = {first: sum(1 << time for time in times) for first, times in shared.items()}
    pooled = reduce(or_, masks.values(), 0)

    def widened(times: Times) -> Times:
        left = times & pooled
        while left:
            first = first_of[left.bit_length() - 1]
            times, left = times | 1 << first, left & ~masks[first]
        return times

    return {time: widened(times) for time, times in alive.items()}


def _planned(pool: Pool, offset: int, alive: Times) -> PlannedBuffer:
    largest = max(pool.members, key=lambda member: member.room.size).op
    return PlannedBuffer(largest, largest.results[0].type, offset, pool.size, pool.slots, pool.held, [*runs(alive)])
