"""The two sections of resources: one has their owners, keys, sizes and kinds, and the other their values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from payload_ir.ir.attributes import quote
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.elements import Resource
from payload_ir.ir.location import Source
from payload_ir.syntax.bytecode.encoding import Cursor, Emitter, Numbering, Section
from payload_ir.syntax.bytecode.tables import Tables
from payload_ir.syntax.resources import ExternalResources, print_blob, read_blob
from payload_ir.syntax.scanner import Scanner

_BLOB, _BOOLEAN, _STRING = range(3)
_MAX_ALIGNMENT = 2**20
"""The padding is really written."""


def read_resources(tables: Tables) -> tuple[list[Resource], ExternalResources]:
    blobs: list[Resource] = []
    external: ExternalResources = {}
    if not tables.sections.keys() & {Section.RESOURCES, Section.RESOURCE_SIZES}:
        return blobs, external
    index, values = tables.section(Section.RESOURCE_SIZES), tables.section(Section.RESOURCES)

    def group() -> Iterator[tuple[str, int, Cursor]]:
        for _ in index.counted(index.number()):
            key, size, kind = tables.string(index), index.number(), index.byte()
            yield key, kind, values.span(size)

    for _ in index.counted(index.number()):
        entries = external.setdefault(tables.string(index), {})
        entries.update((key, _read_external(tables, kind, value)) for key, kind, value in group())
    while index.remaining:
        dialect = index.pick(tables.dialects, "dialect")
        for key, kind, value in group():
            if dialect != "builtin" or kind != _BLOB:
                raise index.error(f"the resource '{key}' of dialect '{dialect}' is no builtin blob")
            blobs.append(_read_blob(key, value) if value.remaining else Resource(key))
    return blobs, external


def _read_blob(key: str, value: Cursor) -> Resource:
    alignment, size = value.number(), value.number()
    value.align(alignment)
    resource = Resource(key, value.take(size), alignment)
    value.finish(f"the resource '{key}'")
    return resource


def _read_external(tables: Tables, kind: int, value: Cursor) -> str:
    if kind == _BLOB:
        return print_blob(_read_blob("external", value))
    if kind == _BOOLEAN:
        return "true" if value.byte() else "false"
    if kind == _STRING:
        return quote(tables.string(value))
    raise value.error(f"there is no kind of resource number {kind}")


class ResourceWriter:
    def __init__(self, strings: Numbering[str]) -> None:
        self._strings = strings
        self._index, self._values = Emitter(), Emitter()

    def write(self, file: Emitter, blobs: Iterable[Resource], external: ExternalResources, builtin: int) -> None:
        """`builtin` is the number of that dialect."""
        self._index.number(len(external))
        for owner, entries in external.items():
            self._index.numbers(self._strings[owner], len(entries))
            for key, text in entries.items():
                self._entry(key, _external_value(key, text))
        if blobs := list(blobs):
            self._index.numbers(builtin, len(blobs))
            for blob in blobs:
                self._entry(blob.name, blob)
        file.section(Section.RESOURCE_SIZES, self._index)
        file.section(Section.RESOURCES, self._values)

    def _entry(self, key: str, value: Resource | bool | str) -> None:
        values, start = self._values, len(self._values)
        if isinstance(value, bool):
            values.byte(value)
        elif isinstance(value, str):
            values.number(self._strings[value])
        elif value.data is not None:
            if value.alignment > _MAX_ALIGNMENT:
                raise DiagnosticError(f"the resource '{key}' asks for an alignment above {_MAX_ALIGNMENT} bytes")
            values.numbers(value.alignment or 1, len(value.data))
            values.align(value.alignment or 1)
            values.put(value.data)
        self._index.numbers(self._strings[key], len(values) - start)
        self._index.byte({bool: _BOOLEAN, str: _STRING, Resource: _BLOB}[type(value)])


def _external_value(key: str, text: str) -> Resource | bool | str:
    if text in ("true", "false"):
        return text == "true"
    scanner = Scanner(Source(key, text))
    try:
        return read_blob(scanner, Resource(key))
    except DiagnosticError:
        scanner.seek(0)
        return scanner.string()
