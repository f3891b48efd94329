"""Every version of a text in one list, in which each line is stored once, with the time for which it held."""

from __future__ import annotations

from collections.abc import Callable, Container
from difflib import SequenceMatcher
from itertools import filterfalse

from interpreter.report.layout import Row
from interpreter.report.trace import Line
from payload_ir.ir.graph import Operation


class _Link:
    __slots__ = ("line", "previous")

    def __init__(self, line: Line, previous: _Link | None) -> None:
        self.line = line
        self.previous = previous


class Weave:
    def __init__(self, number_of: Callable[[Operation], int]) -> None:
        self._number_of = number_of
        self._rows: list[Row] = []
        self._links: dict[Row, _Link] = {}
        """For the rows of the latest version."""
        self._end = _Link(Line(since=0, op=0, text=""), None)

    def add_version(self, rows: list[Row], moment: int, moved: Container[Operation]) -> None:
        """New lines go after the ones that end in the same place, as in a diff."""
        start = _shared_length(self._rows, rows)
        tail = _shared_length(self._rows[start:][::-1], rows[start:][::-1])
        old, new = self._rows[start : len(self._rows) - tail], rows[start : len(rows) - tail]
        kept = _kept(old, new, moved)
        for row in filterfalse(kept.__contains__, old):
            self._links.pop(row).line.until = moment
        lines = {row: Line(since=moment, op=self._number_of(row.op), text=row.text) for row in new if row not in kept}
        following = self._links[rows[-tail]] if tail else self._end
        for row in reversed(new):
            if row in lines:
                following.previous = self._links[row] = _Link(lines[row], following.previous)
            following = self._links[row]
        self._rows = rows

    def lines(self) -> list[Line]:
        lines, link = [], self._end.previous
        while link is not None:
            lines.append(link.line)
            link = link.previous
        return lines[::-1]


def _shared_length(one: list[Row], other: list[Row]) -> int:
    """Of their common start. Comparing slices is many times faster than comparing rows in a loop."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _kept(old: list[Row], new: list[Row], moved: Container[Operation]) -> set[Row]:
    """Rows that both versions have, in the same order. Where the order changed, the ops that were moved give way."""
    common = set(old).intersection(new)
    old, new = list(filter(common.__contains__, old)), list(filter(common.__contains__, new))
    if old == new:
        return common
    old, new = ([row for row in rows if row.op not in moved] for rows in (old, new))
    if old == new:
        return set(old)
    matches = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return {row for start, _, size in matches for row in old[start : start + size]}
