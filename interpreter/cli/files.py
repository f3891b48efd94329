"""The command's input."""

from __future__ import annotations

import re
import sys
from pathlib import Path

from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.location import Source
from payload_ir.loading import decode

SPLIT_MARKER = "// -----"


def read_source(path: str) -> Source:
    try:
        return decode("<stdin>", sys.stdin.buffer.read()) if path == "-" else decode(path, Path(path).read_bytes())
    except OSError as error:
        raise DiagnosticError(f"cannot read '{path}': {error.strerror}") from None


def split_source(source: Source, marker: str) -> list[Source]:
    """The parts keep the line numbers that they have in the file. A longer rule of dashes is no marker."""
    parts, line = [], source.first_line
    for text in re.split(re.escape(marker) + "(?!-)" * marker.endswith("-"), source.text):
        parts.append(Source(source.name, text, line))
        line += text.count("\n")
    return parts
