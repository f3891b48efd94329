"""The elements of a format. Each reads its piece of an op's text, and prints it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from payload_ir.ir.attributes import UNIT
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Region, types_of
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import FunctionType
from payload_ir.schema.kinds import FLAG
from payload_ir.schema.op import Op
from payload_ir.schema.slots import Arity, AttributeSlot, Slot
from payload_ir.syntax.formats.directives import Directive

if TYPE_CHECKING:
    from payload_ir.syntax.printer import Printer
    from payload_ir.syntax.reader import Reader


class Parts:
    """What has been read of an op so far."""

    __slots__ = ("attributes", "fields", "types")

    def __init__(self) -> None:
        self.fields: dict[str, Any] = {}
        self.types: dict[str, Any] = {}
        self.attributes: dict[str, Attribute] = {}


class Element:
    space = ""
    """What is printed before it."""

    def read(self, reader: Reader, parts: Parts) -> None:
        raise NotImplementedError

    def print(self, op: Op, printer: Printer) -> str:
        raise NotImplementedError

    def try_read(self, reader: Reader, parts: Parts) -> bool:
        """As the first element of an optional group, which is absent if this does not read."""
        start = reader.offset
        try:
            self.read(reader, parts)
        except DiagnosticError:
            reader.offset = start
        return reader.offset != start

    def is_present(self, op: Op) -> bool:
        """As the anchor of an optional group."""
        return False


def print_all(elements: Sequence[Element], op: Op, printer: Printer) -> str:
    return "".join([element.print(op, printer) for element in elements])


class Literal(Element):
    def __init__(self, text: str) -> None:
        self.text = text

    def read(self, reader: Reader, parts: Parts) -> None:
        reader.expect(self.text)

    def try_read(self, reader: Reader, parts: Parts) -> bool:
        return reader.accept(self.text)

    def print(self, op: Op, printer: Printer) -> str:
        return self.space + self.text


class Spacing(Element):
    """A space or a new line that is printed, or nothing in the place of the usual space."""

    def __init__(self, text: str) -> None:
        self.text = text

    def read(self, reader: Reader, parts: Parts) -> None:
        pass

    def print(self, op: Op, printer: Printer) -> str:
        return f"\n{printer.indent}" if self.text == "\\n" else self.text


class Variable(Element):
    """One field of the op. `operands` and `results` count as variadic fields."""

    def __init__(self, slot: Slot) -> None:
        self.field = slot.field
        self.arity = slot.arity

    def value_in(self, op: Op) -> Any:
        return getattr(op, self.field)

    def items_in(self, op: Op) -> Sequence[Any]:
        value = self.value_in(op)
        return value if self.arity is Arity.VARIADIC else () if value is None else (value,)

    def store(self, parts: Parts, value: Any) -> None:
        parts.fields[self.field] = value

    def stored(self, parts: Parts) -> Any:
        return parts.fields.get(self.field)

    def is_present(self, op: Op) -> bool:
        return bool(self.items_in(op))


class _Marked(Variable):
    """A field whose items each start with one character, so it is plain to see whether there are any."""

    mark: str

    def read_item(self, reader: Reader) -> object:
        raise NotImplementedError

    def read(self, reader: Reader, parts: Parts) -> None:
        if self.arity is Arity.ONE:
            parts.fields[self.field] = self.read_item(reader)
        else:
            self.try_read(reader, parts)

    def try_read(self, reader: Reader, parts: Parts) -> bool:
        if present := reader.peek(self.mark):
            parts.fields[self.field] = (
                self.read_items(reader) if self.arity is Arity.VARIADIC else self.read_item(reader)
            )
        return present

    def read_items(self, reader: Reader) -> Sequence[object]:
        return reader.separated(lambda: self.read_item(reader))


class Operands(_Marked):
    mark = "%"

    def read_item(self, reader: Reader) -> object:
        return reader.operand()

    def read_items(self, reader: Reader) -> Sequence[object]:
        return reader.operands()

    def print(self, op: Op, printer: Printer) -> str:
        return self.space + printer.values(self.items_in(op))


class Successors(_Marked):
    mark = "^"

    def read_item(self, reader: Reader) -> object:
        return reader.successor()

    def print(self, op: Op, printer: Printer) -> str:
        return self.space + ", ".join(map(printer.successor, self.items_in(op)))


class Regions(_Marked):
    mark = "{"

    def read_item(self, reader: Reader) -> Region:
        return reader.region()

    def is_present(self, op: Op) -> bool:
        return any(region.blocks for region in self.items_in(op))

    def print(self, op: Op, printer: Printer) -> str:
        return self.space + ", ".join(map(printer.region, self.items_in(op)))


class Types(Variable):
    def value_in(self, op: Op) -> Any:
        value = getattr(op, self.field)
        return types_of(value) if self.arity is Arity.VARIADIC else value and value.type

    def store(self, parts: Parts, value: Any) -> None:
        parts.types[self.field] = value

    def stored(self, parts: Parts) -> Any:
        return parts.types.get(self.field)

    def read(self, reader: Reader, parts: Parts) -> None:
        if self.arity is Arity.ONE:
            parts.types[self.field] = reader.type()
        else:
            parts.types[self.field] = reader.types() if self.arity is Arity.VARIADIC else reader.optional_type()

    def print(self, op: Op, printer: Printer) -> str:
        return self.space + printer.types(self.items_in(op))


class Signature(Element):
    def __init__(self, inputs: Types, outputs: Types) -> None:
        self.inputs = inputs
        self.outputs = outputs

    def read(self, reader: Reader, parts: Parts) -> None:
        signature = reader.function_type()
        for side, types in ((self.inputs, signature.inputs), (self.outputs, signature.results)):
            if side.arity is Arity.VARIADIC:
                side.store(parts, types)
            elif len(types) == 1 or (side.arity is Arity.OPTIONAL and not types):
                side.store(parts, types[0] if types else None)
            else:
                raise reader.op_error(f"expected one type for '{side.field}', but got {len(types)}")

    def print(self, op: Op, printer: Printer) -> str:
        signature = FunctionType(tuple(self.inputs.items_in(op)), tuple(self.outputs.items_in(op)))
        return self.space + printer.term(signature)


class AttributeVariable(Variable):
    def __init__(self, slot: AttributeSlot) -> None:
        super().__init__(slot)
        self.slot = slot
        self.qualified = False
        self.guarded = False
        """Whether a literal before it has already shown that it is there."""

    def store(self, parts: Parts, value: Any) -> None:
        if (attribute := self.slot.encode(value)) is not None:
            parts.attributes[self.slot.key] = attribute

    def stored(self, parts: Parts) -> Any:
        attribute = parts.attributes.get(self.slot.key)
        return self.slot.absent_value if attribute is None else self.slot.kind.decode(attribute)

    def read(self, reader: Reader, parts: Parts) -> None:
        if self.arity is Arity.ONE or self.guarded:
            self._read(reader, parts)
        else:
            self.try_read(reader, parts)

    def _read(self, reader: Reader, parts: Parts) -> None:
        kind, start = self.slot.kind, reader.offset
        attribute = UNIT if kind is FLAG else reader.attribute() if self.qualified else kind.read(reader)
        if not kind.accepts(attribute):
            raise reader.error(f"invalid kind of attribute specified: expected {kind.description}", start)
        parts.attributes[self.slot.key] = attribute

    def try_read(self, reader: Reader, parts: Parts) -> bool:
        start = reader.offset
        try:
            self._read(reader, parts)
        except DiagnosticError:
            reader.offset = start
        return reader.offset != start

    def is_present(self, op: Op) -> bool:
        return op.attributes.get(self.slot.key) not in (None, self.slot.default)

    def print(self, op: Op, printer: Printer) -> str:
        attribute = op.attributes.get(self.slot.key, self.slot.default)
        if attribute is None or self.slot.kind is FLAG:
            return ""
        return self.space + (
            printer.term(attribute) if self.qualified else self.slot.kind.print(attribute, printer.term)
        )


class AttributeDictionary(Element):
    def __init__(self, keyword: bool, spelled_elsewhere: set[str]) -> None:
        self.keyword = keyword
        self.spelled_elsewhere = spelled_elsewhere

    def read(self, reader: Reader, parts: Parts) -> None:
        parts.attributes |= reader.attr_dict(keyword=self.keyword)

    def print(self, op: Op, printer: Printer) -> str:
        return printer.attr_dict(op, self.spelled_elsewhere, keyword=self.keyword)


class Custom(Element):
    def __init__(self, directive: Directive, parameters: Sequence[Variable], references: Sequence[Variable]) -> None:
        self.directive = directive
        self.parameters = parameters
        self.references = references
        self.outputs = [parameter for parameter in parameters if parameter not in references]

    def read(self, reader: Reader, parts: Parts) -> None:
        values = self.directive.read(reader, *(reference.stored(parts) for reference in self.references))
        for output, value in zip(self.outputs, values, strict=True):
            output.store(parts, value)

    def is_present(self, op: Op) -> bool:
        return any(output.is_present(op) for output in self.outputs)

    def print(self, op: Op, printer: Printer) -> str:
        text = self.directive.print(printer, *(parameter.value_in(op) for parameter in self.parameters))
        return text and self.space + text


class OptionalGroup(Element):
    def __init__(self, elements: Sequence[Element], anchor: Element, otherwise: Sequence[Element]) -> None:
        self.elements = elements
        self.anchor = anchor
        self.otherwise = otherwise
        self.guard, *self.rest = [element for element in elements if not isinstance(element, Spacing)]
        for element in self.rest:
            if isinstance(element, AttributeVariable):
                element.guarded = True

    def read(self, reader: Reader, parts: Parts) -> None:
        for element in self.rest if self.guard.try_read(reader, parts) else self.otherwise:
            element.read(reader, parts)

    def is_present(self, op: Op) -> bool:
        return self.anchor.is_present(op)

    def print(self, op: Op, printer: Printer) -> str:
        return print_all(self.elements if self.anchor.is_present(op) else self.otherwise, op, printer)


class Clauses(Element):
    """`oilist`: optional groups that each start with a keyword, and may come in any order."""

    def __init__(self, clauses: Sequence[OptionalGroup]) -> None:
        self.clauses = clauses

    def read(self, reader: Reader, parts: Parts) -> None:
        unread = list(self.clauses)
        while clause := next((clause for clause in unread if clause.guard.try_read(reader, parts)), None):
            unread.remove(clause)
            for element in clause.rest:
                element.read(reader, parts)

    def print(self, op: Op, printer: Printer) -> str:
        return print_all(self.clauses, op, printer)
