"""Systems of linear constraints over the integers, and the range that they leave to one unknown."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import islice
from math import gcd, inf

Row = dict[Hashable, int]
"""The nonzero factor of each unknown, and under `None` the constant."""

_MAX_ROWS = 400
"""Elimination drops the constraints past this number, which can only widen a range."""


def combined(*terms: tuple[Row, int]) -> Row:
    """The sum of some rows, each times a factor."""
    total: Row = {}
    for row, scale in terms:
        for unknown, factor in row.items():
            total[unknown] = total.get(unknown, 0) + factor * scale
    return {unknown: factor for unknown, factor in total.items() if factor}


class System:
    def __init__(self, zeros: Iterable[Row] = (), nonnegatives: Iterable[Row] = ()) -> None:
        self.zeros, self.nonnegatives = list(zeros), list(nonnegatives)
        self._synonyms: dict[Hashable, Hashable] = {}

    def copy(self) -> System:
        copy = System(self.zeros, self.nonnegatives)
        copy._synonyms = self._synonyms.copy()
        return copy

    def identify(self, unknown: Hashable, other: Hashable) -> None:
        """`equate`, for an unknown that no projection keeps. A long chain of these costs next to nothing."""
        if unknown == other or unknown in self._synonyms or other in self._synonyms:
            self.equate({unknown: 1}, {other: 1})
        else:
            self._synonyms[unknown] = other

    def equate(self, lhs: Row, rhs: Row) -> None:
        self.zeros.append(combined((lhs, 1), (rhs, -1)))

    def order(self, lesser: Row, greater: Row, gap: int = 0) -> None:
        """States `lesser + gap <= greater`."""
        self.nonnegatives.append(combined((greater, 1), (lesser, -1), ({None: gap}, -1)))

    def range_of(self, target: Hashable) -> tuple[float, float]:
        """Inclusive ends that hold for every solution. They are infinite if unknown, and crossed if there is none."""
        rows = self.projected(target)
        if any(target not in row for row in rows):
            return inf, -inf
        lows = [-row.get(None, 0) for row in rows if row[target] > 0]
        highs = [row.get(None, 0) for row in rows if row[target] < 0]
        return max(lows, default=-inf), min(highs, default=inf)

    def projected(self, target: Hashable, others: Iterable[Hashable] = ()) -> list[Row]:
        """Rows that are never negative, and mention no unknowns but these."""
        kept = {None, target, *others}
        rows = _tightened(self._without_equalities(kept))
        while unknowns := dict.fromkeys(key for row in rows for key in row if key not in kept):
            rows = _eliminate(rows, min(unknowns, key=lambda unknown: _growth(rows, unknown)))
        return rows

    def _without_synonyms(self) -> tuple[list[Row], list[Row]]:
        last: dict[Hashable, Hashable] = {}
        for unknown, other in reversed(self._synonyms.items()):
            last[unknown] = last.get(other, other)

        def renamed(row: Row) -> Row:
            if last.keys().isdisjoint(row):
                return row
            return combined(*[({last.get(unknown, unknown): factor}, 1) for unknown, factor in row.items()])

        distinct = {tuple(row.items()): row for row in map(renamed, self.nonnegatives)}
        return list(map(renamed, self.zeros)), list(distinct.values())

    def _without_equalities(self, kept: set[Hashable]) -> list[Row]:
        """Substitution keeps what is known of divisibility, which elimination would lose."""
        zeros, rows = self._without_synonyms()
        while zeros:
            zero = zeros.pop()
            pivot = next((key for key, factor in zero.items() if abs(factor) == 1 and key not in kept), None)
            if pivot is None:
                rows += [zero, combined((zero, -1))]
                continue
            zeros, rows = (
                [combined((row, 1), (zero, -row[pivot] * zero[pivot])) if pivot in row else row for row in group]
                for group in (zeros, rows)
            )
        return rows


def _growth(rows: list[Row], unknown: Hashable) -> int:
    factors = [row[unknown] for row in rows if unknown in row]
    above = sum(factor > 0 for factor in factors)
    return above * (len(factors) - above) - len(factors)


def _eliminate(rows: list[Row], unknown: Hashable) -> list[Row]:
    """One step of Fourier-Motzkin elimination: each lower bound of the unknown is at most each upper bound."""
    lowers = [row for row in rows if row.get(unknown, 0) > 0]
    uppers = [row for row in rows if row.get(unknown, 0) < 0]
    pairs = (combined((low, -high[unknown]), (high, low[unknown])) for low in lowers for high in uppers)
    return _tightened([*(row for row in rows if unknown not in row), *islice(pairs, _MAX_ROWS)])[:_MAX_ROWS]


def _tightened(rows: Iterable[Row]) -> list[Row]:
    """Divides each row by the common factor of its unknowns, and keeps the strongest of those that are parallel."""
    strongest: dict[frozenset[tuple[Hashable, int]], Row] = {}
    for row in rows:
        common = gcd(*(factor for unknown, factor in row.items() if unknown is not None))
        if common == 0 and row.get(None, 0) >= 0:
            continue
        reduced: Row = {unknown: factor // (common or 1) for unknown, factor in row.items()}
        direction = frozenset(item for item in reduced.items() if item[0] is not None)
        if direction not in strongest or reduced.get(None, 0) < strongest[direction].get(None, 0):
            strongest[direction] = reduced
    return list(strongest.values())
