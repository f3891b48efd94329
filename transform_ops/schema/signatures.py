"""The ways in which a transform op's format ends: with its attributes, and then its types."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.terms import Type
from payload_ir.ir.types import FunctionType
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

FUNCTIONAL = "attr-dict `:` functional-type(operands, results)"
TARGET_ONLY = "$target attr-dict `:` type($target)"
"""The whole format of an op that has a target and no result."""


def _read(reader: Reader) -> tuple[Type, Sequence[Type]]:
    start, type = reader.offset, reader.type()
    if not isinstance(type, FunctionType):
        return type, ()
    if len(type.inputs) != 1:
        raise reader.error("expected one operand type", start)
    return type.inputs[0], type.results


def _read_at_most_one(reader: Reader) -> tuple[Type, Type | None]:
    start, (operand, results) = reader.offset, _read(reader)
    if len(results) > 1:
        raise reader.error("expected at most one result type", start)
    return operand, results[0] if results else None


def _print(printer: Printer, operand: Type, results: Sequence[Type] | Type | None) -> str:
    types = (results,) if isinstance(results, Type) else tuple(results or ())
    return printer.term(FunctionType((operand,), types) if types else operand)


WITH_RESULTS = Directive(_read, _print)
"""Takes `(type($operand), type($variadic_results))`, and spells `T` if there are no results, else `(T) -> R`."""

WITH_OPTIONAL_RESULT = Directive(_read_at_most_one, _print)
"""Takes `(type($operand), type($optional_result))`."""
