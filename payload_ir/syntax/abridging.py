"""Nearly all of a network's text is hexadecimal strings. They are turned into bytes as the file comes in, and only
their first digits stay in the text, so the whole of it is never in memory and no pattern ever scans it."""

from __future__ import annotations

from binascii import unhexlify
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.location import FileLocation, Source

_KEPT_DIGITS = 512
"""Enough for the excerpt under a diagnostic. A string of just this length counts as cut too, so that no text
with a cut is equal to one without."""
_OPENER = b'"0x'


class HexString(NamedTuple):
    data: bytes
    is_lower_case: bool

    @property
    def cut_length(self) -> int:
        return 2 * len(self.data) - _KEPT_DIGITS

    def cut_digits(self) -> str:
        digits = self.data[_KEPT_DIGITS // 2 :].hex()
        return digits if self.is_lower_case else digits.upper()


class AbridgedSource(Source):
    """What locations keep of a text with cuts: it counts the missing digits, and shows them as dots."""

    def __init__(self, name: str, text: str, first_line: int, cut_lengths: Mapping[int, int]) -> None:
        super().__init__(name, text, first_line)
        self._cuts = list(cut_lengths)
        self._cut_before = [0, *accumulate(cut_lengths.values())]

    def written_length(self, start: int, end: int) -> int:
        first, last = bisect_right(self._cuts, start), bisect_right(self._cuts, end)
        return end - start + self._cut_before[last] - self._cut_before[first]

    def cuts_between(self, start: int, end: int) -> list[int]:
        return self._cuts[bisect_left(self._cuts, start) : bisect_left(self._cuts, end)]

    def locate(self, offset: int) -> FileLocation:
        place = super().locate(offset)
        place.column = self.written_length(offset - place.column + 1, offset) + 1
        return place

    def line(self, number: int) -> str | None:
        if (line := super().line(number)) is None:
            return None
        start = self._line_starts[number - self.first_line]
        for cut in reversed(self.cuts_between(start, start + len(line))):
            line = line[: cut - start] + "." * (self.written_length(cut - 1, cut) - 1) + line[cut - start :]
        return line


class SourceWithStrings(Source):
    """What the reader gets. Its locations do not lead back to it, so they keep no weights alive."""

    def __init__(self, name: str, text: str, first_line: int, strings: Mapping[int, HexString]) -> None:
        """`strings` are by the offset of their closing quote, which is where the cut is."""
        super().__init__(name, text, first_line)
        self._strings = strings
        self._abridged = AbridgedSource(name, text, first_line, {at: each.cut_length for at, each in strings.items()})

    def locate(self, offset: int) -> FileLocation:
        return self._abridged.locate(offset)

    def written_length(self, start: int, end: int) -> int:
        return self._abridged.written_length(start, end)

    def has_cuts(self, start: int, end: int) -> bool:
        return bool(self._abridged.cuts_between(start, end))

    def written(self, start: int, end: int) -> str:
        pieces: list[str] = []
        for cut in self._abridged.cuts_between(start, end):
            pieces += self.text[start:cut], self._strings[cut].cut_digits()
            start = cut
        return "".join([*pieces, self.text[start:end]])

    def part(self, start: int, end: int, first_line: int) -> Source:
        strings = {cut - start: self._strings[cut] for cut in self._abridged.cuts_between(start, end)}
        return SourceWithStrings(self.name, self.text[start:end], first_line, strings)

    def cut_string(self, offset: int) -> tuple[bytes, int] | None:
        """The bytes of the string that starts at `offset` and where it ends, if it is one that was cut."""
        cut = offset + len(_OPENER) + _KEPT_DIGITS
        return (self._strings[cut].data, cut + 1) if cut in self._strings else None


def abridge(name: str, chunks: Iterable[bytes], errors: str = "strict") -> Source:
    """From UTF-8 in chunks of whole lines."""
    texts: list[str] = []
    strings: dict[int, HexString] = {}
    length = 0

    def source() -> Source:
        return SourceWithStrings(name, "".join(texts), 1, strings) if strings else Source(name, "".join(texts))

    for chunk in chunks:
        for piece, string in _pieces(chunk):
            try:
                texts.append(piece.decode("utf-8" if texts else "utf-8-sig", errors))
            except UnicodeDecodeError as problem:
                texts.append(problem.object[: problem.start].decode())
                place = source().locate(length + len(texts[-1]))
                message = f"the input is not UTF-8: byte 0x{problem.object[problem.start]:02X}"
                raise DiagnosticError(message, place).advise("save the file as UTF-8") from None
            length += len(texts[-1])
            if string:
                strings[length] = string
    return source()


def _pieces(chunk: bytes) -> Iterator[tuple[bytes, HexString | None]]:
    """The text up to each cut with the string that was cut there, and then the rest."""
    passed = end = 0
    while (opener := chunk.find(_OPENER, end)) >= 0:
        start = opener + len(_OPENER)
        if (end := chunk.find(b'"', start)) < 0:
            break
        if end - start >= _KEPT_DIGITS and (string := _hex_string(chunk, start, end)):
            yield chunk[passed : start + _KEPT_DIGITS], string
            passed = end
    yield chunk[passed:], None


def _hex_string(chunk: bytes, start: int, end: int) -> HexString | None:
    """None too if the digits are of both cases, since the bytes could not bring that text back."""
    is_lower_case = any(chunk.find(letter, start, end) >= 0 for letter in b"abcdef")
    if not (is_lower_case and any(chunk.find(letter, start, end) >= 0 for letter in b"ABCDEF")):
        with suppress(ValueError):
            return HexString(unhexlify(memoryview(chunk)[start:end]), is_lower_case)
    return None
