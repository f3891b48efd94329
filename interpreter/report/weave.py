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
        if rows is self._rows:
            return
        kept = _kept(self._rows, rows, moved)
        for row in filterfalse(kept.__contains__, self._rows):
            self._links.pop(row).line.until = moment
        lines = {
            row: Line(since=moment, op=self._number_of(row.op), text=row.text)
            for row in filterfalse(kept.__contains__, rows)
        }
        for position in reversed([position for position, row in enumerate(rows) if row in lines]):
            following = self._links[rows[position + 1]] if position + 1 < len(rows) else self._end
            following.previous = self._links[rows[position]] = _Link(lines[rows[position]], following.previous)
        self._rows = rows

    def lines(self) -> list[Line]:
        lines, link = [], self._end.previous
        while link is not None:
            lines.append(link.line)
            link = link.previous
        return lines[::-1]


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
