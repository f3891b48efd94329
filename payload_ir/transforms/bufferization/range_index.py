"""An index that finds the items whose ranges overlap a given one, without looking at the rest."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections.abc import Iterator
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


def _stop(entry: tuple[range, object]) -> int:
    return entry[0].stop


class RangeIndex(Generic[_Item]):
    """Ranges are grouped by their length, rounded up to a power of two, and each group is sorted by where they stop.

    A range that overlaps a query stops after the query starts, and less than that power after the query stops.
    No range may be empty.
    """

    def __init__(self) -> None:
        self._groups: dict[int, list[tuple[range, _Item]]] = {}
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[tuple[range, _Item]]:
        return (entry for group in self._groups.values() for entry in group)

    def add(self, where: range, item: _Item) -> None:
        reach = 1 << (len(where) - 1).bit_length()
        insort(self._groups.setdefault(reach, []), (where, item), key=_stop)
        self._count += 1

    def overlapping(self, query: range) -> Iterator[_Item]:
        for reach, group in self._groups.items():
            first, end = (bisect_right(group, stop, key=_stop) for stop in (query.start, query.stop + reach - 1))
            for position in range(first, end):
                where, item = group[position]
                if where.start < query.stop:
                    yield item

    def merged(self, other: RangeIndex[_Item]) -> RangeIndex[_Item]:
        """The larger of the two, with the entries of the smaller added."""
        larger, smaller = (self, other) if len(self) >= len(other) else (other, self)
        for where, item in smaller:
            larger.add(where, item)
        return larger


def overlaps(left: RangeIndex[_Item], right: RangeIndex[_Item]) -> Iterator[tuple[_Item, _Item]]:
    """The pairs of an item of `left` and one of `right` whose ranges overlap. Only the smaller index is walked."""
    if len(left) <= len(right):
        return ((item, other) for where, item in left for other in right.overlapping(where))
    return ((other, item) for where, item in right for other in left.overlapping(where))
