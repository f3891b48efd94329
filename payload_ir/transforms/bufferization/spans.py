"""An index that finds what overlaps a stretch of the program, without looking at the rest."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterator
from operator import itemgetter
from typing import Generic, TypeVar

from payload_ir.transforms.bufferization.order import Span

_Item = TypeVar("_Item")
_END = itemgetter(0)


class SpanIndex(Generic[_Item]):
    """Spans are grouped by the power of two above their length, and each group is sorted by where they end.

    A span that overlaps a query ends no earlier than the query starts, and at most that power after it ends.
    """

    def __init__(self) -> None:
        self._groups: dict[int, list[tuple[int, Span, _Item]]] = {}
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[tuple[Span, _Item]]:
        return ((span, item) for group in self._groups.values() for _, span, item in group)

    def add(self, span: Span, item: _Item) -> None:
        reach = 1 << (span.last - span.first).bit_length()
        insort(self._groups.setdefault(reach, []), (span.last, span, item), key=_END)
        self._count += 1

    def overlapping(self, query: Span) -> Iterator[_Item]:
        for reach, group in self._groups.items():
            start, stop = (bisect_left(group, end, key=_END) for end in (query.first, query.last + reach))
            for position in range(start, stop):
                _, span, item = group[position]
                if span.first <= query.last:
                    yield item

    def merged(self, other: SpanIndex[_Item]) -> SpanIndex[_Item]:
        """The larger of the two, with the entries of the smaller added."""
        larger, smaller = (self, other) if len(self) >= len(other) else (other, self)
        for span, item in smaller:
            larger.add(span, item)
        return larger


def overlaps(left: SpanIndex[_Item], right: SpanIndex[_Item]) -> Iterator[tuple[_Item, _Item]]:
    """Each pair of one from either index whose spans overlap, in time that follows the smaller index."""
    if len(left) <= len(right):
        return ((item, other) for span, item in left for other in right.overlapping(span))
    return ((other, item) for span, item in right for other in left.overlapping(span))
