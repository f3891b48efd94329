"""The syntax that function-like ops share."""

from __future__ import annotations

from typing import Self

from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.graph import Region
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import FunctionType
from payload_ir.schema.functions import FunctionLike, attribute_dictionaries
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Argument, Reader

_IN_THE_SIGNATURE = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")


class FunctionSyntax(FunctionLike, CustomSyntax):
    """`private @name(%a: t {attrs}) -> (u {attrs}) attributes {...} { body }`"""

    @classmethod
    def read(cls, reader: Reader) -> Self:
        def annotated_type() -> tuple[Type, dict[str, Attribute]]:
            return reader.type(), reader.attr_dict()

        def parameter() -> Argument:
            if reader.peek("%"):
                return reader.argument(None, attributes=True)
            unnamed = Argument("", reader.offset, reader.location(), *annotated_type())
            reader.optional_location()
            return unnamed

        visibility = next(filter(reader.accept, ("public", "private", "nested")), None)
        name = reader.symbol_name()
        parameters = reader.separated(parameter, "()")
        if odd := next((p for p in parameters if bool(p.name) != bool(parameters[0].name)), None):
            raise reader.error("expected either all parameters or none to have a name", odd.offset)
        results = []
        if reader.accept("->"):
            results = reader.separated(annotated_type, "()") if reader.peek("(") else [(reader.type(), {})]
        attributes = reader.attr_dict(keyword=True)
        if inferred := next((key for key in _IN_THE_SIGNATURE[:3] if key in attributes), None):
            raise reader.op_error(f"'{inferred}' is an inferred attribute and should not be specified")
        body = Region()
        if reader.peek("{") and not reader.peek("{-#"):
            start, body = reader.offset, reader.region([p for p in parameters if p.name])
            if not body.blocks:
                raise reader.error("expected non-empty function body", start)
        return cls(
            sym_name=name,
            sym_visibility=visibility,
            function_type=FunctionType(tuple(p.type for p in parameters), tuple(type for type, _ in results)),
            arg_attrs=attribute_dictionaries([p.attributes for p in parameters]),
            res_attrs=attribute_dictionaries([found for _, found in results]),
            body=body,
            attributes=attributes,
        )

    def print(self, printer: Printer) -> str:
        inputs, results = self.function_type.inputs, self.function_type.results
        if self.body.blocks:
            parameters = [printer.argument(a, self.argument_attributes(a.position)) for a in self.body.entry.arguments]
        else:
            parameters = [
                printer.term(t) + printer.dictionary(self.argument_attributes(i)) for i, t in enumerate(inputs)
            ]
        if any(map(self.result_attributes, range(len(results)))):
            annotated = (printer.term(t) + printer.dictionary(self.result_attributes(i)) for i, t in enumerate(results))
            arrow = f" -> ({', '.join(annotated)})"
        else:
            arrow = printer.result_types(results)
        visibility = f" {self.sym_visibility}" if self.sym_visibility else ""
        text = f"{visibility} {SymbolRefAttr(self.sym_name)}({', '.join(parameters)}){arrow}"
        text += printer.attr_dict(self, _IN_THE_SIGNATURE, keyword=True)
        return f"{text} {printer.region(self.body, arguments=False)}" if self.body.blocks else text
