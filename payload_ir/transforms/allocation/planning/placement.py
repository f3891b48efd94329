"""Offsets at which buffers that conflict do not overlap. The best ones are NP-hard to find, so these are heuristics."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from typing import NamedTuple

from payload_ir.transforms.allocation.planning.lifetimes import Times, members

Offsets = dict[int, int]

_CONFLICTS_ALLOWED, _CONFLICTS_FOR_EACH_BUFFER = 100_000, 64
"""First fit looks at every conflict, so it is tried only while their number is about linear in that of the buffers."""


class Request(NamedTuple):
    time: int
    """That of its allocation, which also names it."""
    size: int
    alignment: int
    alive: Times
    conflicts: Times


def place(requests: list[Request], lower_bound: int) -> Offsets:
    """Tries one heuristic after another until one reaches the lower bound, and gives the best."""
    heuristics: list[Callable[[], Offsets]] = [lambda: _in_order_of_time(requests)]
    conflicts = sum(request.conflicts.bit_count() for request in requests)
    if conflicts <= _CONFLICTS_ALLOWED + _CONFLICTS_FOR_EACH_BUFFER * len(requests):
        heuristics[:0] = [
            lambda: _first_fit(sorted(requests, key=lambda each: -each.size)),
            lambda: _first_fit(
                sorted(requests, key=lambda each: (-each.alignment, -each.size * each.alive.bit_count()))
            ),
        ]
    found = []
    for heuristic in heuristics:
        found.append(heuristic())
        if extent(requests, found[-1]) <= lower_bound:
            break
    return min(found, key=lambda offsets: extent(requests, offsets))


def extent(requests: Iterable[Request], offsets: Offsets) -> int:
    return max(offsets[request.time] + request.size for request in requests)


def aligned(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def _first_fit(requests: list[Request]) -> Offsets:
    """Each goes to the lowest offset that those before it leave."""
    taken: dict[int, tuple[int, int]] = {}
    placed = 0
    for request in requests:
        offset = 0
        for start, stop in sorted(taken[other] for other in members(request.conflicts & placed)):
            if offset + request.size <= start:
                break
            offset = max(offset, aligned(stop, request.alignment))
        taken[request.time] = offset, offset + request.size
        placed |= 1 << request.time
    return {time: start for time, (start, _) in taken.items()}


def _in_order_of_time(requests: list[Request]) -> Offsets:
    """Acts as `malloc` and `free` would, with each buffer alive from its first time to its last."""
    space, offsets = _FreeSpace(), {}
    alive: list[tuple[int, int, int]] = []
    for first, request in sorted(((each.alive & -each.alive).bit_length(), each) for each in requests):
        while alive and alive[0][0] < first:
            space.release(*heappop(alive)[1:])
        offsets[request.time] = offset = space.take(request.size, request.alignment)
        heappush(alive, (request.alive.bit_length(), offset, offset + request.size))
    return offsets


class _FreeSpace:
    """All above a top, and the gaps below it."""

    def __init__(self) -> None:
        self._top = 0
        self._by_size: list[tuple[int, int]] = []
        self._stop_of: dict[int, int] = {}
        self._start_of: dict[int, int] = {}

    def take(self, size: int, alignment: int) -> int:
        """From the smallest gap that is large enough, or else the smallest that is so wherever it starts."""
        for wanted in size, size + alignment - 1:
            position = bisect_left(self._by_size, (wanted, 0))
            for length, start in self._by_size[position : position + 1]:
                if (offset := aligned(start, alignment)) + size <= start + length:
                    self._close(start, start + length)
                    self._open(start, offset)
                    self._open(offset + size, start + length)
                    return offset
        offset = aligned(self._top, alignment)
        self._open(self._top, offset)
        self._top = offset + size
        return offset

    def release(self, start: int, stop: int) -> None:
        if (lower := self._start_of.get(start)) is not None:
            self._close(lower, start)
            start = lower
        if (higher := self._stop_of.get(stop)) is not None:
            self._close(stop, higher)
            stop = higher
        if stop == self._top:
            self._top = start
        else:
            self._open(start, stop)

    def _open(self, start: int, stop: int) -> None:
        if start < stop:
            insort(self._by_size, (stop - start, start))
            self._stop_of[start], self._start_of[stop] = stop, start

    def _close(self, start: int, stop: int) -> None:
        del self._by_size[bisect_left(self._by_size, (stop - start, start))]
        del self._stop_of[start], self._start_of[stop]
