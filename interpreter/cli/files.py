"""The command's input and output."""

from __future__ import annotations

import os
import re
import shutil
import sys
from pathlib import Path

from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.location import Source
from payload_ir.loading import decode

SPLIT_MARKER = "// -----"
_SPLIT = re.compile(rf"{SPLIT_MARKER}(?!-)")


def read_source(path: str) -> Source:
    try:
        return decode("<stdin>", sys.stdin.buffer.read()) if path == "-" else decode(path, Path(path).read_bytes())
    except OSError as error:
        raise DiagnosticError(f"cannot read '{path}': {error.strerror}") from None


def split_source(source: Source) -> list[Source]:
    """The parts keep the line numbers that they have in the file."""
    parts, line = [], source.first_line
    for text in _SPLIT.split(source.text):
        parts.append(Source(source.name, text, line))
        line += text.count("\n")
    return parts


def write_output(path: str, text: str) -> None:
    """A file is replaced whole or not at all."""
    data = text.encode(errors="surrogateescape")
    if path == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise DiagnosticError(f"cannot write '{path}': {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".transform-opt.{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
