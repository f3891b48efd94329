"""From text, bytecode or a file to a verified module."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import chain
from os import SEEK_END, PathLike
from typing import TYPE_CHECKING, BinaryIO

from payload_ir.analysis.verifier import verify
from payload_ir.dialects.builtin import Module
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Region
from payload_ir.ir.location import FileLocation, Source
from payload_ir.ir.runtime import in_bulk
from payload_ir.plugins import Plugin, registry_with
from payload_ir.schema.registry import Registry
from payload_ir.syntax.abridging import abridge
from payload_ir.syntax.bytecode import MAGIC, BytecodeSource
from payload_ir.syntax.limits import MAX_FILE_SIZE
from payload_ir.syntax.reader import Reader

if TYPE_CHECKING:
    from payload_ir.syntax.bytecode.reader import BytecodeReader

_CHUNK_SIZE = 2**16


def parse(
    text: str | bytes, *, name: str = "<string>", allow_unregistered: bool = False, plugins: Sequence[Plugin] = ()
) -> Module:
    """Reads MLIR text, or the bytes of a file. `name` is the file name in diagnostics. Raises DiagnosticError."""
    if isinstance(text, str):
        _check_size(name, len(text))
        source = abridge(name, [text.encode(errors="surrogatepass")], errors="surrogatepass")
    elif isinstance(text, bytes):
        source = read_stream(name, BytesIO(text))
    else:
        raise TypeError(f"parse takes MLIR text or bytes, not {type(text).__name__}; load reads a file")
    return read_module(source, registry_with(plugins), allow_unregistered)


def load(path: str | PathLike[str], *, allow_unregistered: bool = False, plugins: Sequence[Plugin] = ()) -> Module:
    """Reads an MLIR file. Raises DiagnosticError, or OSError."""
    return read_module(read_file(path), registry_with(plugins), allow_unregistered)


def read_file(path: str | PathLike[str]) -> Source:
    with open(path, "rb", buffering=_CHUNK_SIZE) as stream:
        return read_stream(str(path), stream)


def read_stream(name: str, stream: BinaryIO) -> Source:
    """A file that is too large is refused unread, and a pipe as soon as too much has come."""
    if stream.seekable():
        start = stream.tell()
        _check_size(name, stream.seek(0, SEEK_END) - start)
        stream.seek(start)
    chunks = _whole_lines(name, stream)
    first = next(chunks, b"")
    if not first.startswith(MAGIC):
        return abridge(name, chain([first], chunks))
    data = BytesIO()
    data.writelines(chain([first], chunks))
    return BytecodeSource(name, data.getvalue())


def _whole_lines(name: str, stream: BinaryIO) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(_CHUNK_SIZE):
        chunk += stream.readline(MAX_FILE_SIZE - size)
        size += len(chunk)
        _check_size(name, size)
        yield chunk


def _check_size(name: str, size: int) -> None:
    if size > MAX_FILE_SIZE:
        raise DiagnosticError(f"the input is larger than {MAX_FILE_SIZE >> 30} GiB", Source(name).locate(0))


def read_module(source: Source, registry: Registry, allow_unregistered: bool) -> Module:
    """A file that is not a single module gets one around it."""
    return in_bulk(lambda: _read_and_verify(source, registry, allow_unregistered))


def _reader_of(source: Source, registry: Registry, allow_unregistered: bool) -> Reader | BytecodeReader:
    if not isinstance(source, BytecodeSource):
        return Reader(source, registry, allow_unregistered)
    from payload_ir.syntax.bytecode.reader import BytecodeReader

    return BytecodeReader(source, registry, allow_unregistered)


def _read_and_verify(source: Source, registry: Registry, allow_unregistered: bool) -> Module:
    with registry.activated():
        reader = _reader_of(source, registry, allow_unregistered)
        block = reader.top_level_block()
        module = block.first
        if isinstance(module, Module) and module is block.last:
            block.unlink(module)
        else:
            module = Module(body=Region(block), location=FileLocation(source.locate(0).source, 0, 0))
            module.is_implicit = True
        module.resources = reader.resources
        verify(module)
    return module
