"""Reads ops, blocks and regions."""

from __future__ import annotations

from typing import NamedTuple

from payload_ir.ir.attributes import DictionaryAttr
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Block, BlockArgument, Operation, Region, UnregisteredOp, Value
from payload_ir.ir.location import UNKNOWN, Location, Source
from payload_ir.ir.terms import Attribute, Type
from payload_ir.schema.op import Op
from payload_ir.schema.registry import Registry
from payload_ir.syntax.bytecode import BytecodeSource, encoding
from payload_ir.syntax.bytecode.encoding import Cursor, Section, Version
from payload_ir.syntax.bytecode.properties import read_properties
from payload_ir.syntax.bytecode.resources import read_resources
from payload_ir.syntax.bytecode.tables import Tables
from payload_ir.syntax.bytecode.term_decoder import TermDecoder, expect
from payload_ir.syntax.limits import MAX_OPS, MAX_REGION_DEPTH
from payload_ir.syntax.reader import Reader
from payload_ir.syntax.scopes import UNSTATED
from payload_ir.syntax.term_reader import TermParser


class _OpKind(NamedTuple):
    name: str
    declaration: type[Op] | None
    was_registered: bool
    """Whether the writer knew the op, and so stored its properties in the op's own way."""


class _Values:
    """The values in sight by number. Each open region has a run of numbers, which it fills in order."""

    def __init__(self) -> None:
        self.slots: list[Value | None] = []
        self.next = 0


class BytecodeReader:
    def __init__(self, source: BytecodeSource, registry: Registry, allow_unregistered: bool) -> None:
        self._tables = Tables(source)
        self._version = self._tables.version
        blobs, self.resources = read_resources(self._tables)
        self._terms = TermDecoder(
            self._tables, blobs, lambda text: TermParser(text, registry, allow_unregistered), len(source.data)
        )
        self._registry = registry
        self._text_reader = Reader(Source(source.name), registry, allow_unregistered)
        self._kinds: dict[tuple[str, str, bool], _OpKind] = {}
        self._properties: dict[tuple[Cursor, type[Op]], dict[str, Attribute]] = {}
        self._values = _Values()
        self._used_early: dict[Value, Value] = {}
        """For the stand-in of each value that was used before its definition, the value."""
        self._depth = self._op_count = 0
        self._allowance = self._tables.section(Section.IR).remaining
        """How many more blocks and values the regions can announce, since each takes a byte at least."""

    def top_level_block(self) -> Block:
        cursor, block = self._tables.section(Section.IR), Block()
        self._block(cursor, block, [])
        cursor.finish(Section.IR.title)
        for op in {user: None for stand_in in self._used_early for user in stand_in.users}:
            op.relink([self._used_early.get(operand, operand) for operand in op.operands], op.successors)
        return block

    # Ops

    def _operation(self, cursor: Cursor, block: Block, targets: list[Block]) -> None:
        self._op_count += 1
        if self._op_count > MAX_OPS:
            raise cursor.error(f"the input has more than {MAX_OPS} ops")
        entry, parts = cursor.pick(self._tables.op_names, "op name"), cursor.byte()
        location = self._terms.location(cursor)
        kind = self._kinds.get(entry) or self._kinds.setdefault(entry, self._find_kind(*entry, location))
        attributes = self._dictionary(cursor) if parts & encoding.HAS_ATTRIBUTES else {}
        properties = cursor.pick(self._tables.properties, "property set") if parts & encoding.HAS_PROPERTIES else None
        result_types = cursor.items(self._terms.type) if parts & encoding.HAS_RESULTS else ()
        operands = cursor.items(self._operand) if parts & encoding.HAS_OPERANDS else ()
        successors = cursor.items(lambda _: cursor.pick(targets, "block")) if parts & encoding.HAS_SUCCESSORS else ()
        if parts & encoding.HAS_USE_ORDERS:
            _skip_use_orders(cursor, len(result_types))
        region_count, is_isolated = cursor.flagged() if parts & encoding.HAS_REGIONS else (0, False)
        regions = [Region() for _ in self._announced(cursor, region_count)]
        op: Operation
        if kind.declaration is None:
            op = unknown = UnregisteredOp.create(operands, result_types, attributes, regions, successors, location)
            unknown.name = kind.name
            unknown.properties = self._unknown_properties(properties, kind) if properties else None
        else:
            stated = self._declared_properties(properties, kind.declaration, kind.was_registered) if properties else {}
            attributes = kind.declaration.definition.stored_defaults | attributes | stated
            op = kind.declaration.create(operands, result_types, attributes, regions, successors, location)
        block.append(op)
        for result in op.results:
            self._define(cursor, result)
        if regions:
            self._regions(cursor, regions, is_isolated)

    def _find_kind(self, dialect: str, rest: str, was_registered: bool, location: Location) -> _OpKind:
        name = f"{dialect}.{rest}" if rest else dialect
        declaration = self._registry.find("op", name)
        if declaration is None:
            try:
                self._text_reader.check_unregistered(name)
            except DiagnosticError as error:
                error.diagnostics[0].location = location
                raise
        return _OpKind(name, declaration, was_registered)

    def _dictionary(self, cursor: Cursor) -> dict[str, Attribute]:
        return expect(cursor, self._terms.attribute(cursor), DictionaryAttr).as_dict()

    def _declared_properties(self, stored: Cursor, kind: type[Op], was_registered: bool) -> dict[str, Attribute]:
        if not was_registered:
            return self._dictionary(stored.copy())
        if (stored, kind) not in self._properties:
            self._properties[stored, kind] = read_properties(stored.copy(), kind, self._version, self._terms)
        return self._properties[stored, kind]

    def _unknown_properties(self, stored: Cursor, kind: _OpKind) -> Attribute:
        if kind.was_registered:
            raise stored.error(f"the unknown op '{kind.name}' has its own encoding for its properties").advise(
                "write the file with --emit-bytecode-version=4, or as text with --mlir-print-op-generic"
            )
        return self._terms.attribute(stored.copy())

    # Values

    def _operand(self, cursor: Cursor) -> Value:
        number, slots = cursor.number(), self._values.slots
        value = slots[number] = cursor.pick(slots, "value", number) or Value(UNSTATED)
        return value

    def _define(self, cursor: Cursor, value: Value) -> None:
        values = self._values
        if values.next == len(values.slots):
            raise cursor.error("a region defines more values than it announces")
        if stand_in := values.slots[values.next]:
            self._used_early[stand_in] = value
        values.slots[values.next] = value
        values.next += 1

    # Regions

    def _announced(self, cursor: Cursor, count: int) -> range:
        self._allowance -= count
        if self._allowance < 0:
            raise cursor.error(f"the file has no room for {count} more regions, blocks or values")
        return range(count)

    def _regions(self, cursor: Cursor, regions: list[Region], is_isolated: bool) -> None:
        if self._depth == MAX_REGION_DEPTH:
            raise cursor.error(f"regions are nested more than {MAX_REGION_DEPTH} deep")
        has_section = is_isolated and self._version >= Version.REGION_SECTIONS
        inner = cursor.section(Section.IR)[1] if has_section else cursor
        outer_values = self._values
        self._values = _Values() if is_isolated else outer_values
        self._depth += 1
        for region in regions:
            self._region(inner, region)
        self._depth -= 1
        self._values = outer_values
        if has_section:
            inner.finish("the regions of an op")

    def _region(self, cursor: Cursor, region: Region) -> None:
        for position in self._announced(cursor, cursor.number()):
            region.link(Block(), position)
        if not region.blocks:
            return
        values = self._values
        outer_next, first = values.next, len(values.slots)
        values.slots += [None] * len(self._announced(cursor, cursor.number()))
        values.next = first
        for block in region.blocks:
            self._block(cursor, block, region.blocks)
        if values.next != len(values.slots):
            raise cursor.error("a region defines fewer values than it announces")
        del values.slots[first:]
        values.next = outer_next

    def _block(self, cursor: Cursor, block: Block, targets: list[Block]) -> None:
        op_count, has_arguments = cursor.flagged()
        if has_arguments:
            block.set_arguments(BlockArgument(type, 0, block, place) for type, place in cursor.items(self._argument))
            for argument in block.arguments:
                self._define(cursor, argument)
            if self._version >= Version.USE_LIST_ORDERS and cursor.byte():
                _skip_use_orders(cursor, len(block.arguments))
        for _ in cursor.counted(op_count):
            self._operation(cursor, block, targets)

    def _argument(self, cursor: Cursor) -> tuple[Type, Location]:
        is_optional = self._version >= Version.OPTIONAL_ARGUMENT_LOCATIONS
        index, has_location = cursor.flagged() if is_optional else (cursor.number(), True)
        return self._terms.type(cursor, index), self._terms.location(cursor) if has_location else UNKNOWN


def _skip_use_orders(cursor: Cursor, value_count: int) -> None:
    """The order of a value's uses has no meaning, and a text does not keep it either."""
    for _ in cursor.counted(cursor.number() if value_count > 1 else 1):
        if value_count > 1:
            cursor.number()
        for _ in cursor.counted(cursor.flagged()[0]):
            cursor.number()
