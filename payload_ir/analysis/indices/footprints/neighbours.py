"""An index of accesses to buffers: by the memory that they may use, and by where in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from payload_ir.analysis.buffers import ModRef
from payload_ir.analysis.indices.footprints.places import Place, Places
from payload_ir.ir.graph import Value

Whereabouts = tuple[Value | None, Place]
"""A buffer, or None for any, and a place in it."""


class Neighbours:
    def __init__(self, memory: ModRef, accesses: Sequence[Whereabouts]) -> None:
        self._count = len(accesses)
        by_buffer = defaultdict[Value | None, list[tuple[int, Place]]](list)
        for number, (buffer, place) in enumerate(accesses):
            by_buffer[buffer].append((number, place))
        self._anywhere = [number for number, _ in by_buffer.pop(None, ())]
        self._places = {buffer: Places(places) for buffer, places in by_buffer.items() if buffer is not None}
        self._aliases = memory.aliases_among(self._places)

    def of(self, buffer: Value | None, place: Place) -> Sequence[int]:
        """The positions of the accesses that may share an element with this one, in order."""
        if buffer is None:
            return range(self._count)
        found = list(self._anywhere)
        for alias in self._aliases(buffer):
            found += self._places[alias].near(place if alias is buffer else ())
        return sorted(found)
