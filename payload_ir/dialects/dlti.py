"""Data layout and target information: tables that an op carries for all that is inside it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Self

from payload_ir.ir.attributes import IntegerAttr, StringAttr, TypeAttr
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader
from payload_ir.ir.types import index
from payload_ir.schema.enums import read_case


def _read_key(reader: TermReader) -> Attribute:
    return StringAttr(reader.string()) if reader.peek('"') else TypeAttr(reader.type())


class Entry(Attribute):
    mnemonic = "dlti.dl_entry"
    key: Attribute
    """A string or a type."""
    value: Attribute

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        reader.expect("<")
        key = _read_key(reader)
        reader.expect(",")
        value = reader.attribute()
        reader.expect(">")
        return cls(key, value)

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{nested(self.key)}, {nested(self.value)}>"


def _read_entry(reader: TermReader) -> Entry:
    if reader.peek("#"):
        if not isinstance(entry := reader.attribute(), Entry):
            raise reader.error("invalid kind of attribute specified: expected `key = value` or a #dlti.dl_entry")
        return entry
    key = _read_key(reader)
    reader.expect("=")
    return Entry(key, reader.attribute())


class Table(Attribute):
    """`<"name" = value, type = value>`: MLIR's `DLTIQueryInterface`."""

    entries: tuple[Entry, ...]

    describes_devices: ClassVar[bool] = False
    """Whether the table is about devices. It then can't be empty, and its keys must be strings."""

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        keys: set[Attribute] = set()

        def read_entry() -> Entry:
            entry = _read_entry(reader)
            if fault := cls._fault_in(entry, is_repeated=entry.key in keys):
                raise reader.error(fault)
            keys.add(entry.key)
            return entry

        entries = tuple(reader.separated(read_entry, "<>"))
        if cls.describes_devices and not entries:
            raise reader.error("no DLTI entries provided")
        return cls(entries)

    @classmethod
    def _fault_in(cls, entry: Entry, is_repeated: bool) -> str | None:
        if entry.key is StringAttr(""):
            return "empty string as DLTI key is not allowed"
        if cls.describes_devices and not isinstance(entry.key, StringAttr):
            return f"type as DLTI key is not allowed in #{cls.mnemonic}"
        return f"repeated DLTI key: {entry.key}" if is_repeated else None

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{', '.join(f'{nested(entry.key)} = {nested(entry.value)}' for entry in self.entries)}>"

    def get(self, key: Attribute) -> Attribute | None:
        return next((entry.value for entry in self.entries if entry.key is key), None)


class Map(Table):
    mnemonic = "dlti.map"


class DataLayoutSpec(Table):
    mnemonic = "dlti.dl_spec"


class TargetDeviceSpec(Table):
    mnemonic = "dlti.target_device_spec"
    describes_devices = True


class TargetSystemSpec(Table):
    mnemonic = "dlti.target_system_spec"
    describes_devices = True

    @classmethod
    def _fault_in(cls, entry: Entry, is_repeated: bool) -> str | None:
        if not isinstance(entry.value, TargetDeviceSpec):
            return f"value associated with key {entry.key} is not a DLTI device spec"
        if is_repeated:
            return f"repeated device ID in dlti.target_system_spec: {entry.key}"
        return super()._fault_in(entry, is_repeated)


class FunctionPointerAlignment(Attribute):
    mnemonic = "dlti.function_pointer_alignment"
    alignment: int
    function_dependent: bool

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        reader.expect("<")
        if not 0 <= (alignment := reader.integer()) < 2**64:
            raise reader.error("expected an unsigned 64-bit alignment")
        for token in ",", "function_dependent", "=":
            reader.expect(token)
        function_dependent = read_case(reader, ("true", "false")) == "true"
        reader.expect(">")
        return cls(alignment, function_dependent)

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{self.alignment}, function_dependent = {str(self.function_dependent).lower()}>"


def query(op: Operation, keys: Sequence[Attribute]) -> Attribute:
    """Follows the keys through nested tables, from the first table of the nearest op that has one."""
    failure = DiagnosticError("target op of failed DLTI query", op.location)
    if not keys:
        raise failure.note("no keys provided to attempt query with", op.location)
    for owner in op, *op.ancestors():
        if tables := [value for _, value in sorted(owner.attributes.items()) if isinstance(value, Table)]:
            break
    else:
        raise failure.note("no DLTI-queryable attrs on target op or any of its ancestors", op.location)
    found: Attribute = tables[0]
    for position, key in enumerate(keys):
        if not isinstance(found, Table):
            path = ",".join(map(str, keys[:position]))
            raise failure.note(f"got non-DLTI-queryable attribute upon looking up keys [{path}] at op", owner.location)
        if (value := found.get(key)) is None:
            raise failure.note(f"key {key} has no DLTI-mapping per attr: {found}", owner.location)
        found = value
    return found


def stated_index_bitwidth(op: Operation) -> int:
    """By the nearest data layout that has an entry for `index`, or 0."""
    for owner in op, *op.ancestors():
        for layout in owner.attributes.values():
            if isinstance(layout, DataLayoutSpec) and (width := layout.get(TypeAttr(index))) is not None:
                if not isinstance(width, IntegerAttr):
                    raise owner.error("expected integer attribute in the data layout entry for 'index'")
                return width.value
    return 0
