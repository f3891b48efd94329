"""Splits a file into its sections, and reads the tables that ops and terms refer to by index."""

from __future__ import annotations

from typing import NamedTuple

from payload_ir.syntax.bytecode import MAGIC, BytecodeSource
from payload_ir.syntax.bytecode.encoding import Cursor, Section, Version


class TermEntry(NamedTuple):
    dialect: str
    is_binary: bool
    """Otherwise it is the term's text."""
    contents: Cursor


class Tables:
    def __init__(self, source: BytecodeSource) -> None:
        self._file = file = Cursor(source.name, source.data, len(MAGIC), len(source.data))
        self.version = file.number()
        if self.version > Version.LATEST:
            raise file.error(f"its version {self.version} is newer than the supported {Version.LATEST}").advise(
                f"write it with --emit-bytecode-version={Version.LATEST}, or as text"
            )
        file.text()  # who wrote it
        self.sections: dict[Section, Cursor] = {}
        while file.remaining:
            kind, contents = file.section()
            if self.sections.setdefault(kind, contents) is not contents:
                raise contents.error(f"{kind.title} comes twice")
        self._strings = _read_strings(self.section(Section.STRINGS))
        self.dialects = self.section(Section.DIALECTS).items(self._read_dialect)
        self.op_names = self._read_op_names(self.section(Section.DIALECTS))
        self.attributes, self.types = self._read_terms(self.section(Section.TERM_SIZES), self.section(Section.TERMS))
        self.properties = self._read_properties() if self.version >= Version.PROPERTIES else ()

    def section(self, kind: Section) -> Cursor:
        if kind not in self.sections:
            raise self._file.error(f"{kind.title} is missing; the file is cut short or damaged")
        return self.sections[kind]

    def string(self, cursor: Cursor) -> str:
        return cursor.pick(self._strings, "string")

    def _flagged_string(self, cursor: Cursor, since: Version) -> tuple[str, bool]:
        index, flag = cursor.flagged() if self.version >= since else (cursor.number(), False)
        return cursor.pick(self._strings, "string", index), flag

    def _read_dialect(self, cursor: Cursor) -> str:
        name, has_version = self._flagged_string(cursor, Version.DIALECT_VERSIONS)
        if has_version:
            cursor.section(Section.DIALECT_VERSION)
        return name

    def _read_op_names(self, cursor: Cursor) -> list[tuple[str, str, bool]]:
        """The dialect, the rest of the name, and whether the writer knew the op."""
        if self.version >= Version.OPTIONAL_ARGUMENT_LOCATIONS:
            cursor.number()  # how many there are
        names = []
        while cursor.remaining:
            dialect = cursor.pick(self.dialects, "dialect")
            for _ in cursor.counted(cursor.number()):
                names.append((dialect, *self._flagged_string(cursor, Version.PROPERTIES)))
        return names

    def _read_terms(self, sizes: Cursor, contents: Cursor) -> tuple[list[TermEntry], list[TermEntry]]:
        attribute_count, type_count = sizes.number(), sizes.number()
        entries = []
        while sizes.remaining:
            dialect = sizes.pick(self.dialects, "dialect")
            for _ in sizes.counted(sizes.number()):
                size, is_binary = sizes.flagged()
                entries.append(TermEntry(dialect, is_binary, contents.span(size)))
        if len(entries) != attribute_count + type_count:
            raise sizes.error(f"expected {attribute_count + type_count} attributes and types, found {len(entries)}")
        return entries[:attribute_count], entries[attribute_count:]

    def _read_properties(self) -> tuple[Cursor, ...]:
        section = self.section(Section.PROPERTIES)
        return section.items(lambda cursor: cursor.span(cursor.number())) if section.remaining else ()


def _read_strings(cursor: Cursor) -> list[str]:
    """The sizes come first, in reverse, and count a final zero byte."""
    sizes = cursor.items(Cursor.number)
    strings = [cursor.take(size)[:-1].decode(errors="surrogateescape") for size in reversed(sizes)]
    cursor.finish(Section.STRINGS.title)
    return strings
