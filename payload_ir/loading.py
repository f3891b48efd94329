"""From text or a file to a verified module."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from payload_ir.analysis.verifier import verify
from payload_ir.dialects.builtin import Module
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Region
from payload_ir.ir.location import FileLocation, Source
from payload_ir.ir.runtime import in_bulk
from payload_ir.plugins import Plugin, registry_with
from payload_ir.schema.registry import Registry
from payload_ir.syntax.reader import Reader

_BYTECODE_MAGIC = b"ML\xefR"


def parse(
    text: str, *, name: str = "<string>", allow_unregistered: bool = False, plugins: Sequence[Plugin] = ()
) -> Module:
    """Reads MLIR text. `name` is the file name in diagnostics. Raises DiagnosticError."""
    if not isinstance(text, str):
        raise TypeError(f"parse takes MLIR text, not {type(text).__name__}; load reads a file")
    return read_module(Source(name, text.removeprefix("\ufeff")), registry_with(plugins), allow_unregistered)


def load(path: str | PathLike[str], *, allow_unregistered: bool = False, plugins: Sequence[Plugin] = ()) -> Module:
    """Reads an MLIR file. Raises DiagnosticError, or OSError."""
    return read_module(decode(str(path), Path(path).read_bytes()), registry_with(plugins), allow_unregistered)


def decode(name: str, data: bytes) -> Source:
    try:
        return Source(name, data.decode("utf-8-sig"))
    except UnicodeDecodeError as problem:
        valid = problem.object[: problem.start].decode()
        place = Source(name, valid).locate(len(valid))
        if data.startswith(_BYTECODE_MAGIC):
            raise DiagnosticError("the input is MLIR bytecode, not text", place).advise(
                "convert it first: mlir-opt in.mlirbc -o in.mlir"
            ) from None
        raise DiagnosticError(f"the input is not UTF-8: byte 0x{problem.object[problem.start]:02X}", place).advise(
            "save the file as UTF-8"
        ) from None


def read_module(source: Source, registry: Registry, allow_unregistered: bool) -> Module:
    """A file that is not a single module gets one around it."""
    return in_bulk(lambda: _read_and_verify(source, registry, allow_unregistered))


def _read_and_verify(source: Source, registry: Registry, allow_unregistered: bool) -> Module:
    with registry.activated():
        reader = Reader(source, registry, allow_unregistered)
        block = reader.top_level_block()
        module = block.first
        if isinstance(module, Module) and module is block.last:
            block.unlink(module)
        else:
            module = Module(body=Region(block), location=FileLocation(source, 0, 0))
        module.resources = reader.resources
        verify(module)
    return module
