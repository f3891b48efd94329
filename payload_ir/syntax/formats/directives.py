"""Pieces of syntax, written in code, that a format calls as `custom<name>(...)`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from payload_ir.ir.attributes import quote
from payload_ir.ir.graph import Value
from payload_ir.schema.mixed import Mixed, merge_mixed, split_mixed

if TYPE_CHECKING:
    from payload_ir.syntax.printer import Printer
    from payload_ir.syntax.reader import Reader


class Directive(NamedTuple):
    """Found by name among the attributes of the op's class, or in `SHARED`.

    `read(reader, *references)` gives a tuple with the Python value of each parameter that is no `ref(...)`.
    `print(printer, *parameters)` gets them all. Where it gives no text, no space is printed either.
    """

    read: Callable[..., tuple[Any, ...]]
    print: Callable[..., str]


def read_mixed(reader: Reader, brackets: str = "[]") -> list[Mixed]:
    """`[%a, 4]`"""
    return reader.separated(lambda: reader.operand() if reader.peek("%") else read_int64(reader), brackets)


def read_int64(reader: Reader) -> int:
    start = reader.offset
    number = reader.integer()
    if not -(2**63) < number < 2**63:
        raise reader.error("integer value too large", start)
    return number


def print_mixed(printer: Printer, items: Sequence[Mixed], brackets: str = "[]") -> str:
    text = ", ".join(str(item) if isinstance(item, int) else printer.value(item) for item in items)
    return f"{brackets[0]}{text}{brackets[1]}"


def mixed_list(brackets: str) -> Directive:
    """Takes `($dynamic_values, $static_numbers)`."""

    def print_list(printer: Printer, dynamic: Sequence[Value], static: Sequence[int] | None) -> str:
        return print_mixed(printer, merge_mixed(static or (), dynamic), brackets)

    return Directive(lambda reader: split_mixed(read_mixed(reader, brackets))[::-1], print_list)


def read_named_operands(reader: Reader) -> tuple[list[Value], list[str]]:
    """`{"name" = %value, ...}`, or nothing. Gives the values and their names."""

    def entry() -> tuple[str, Value]:
        name = reader.string()
        reader.expect("=")
        return name, reader.operand()

    entries = reader.separated(entry, "{}") if reader.peek("{") else []
    return [value for _, value in entries], [name for name, _ in entries]


def print_named_operands(printer: Printer, values: Sequence[Value], names: Sequence[str]) -> str:
    entries = ", ".join(f"{quote(name)} = {printer.value(value)}" for name, value in zip(names, values, strict=True))
    return entries and f"{{{entries}}}"


SHARED = {"mixed": mixed_list("[]"), "mixed_in_parentheses": mixed_list("()")}
