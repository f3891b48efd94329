"""Where an op or a block argument came from."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import accumulate

from payload_ir.ir.caching import cached_property


class Source:
    """A named text. Locations keep it, so that a diagnostic can quote its line."""

    def __init__(self, name: str, text: str = "", first_line: int = 1) -> None:
        self.name = name
        self.text = text
        self.first_line = first_line

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def locate(self, offset: int) -> FileLocation:
        starts = self._line_starts
        index = bisect_right(starts, offset) - 1
        return FileLocation(self, index + self.first_line, offset - starts[index] + 1)

    def line(self, number: int) -> str | None:
        starts, index = self._line_starts, number - self.first_line
        if self.text and 0 <= index < len(starts) - 1:
            return self.text[starts[index] : starts[index + 1] - 1]
        return None

    def written(self, start: int, end: int) -> str:
        """Between two offsets, as the file has it. `text` may lack the digits of long hexadecimal strings."""
        return self.text[start:end]

    def written_length(self, start: int, end: int) -> int:
        return end - start

    def has_cuts(self, start: int, end: int) -> bool:
        return False

    def part(self, start: int, end: int, first_line: int) -> Source:
        return Source(self.name, self.text[start:end], first_line)


class Location:
    __slots__ = ()

    @property
    def position(self) -> FileLocation | None:
        """The place in a file that a diagnostic points at."""
        return None

    def __str__(self) -> str:
        return str(self.position or "<unknown>")


@dataclass(frozen=True, slots=True)
class UnknownLocation(Location):
    pass


UNKNOWN = UnknownLocation()


class FileLocation(Location):
    __slots__ = ("column", "end", "line", "source")

    def __init__(self, source: Source, line: int, column: int, end: tuple[int, int] | None = None) -> None:
        self.source = source
        self.line = line
        self.column = column
        self.end = end

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def position(self) -> FileLocation:
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FileLocation) and (str(self), self.end) == (str(other), other.end)

    def __hash__(self) -> int:
        return hash((self.line, self.column))

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def __repr__(self) -> str:
        return f"<FileLocation {self}>"


@dataclass(frozen=True, slots=True)
class NamedLocation(Location):
    name: str
    child: Location = UNKNOWN

    @property
    def position(self) -> FileLocation | None:
        return self.child.position


@dataclass(frozen=True)
class CallSiteLocation(Location):
    callee: Location
    caller: Location

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Kept, because locations share their parts, and a walk would visit each many times."""
        return hash((self.callee, self.caller))

    @cached_property
    def position(self) -> FileLocation | None:
        return self.callee.position or self.caller.position


@dataclass(frozen=True)
class FusedLocation(Location):
    parts: tuple[Location, ...]
    metadata: Hashable | None = None
    """An attribute, if any."""

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.parts)

    @cached_property
    def position(self) -> FileLocation | None:
        return next((found for part in self.parts if (found := part.position)), None)


def fuse(locations: Iterable[Location], metadata: Hashable | None = None) -> Location:
    """One location for several. Repeats and unknown ones are dropped, and like fusions are flattened."""
    parts: dict[Location, None] = {}
    for location in locations:
        if isinstance(location, FusedLocation) and location.metadata is metadata:
            parts.update(dict.fromkeys(location.parts))
        elif location != UNKNOWN:
            parts[location] = None
    kept = tuple(parts) or (UNKNOWN,)
    return kept[0] if len(kept) == 1 and metadata is None else FusedLocation(kept, metadata)
