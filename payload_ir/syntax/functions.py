"""The syntax that function-like ops share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, Self

from payload_ir.ir.attributes import DictionaryAttr, SymbolRefAttr
from payload_ir.ir.graph import Region
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import FunctionType
from payload_ir.schema.functions import FunctionLike, attribute_dictionaries
from payload_ir.schema.symbols import VISIBILITIES
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Argument, Reader

_IN_THE_SIGNATURE = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")


class Definition(NamedTuple):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]
    is_variadic: bool
    fields: dict[str, Any]
    """For the op's constructor: all but its type."""


def read_definition(reader: Reader, inferred: Sequence[str], *, variadic: bool = False) -> Definition:
    """From the name to the body. `inferred` are the keys that its dictionary must not state."""

    def annotated_type() -> tuple[Type, dict[str, Attribute]]:
        return reader.type(), reader.attr_dict()

    def parameter() -> Argument | None:
        if variadic and reader.accept("..."):
            if not reader.peek(")"):
                raise reader.error("variadic arguments must be in the end of the argument list")
            return None
        if reader.peek("%"):
            return reader.argument(None, attributes=True)
        unnamed = Argument("", reader.offset, reader.location(), *annotated_type())
        reader.optional_location()
        return unnamed

    name = reader.symbol_name()
    listed = reader.separated(parameter, "()")
    parameters = [each for each in listed if each is not None]
    if odd := next((p for p in parameters if bool(p.name) != bool(parameters[0].name)), None):
        raise reader.error("expected either all parameters or none to have a name", odd.offset)
    results = []
    if reader.accept("->"):
        results = reader.separated(annotated_type, "()") if reader.peek("(") else [(reader.type(), {})]
    attributes = reader.attr_dict(keyword=True)
    if stated := next((key for key in inferred if key in attributes), None):
        raise reader.op_error(f"'{stated}' is an inferred attribute and should not be specified")
    body = Region()
    if reader.peek("{") and not reader.peek("{-#"):
        start, body = reader.offset, reader.region([p for p in parameters if p.name])
        if not body.blocks:
            raise reader.error("expected non-empty function body", start)
    fields = {
        "sym_name": name,
        "arg_attrs": attribute_dictionaries([p.attributes for p in parameters]),
        "res_attrs": attribute_dictionaries([found for _, found in results]),
        "body": body,
        "attributes": attributes,
    }
    inputs = tuple(p.type for p in parameters)
    return Definition(inputs, tuple(type for type, _ in results), len(listed) > len(parameters), fields)


class _Function(Protocol):
    sym_name: str
    arg_attrs: Sequence[DictionaryAttr] | None
    res_attrs: Sequence[DictionaryAttr] | None
    body: Region


def print_signature(
    printer: Printer, function: _Function, inputs: Sequence[Type], results: Sequence[Type], *, variadic: bool = False
) -> str:
    """` @name(%a: t {attrs}) -> (u {attrs})`"""

    def at(dictionaries: Sequence[DictionaryAttr] | None, position: int) -> dict[str, Attribute]:
        return dictionaries[position].as_dict() if dictionaries else {}

    def annotated(types: Sequence[Type], dictionaries: Sequence[DictionaryAttr] | None) -> list[str]:
        return [printer.term(type) + printer.dictionary(at(dictionaries, i)) for i, type in enumerate(types)]

    if function.body.blocks:
        parameters = [printer.argument(a, at(function.arg_attrs, a.position)) for a in function.body.entry.arguments]
    else:
        parameters = annotated(inputs, function.arg_attrs)
    if any(dictionary.entries for dictionary in function.res_attrs or ()):
        arrow = f" -> ({', '.join(annotated(results, function.res_attrs))})"
    else:
        arrow = printer.result_types(results)
    return f" {SymbolRefAttr(function.sym_name)}({', '.join(parameters + ['...'] * variadic)}){arrow}"


class FunctionSyntax(FunctionLike, CustomSyntax):
    """`private @name(%a: t {attrs}) -> (u {attrs}) attributes {...} { body }`"""

    @classmethod
    def read(cls, reader: Reader) -> Self:
        visibility = next(filter(reader.accept, VISIBILITIES), None)
        found = read_definition(reader, _IN_THE_SIGNATURE[:3])
        return cls(sym_visibility=visibility, function_type=FunctionType(found.inputs, found.results), **found.fields)

    def print(self, printer: Printer) -> str:
        text = f" {self.sym_visibility}" if self.sym_visibility else ""
        text += print_signature(printer, self, self.function_type.inputs, self.function_type.results)
        text += printer.attr_dict(self, _IN_THE_SIGNATURE, keyword=True)
        return f"{text} {printer.region(self.body, arguments=False)}" if self.body.blocks else text
