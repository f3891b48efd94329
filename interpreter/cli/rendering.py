"""Diagnostics as a compiler shows them: with the source line and a caret."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import TextIO

from payload_ir.ir.diagnostics import Diagnostic

_COLOURS = {"error": "1;31", "warning": "1;35", "remark": "1;34", "note": "1;36", "help": "1;32", "caret": "1;32"}
_EXCERPT_WIDTH = 200
_MESSAGE_WIDTH = 2000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def uses_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR")


def render(diagnostic: Diagnostic, colour: bool) -> str:
    return "".join(f"{line}\n" for line in _lines(diagnostic, colour))


def _lines(diagnostic: Diagnostic, colour: bool) -> Iterator[str]:
    def paint(text: str, role: str) -> str:
        return f"\x1b[{_COLOURS.get(role, '1')}m{text}\x1b[0m" if colour else text

    shown = None
    for part in (diagnostic, *diagnostic.notes):
        place = part.location.position
        message = harmless(part.message[:_MESSAGE_WIDTH] + "..." * (len(part.message) > _MESSAGE_WIDTH))
        where = harmless(f"{place or 'transform-opt'}:")
        yield f"{paint(where, 'place')} {paint(f'{part.severity}:', part.severity)} {message}"
        if place and place != shown and (line := place.source.line(place.line)):
            start = max(0, place.column - _EXCERPT_WIDTH * 3 // 4)
            excerpt = harmless(line.rstrip("\r")[start : start + _EXCERPT_WIDTH])
            yield excerpt
            yield re.sub(r"[^\t]", " ", excerpt[: place.column - 1 - start]) + paint("^", "caret")
        shown = place
    for advice in diagnostic.help:
        yield f"{paint('help:', 'help')} {harmless(advice)}"


def harmless(text: str) -> str:
    """Text from a user's file must not steer the terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text).encode(errors="replace").decode()
