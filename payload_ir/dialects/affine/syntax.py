"""How maps and their operands are read and spelled."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects.affine.operands import BoundMap
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.types import index
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


def read_inputs(reader: Reader, affine_map: AffineMap) -> tuple[Value, ...]:
    """`(%dim, ...)[%symbol, ...]`"""
    dims = reader.operands("()")
    symbols = reader.operands("[]") if reader.peek("[") else []
    if (len(dims), len(symbols)) != (affine_map.num_dims, affine_map.num_symbols):
        raise reader.op_error(
            f"dimension or symbol index mismatch: expected {affine_map.num_dims} dimensions "
            f"and {affine_map.num_symbols} symbols, but got {len(dims)} and {len(symbols)}"
        )
    return tuple(reader.check_type(value, index) for value in (*dims, *symbols))


def print_inputs(printer: Printer, bound: BoundMap) -> str:
    return f"({printer.values(bound.dims)})" + (f"[{printer.values(bound.symbols)}]" if bound.symbols else "")


def read_applied(reader: Reader) -> BoundMap:
    """`#map(%dim, ...)[%symbol, ...]`"""
    start, affine_map = reader.offset, reader.attribute()
    if not isinstance(affine_map, AffineMap):
        raise reader.error("invalid kind of attribute specified: expected an affine map", start)
    return BoundMap(affine_map, read_inputs(reader, affine_map))


def print_applied(printer: Printer, bound: BoundMap) -> str:
    return printer.term(bound.map) + print_inputs(printer, bound)


def read_subscripts(reader: Reader, brackets: str = "[]") -> BoundMap:
    """`[%i + 1, symbol(%n)]`, or without `brackets` one expression."""
    affine_map, dims, symbols = reader.affine_exprs_of_values(brackets)
    return BoundMap(
        affine_map, tuple(reader.check_type(reader.operand_named(*use), index) for use in (*dims, *symbols))
    )


def print_subscripts(printer: Printer, bound: BoundMap) -> Sequence[str]:
    dims = [printer.value(dim) for dim in bound.dims]
    symbols = [f"symbol({printer.value(symbol)})" for symbol in bound.symbols]
    return [result.print(dims, symbols) for result in bound.map.results]


def read_element(reader: Reader) -> tuple[Value, BoundMap]:
    """`%buffer[subscripts]`"""
    return reader.operand(), read_subscripts(reader)


def print_element(printer: Printer, buffer: Value, subscripts: BoundMap) -> str:
    return f"{printer.value(buffer)}[{', '.join(print_subscripts(printer, subscripts))}]"
