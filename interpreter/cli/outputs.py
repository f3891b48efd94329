"""The files that the command writes. If one of them can't be written, none is replaced."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO, NamedTuple

from payload_ir.ir.diagnostics import DiagnosticError

Contents = str | Iterable[str | bytes]
"""A text, or the pieces of what may be too large to hold at once."""


def pieces_of(contents: Contents) -> Iterable[str | bytes]:
    return [contents] if isinstance(contents, str) else contents


def joined(parts: Iterable[Contents], separator: str) -> Iterator[str | bytes]:
    for number, part in enumerate(parts):
        if number:
            yield separator
        yield from pieces_of(part)


class Output(NamedTuple):
    path: str
    """`-` is standard output."""
    contents: Contents

    @property
    def is_device(self) -> bool:
        """Whether it goes to a pipe or a device, from which nothing can be taken back."""
        return os.path.exists(self.path) and not os.path.isfile(self.path)

    def write_to(self, file: BinaryIO) -> None:
        for piece in pieces_of(self.contents):
            file.write(piece.encode(errors="surrogateescape") if isinstance(piece, str) else piece)
        file.flush()


def write_outputs(outputs: Sequence[Output]) -> None:
    """Standard output goes first, since it replaces nothing."""
    files = [output for output in outputs if output.path != "-"]
    try:
        for output in outputs:
            if output.path == "-":
                sys.stdout.flush()
                output.write_to(sys.stdout.buffer)
    except BrokenPipeError:
        _write_files(files)  # `--report r.html | head` still wants its page
        raise
    _write_files(files)


def _write_files(outputs: Sequence[Output]) -> None:
    """Each is drafted beside its place, then the devices are written, and only then do the drafts move in."""
    drafts: dict[str, str] = {}
    with ExitStack() as cleanup:
        for number, output in enumerate(sorted(outputs, key=lambda output: output.is_device)):
            if output.is_device:
                with _writing(output.path), open(output.path, "wb") as file:
                    output.write_to(file)
            else:
                folder = os.path.dirname(os.path.realpath(output.path))
                draft = drafts[output.path] = os.path.join(folder, f".transform-opt.{os.getpid()}.{number}")
                cleanup.callback(_discard, draft)
                _write_draft(output, draft)
        for path, draft in drafts.items():
            with _writing(path):
                os.replace(draft, os.path.realpath(path))


def _write_draft(output: Output, draft: str) -> None:
    with _writing(output.path), open(draft, "wb") as file:
        with suppress(FileNotFoundError):  # any other complaint about the name would come again when the draft moves
            shutil.copymode(output.path, draft)
        output.write_to(file)


def _discard(draft: str) -> None:
    with suppress(OSError):
        os.unlink(draft)


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DiagnosticError(f"cannot write '{path}': {error.strerror}") from None
