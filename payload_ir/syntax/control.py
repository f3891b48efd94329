"""Pieces of syntax that the loops and conditionals of several dialects share."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.graph import Operation, Region, Value
from payload_ir.ir.terms import Type
from payload_ir.schema.traits import ImplicitTerminator
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Argument, Reader


def read_carried(reader: Reader, keyword: str) -> tuple[list[Argument], list[Value], list[Type]]:
    """`keyword(%argument = %init, ...) -> (types)`, or nothing."""
    if not reader.accept(keyword):
        return [], [], []
    arguments, inits = reader.assignments()
    types = reader.result_types()
    if len(types) != len(inits):
        raise reader.op_error("mismatch in number of loop-carried values and defined values")
    reader.type_assignments(arguments, inits, types)
    return arguments, inits, types


def print_carried(printer: Printer, keyword: str, arguments: Sequence[Value], inits: Sequence[Value]) -> str:
    if not inits:
        return ""
    return f" {keyword}{printer.assignments(arguments, inits)} -> ({printer.types_of(inits)})"


def print_body(printer: Printer, op: Operation, region: Region) -> str:
    """A region whose arguments have been named already, and whose terminator matters only if `op` has results."""
    return printer.region(region, arguments=False, terminator=bool(op.results))


def read_branches(reader: Reader, kind: type[ImplicitTerminator]) -> tuple[Region, Region]:
    """`{...} else {...}`. Without `else`, the second region has no block."""
    then_region = kind.terminated(reader.region())
    return then_region, kind.terminated(reader.region()) if reader.accept("else") else Region()


def print_branches(printer: Printer, op: Operation) -> str:
    return " else ".join(print_body(printer, op, region) for region in op.regions if region.blocks)
