"""Finds, among many accesses, the few that may overlap a given one, without comparing each pair.

Unrolling leaves accesses that lie at constant distances from one another, so they can be sorted into a grid. Whatever
the grid cannot tell apart is left to the proofs of the other modules.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from payload_ir.analysis.indices.bounds.polynomials import ONE, Algebra, Polynomial
from payload_ir.schema import Slice


class Span(NamedTuple):
    """The indices from `base + first` to `base + last`. Without a base they may be any."""

    base: Hashable | None = None
    first: int = 0
    last: int = 0

    @classmethod
    def of(cls, start: Polynomial, reach: int | None) -> Span:
        """From `start` to `start + reach`."""
        if reach is None or reach < 0:
            return cls()
        terms = dict(start.terms)
        first = terms.pop((), 0)
        return cls(frozenset(terms.items()), first, first + reach)


Place = tuple[Span, ...]
"""A box around what an access touches. It may be empty if nothing is known."""


class Places:
    """Numbered places in one tensor or buffer."""

    def __init__(self, places: Iterable[tuple[int, Place]]) -> None:
        self._places = dict(places)
        self._by_bases = defaultdict[tuple[Hashable, ...], list[int]](list)
        for number, place in self._places.items():
            self._by_bases[tuple(span.base for span in place)].append(number)
        self._grids: dict[Hashable, _Grid] = {}

    def near(self, place: Place) -> Iterator[int]:
        """All but those that surely lie apart from it, in no particular order."""
        for bases, numbers in self._by_bases.items():
            pairs = enumerate(zip(place, bases, strict=False))
            dims = tuple(dim for dim, (span, base) in pairs if base is not None and span.base == base)
            if (bases, dims) not in self._grids:
                boxes = {number: tuple(self._places[number][dim] for dim in dims) for number in numbers}
                self._grids[bases, dims] = _Grid(boxes)
            yield from self._grids[bases, dims].overlapping(tuple(place[dim] for dim in dims))


class _Grid:
    """Boxes with the same bases, each filed under the cell in which it starts. None is larger than a cell."""

    def __init__(self, boxes: dict[int, Place]) -> None:
        self._boxes = boxes
        self._sides = [max(span.last - span.first for span in spans) + 1 for spans in zip(*boxes.values(), strict=True)]
        self._cells = defaultdict[tuple[int, ...], list[int]](list)
        for number, box in boxes.items():
            self._cells[tuple(span.first // side for span, side in zip(box, self._sides, strict=True))].append(number)

    def overlapping(self, box: Place) -> Iterator[int]:
        reach = [
            range((span.first + 1) // side - 1, span.last // side + 1)
            for span, side in zip(box, self._sides, strict=True)
        ]
        is_small = prod(cells.stop - cells.start for cells in reach) <= len(self._cells)
        for cell in product(*reach) if is_small else self._cells:
            for number in self._cells.get(cell, ()):
                pairs = zip(box, self._boxes[number], strict=True)
                if all(ours.first <= theirs.last and theirs.first <= ours.last for ours, theirs in pairs):
                    yield number


def slices_near(boxes: Sequence[Slice]) -> Callable[[Slice], Iterator[Slice]]:
    """A look-up of those among some slices of one tensor or buffer that may overlap a given one."""
    of = Algebra().of

    def place_of(box: Slice) -> Place:
        dims = zip(*box, strict=True)
        return tuple(Span.of(of(offset), ((of(size) - ONE) * of(stride)).constant) for offset, size, stride in dims)

    places = Places(enumerate(map(place_of, boxes)))
    return lambda box: (boxes[number] for number in places.near(place_of(box)))
