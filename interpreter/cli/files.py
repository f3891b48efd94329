"""The command's input."""

from __future__ import annotations

import re
import sys

from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.location import Source
from payload_ir.loading import read_file, read_stream

SPLIT_MARKER = "// -----"


def read_source(path: str) -> Source:
    try:
        return read_stream("<stdin>", sys.stdin.buffer) if path == "-" else read_file(path)
    except OSError as error:
        raise DiagnosticError(f"cannot read '{path}': {error.strerror}") from None


def split_source(source: Source, marker: str) -> list[Source]:
    """The parts keep the line numbers that they have in the file. A longer rule of dashes is no marker."""
    markers = list(re.finditer(re.escape(marker) + "(?!-)" * marker.endswith("-"), source.text))
    starts, ends = [0, *(found.end() for found in markers)], [*(found.start() for found in markers), len(source.text)]
    parts, line = [], source.first_line
    for start, end in zip(starts, ends, strict=True):
        parts.append(source.part(start, end, line))
        line += source.text.count("\n", start, end)
    return parts
