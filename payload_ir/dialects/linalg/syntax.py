"""Pieces of syntax that structured ops share."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from payload_ir.dialects.linalg.structured import Structured
from payload_ir.ir.attributes import DictionaryAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute
from payload_ir.schema.definition import SEGMENTS
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class Operands(NamedTuple):
    inputs: list[Value]
    inits: list[Value]
    attributes: dict[str, Attribute]


def read_operands(reader: Reader) -> Operands:
    """`<{properties}> {attributes} ins(...) outs(...)`, any of which may be missing."""
    attributes: dict[str, Attribute] = {}
    if reader.accept("<"):
        properties = reader.attribute()
        if not isinstance(properties, DictionaryAttr):
            raise reader.op_error("expected a dictionary of properties")
        attributes = properties.as_dict()
        reader.expect(">")
    attributes |= reader.attr_dict() if not _at_region(reader) else {}
    return Operands(_read_group(reader, "ins"), _read_group(reader, "outs"), attributes)


def _at_region(reader: Reader) -> bool:
    """Tells the body of an op without operands from a dictionary."""
    start = reader.offset
    found = reader.accept("{") and (reader.peek("^") or reader.peek("%") or reader.peek("linalg.yield"))
    reader.offset = start
    return found


def _read_group(reader: Reader, keyword: str) -> list[Value]:
    if not reader.accept(keyword):
        return []
    reader.expect("(")
    values = reader.typed_operands()
    reader.expect(")")
    return values


def print_operands(op: Structured, printer: Printer) -> str:
    groups = (("ins", op.inputs), ("outs", op.inits))
    return "".join(f" {keyword}({printer.typed_values(values)})" for keyword, values in groups if values)


def print_attributes(op: Structured, printer: Printer, skip: Container[str] = ()) -> str:
    """Unlike `Printer.attr_dict`, this shows a default value that was stated."""
    return printer.dictionary({key: attr for key, attr in op.attributes.items() if key != SEGMENTS and key not in skip})
