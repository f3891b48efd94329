"""A line on the terminal that says what a long run is doing."""

from __future__ import annotations

import shutil
import sys
from time import monotonic
from typing import Self, TextIO

_REDRAW_SECONDS = 0.1


class Progress:
    """Shows nothing unless the stream is a terminal and `delay` seconds have passed, so it is cheap to call often."""

    def __init__(self, stream: TextIO | None = None, delay: float = 2.0) -> None:
        self._stream = stream or sys.stderr
        self._is_terminal = self._stream.isatty()
        self._next_draw = monotonic() + delay
        self._is_shown = False

    def show(self, text: str) -> None:
        if self._is_terminal and (now := monotonic()) >= self._next_draw:
            self._next_draw, self._is_shown = now + _REDRAW_SECONDS, True
            self._draw("".join(filter(str.isprintable, text))[: shutil.get_terminal_size().columns - 1])

    def clear(self) -> None:
        if self._is_shown:
            self._is_shown = False
            self._draw("")

    def _draw(self, text: str) -> None:
        self._stream.write(f"\r{text}\x1b[K")
        self._stream.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()
