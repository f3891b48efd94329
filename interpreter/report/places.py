"""Locations and diagnostics as records, with the source lines that they point at."""

from __future__ import annotations

from interpreter.records import DiagnosticRecord, Place, as_text
from payload_ir.ir.diagnostics import Diagnostic
from payload_ir.ir.location import Location

_LONGEST_TEXT = 2000


def shortened(text: str) -> str:
    """A constant can fill megabytes. The checksum keeps a change in the part that is cut off visible."""
    if len(text) > _LONGEST_TEXT:
        from zlib import crc32

        rest = text[_LONGEST_TEXT:]
        text = f"{text[:_LONGEST_TEXT]} … {len(rest):,} more characters, CRC {crc32(as_text(rest).encode()):08x}"
    return as_text(text)


class Places:
    def __init__(self) -> None:
        self.excerpts: dict[str, dict[int, str]] = {}

    def place(self, location: Location) -> Place | None:
        if position := location.position:
            known = self.excerpts.setdefault(as_text(position.file), {})
            if position.line not in known and (line := position.source.line(position.line)):
                known[position.line] = shortened(line.strip())
        return Place.of(location)

    def diagnostic(self, diagnostic: Diagnostic) -> DiagnosticRecord:
        for part in (diagnostic, *diagnostic.notes):
            self.place(part.location)
        return DiagnosticRecord.of(diagnostic)
