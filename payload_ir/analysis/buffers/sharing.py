"""Which of many buffers may be parts of one heap allocation, without trying every pair."""

from __future__ import annotations

from bisect import insort
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations, product

from payload_ir.analysis.buffers.accesses import is_buffer
from payload_ir.analysis.buffers.aliasing import AliasAnalysis, Origin
from payload_ir.ir.graph import Value

_FEW = 4
"""Up to this many buffers are compared pair by pair."""
_MOST_JUNCTIONS = 400
"""Beyond this many steps back through junctions, buffers are not shown to be apart."""


def sharing_pairs(aliasing: AliasAnalysis, buffers: Sequence[Value]) -> Iterator[tuple[int, int]]:
    """The positions, the lower one first, of each two buffers for which `may_share_heap` holds."""
    families: dict[Value, dict[Value, list[int]]] = {}
    for position, buffer in enumerate(buffers):
        if is_buffer(buffer) and Origin.HEAP in aliasing.origins(buffer):
            families.setdefault(aliasing.family(buffer), {}).setdefault(aliasing.base(buffer), []).append(position)
    for by_base in families.values():
        for positions in by_base.values():
            yield from combinations(positions, 2)
        if len(by_base) <= _FEW or not _are_apart(aliasing, by_base):
            for one, other in combinations(by_base, 2):
                if aliasing.may_share_heap(one, other):
                    yield from ((min(pair), max(pair)) for pair in product(by_base[one], by_base[other]))


def _are_apart(aliasing: AliasAnalysis, buffers: Iterable[Value]) -> bool:
    """Follows all the buffers back together, newest first, and fails if two become one. A rotation keeps them apart."""
    flow, pending, steps = aliasing.flow, [list(buffers)], 0
    seen: dict[Hashable, list[set[Value]]] = {}
    while pending:
        group, newest_last = set[Value](), list[Value]()
        arriving: Iterable[Value] = pending.pop()
        while True:
            for base in map(aliasing.base, arriving):
                if base in group:
                    return False
                if Origin.HEAP in aliasing.origins(base):
                    group.add(base)
                    insort(newest_last, base, key=flow.rank.__getitem__)
            if len(group) < 2 or (is_buffer(newest := newest_last.pop()) and newest in flow.slot_of):
                break
            group.remove(newest)
            arriving = set(map(aliasing.base, aliasing.sources(newest)))
        if len(group) < 2:
            continue
        here = seen.setdefault((flow.slot_of[newest].junction, newest.block), [])
        if not any(group <= earlier for earlier in here):
            here.append(group)
            if (steps := steps + 1) > _MOST_JUNCTIONS:
                return False
            pending += _before_junction(aliasing, group, newest)
    return True


def _before_junction(aliasing: AliasAnalysis, group: set[Value], receiver: Value) -> Iterator[list[Value]]:
    """What the buffers were at each sender of the junction that defines one of them."""
    flow = aliasing.flow
    junction = flow.slot_of[receiver].junction
    slots = {
        buffer: slot
        for buffer in group
        if buffer.block is receiver.block and (slot := flow.slot_of.get(buffer)) and slot.junction is junction
    }
    for sender in flow.live_senders(junction):
        yield [slots[buffer].passed_by(sender) if buffer in slots else buffer for buffer in group]
