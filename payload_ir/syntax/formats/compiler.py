"""Turns the text of a format into elements, and what they read into an op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from payload_ir.ir.graph import Block, Region, Value
from payload_ir.ir.terms import Type
from payload_ir.schema.conformity import check_attributes
from payload_ir.schema.kinds import FLAG
from payload_ir.schema.op import Op
from payload_ir.schema.slots import Arity, AttributeSlot, OperandSlot, RegionSlot, Slot, SuccessorSlot
from payload_ir.schema.traits import ImplicitTerminator
from payload_ir.syntax.formats import elements
from payload_ir.syntax.formats.directives import SHARED
from payload_ir.syntax.formats.elements import Element, Parts, Types, Variable
from payload_ir.syntax.grammars import Tree, load_grammar

if TYPE_CHECKING:
    from payload_ir.syntax.printer import Printer
    from payload_ir.syntax.reader import Reader


class Format:
    def __init__(self, kind: type[Op], syntax: str | None) -> None:
        assert syntax is not None, f"{kind.name} has no format"
        self._kind = kind
        compiler = _Compiler(kind)
        (tree,) = load_grammar("format").parse(syntax).children
        self._elements = compiler.sequence(tree)
        stated, definition = compiler.stated_types, kind.definition
        if "operands" in stated:
            stated |= {slot.field for slot in definition.operands.slots}
        self._rules = definition.type_rules(stated)
        stated |= {slot.field for slot, _ in self._rules if slot.arity is Arity.ONE}
        self._infers_results = "results" not in stated and any(s.field not in stated for s in definition.results.slots)

    def print(self, op: Op, printer: Printer) -> str:
        return elements.print_all(self._elements, op, printer)

    def read(self, reader: Reader) -> Op:
        parts = Parts()
        for element in self._elements:
            element.read(reader, parts)
        kind, definition = self._kind, self._kind.definition
        operands, attributes = kind.encode_fields(parts.fields, parts.attributes)
        self._complete_types(reader, parts, operands)
        regions = self._regions(parts) if definition.regions.slots else ()
        successors = definition.successors.flatten(parts.fields)[0] if definition.successors.slots else ()
        if self._infers_results:
            draft = kind.create(operands, (), attributes, location=reader.op_location())
            check_attributes(draft)
            return kind.create(operands, draft.infer_result_types(), attributes, regions, successors)
        return kind.create(operands, self._result_types(parts), attributes, regions, successors)

    def _complete_types(self, reader: Reader, parts: Parts, operands: Sequence[Value]) -> None:
        """Derives the types that the text leaves out, and holds each operand to its type."""
        fields, types, slots = parts.fields, parts.types, self._kind.definition.operands.slots
        if "operands" in types:
            reader.check_types(operands, types["operands"])
            types |= {field: value.type for field, value in fields.items() if isinstance(value, Value)}
        for derived, rule in self._rules:
            types[derived.field] = rule(types, parts.attributes)
            if types[derived.field] is None and derived.arity is Arity.ONE:
                raise reader.op_error(f"cannot infer the type of '{derived.field}' of '{self._kind.name}'")
        for slot in slots:
            value, type = fields.get(slot.field), types.get(slot.field)
            if slot.arity is not Arity.VARIADIC:
                if value is not None and type is not None and value.type is not type:
                    reader.check_type(value, type)
            elif type is not None:
                reader.check_types(value or (), [type] * len(value or ()) if isinstance(type, Type) else type)

    def _result_types(self, parts: Parts) -> Sequence[Type]:
        stated: Sequence[Type] | None = parts.types.get("results")
        return self._kind.definition.results.flatten(parts.types)[0] if stated is None else stated

    def _regions(self, parts: Parts) -> list[Region]:
        regions = []
        for slot in self._kind.definition.regions.slots:
            given = parts.fields.get(slot.field)
            if given is None and slot.arity is Arity.ONE:
                regions.append(Region())
            for region in [given] if isinstance(given, Region) else given or ():
                if issubclass(self._kind, ImplicitTerminator):
                    self._kind.terminated(region)
                elif slot.blocks == "one" and not region.blocks:
                    region.link(Block(), 0)
                regions.append(region)
        return regions


_FORMATS: dict[tuple[type[Op], str | None], Format] = {}


def format_of(kind: type[Op], syntax: str | None = None) -> Format:
    """The op's own format, or another over the same fields."""
    if (kind, syntax) not in _FORMATS:
        _FORMATS[kind, syntax] = Format(kind, syntax or kind.syntax)
    return _FORMATS[kind, syntax]


class _Compiler:
    """One method for each rule of format.lark. Order matters, since an element's space depends on the one before."""

    def __init__(self, kind: type[Op]) -> None:
        self._kind = kind
        self.stated_types: set[str] = set()
        self._spelled_keys: set[str] = set()
        self._anchors: list[Element] = []
        self._wants_space = True
        self._after_punctuation = False

    def sequence(self, tree: Any) -> list[Element]:
        return [self._element(child) for child in tree.children]

    def _element(self, tree: Tree) -> Element:
        element: Element = getattr(self, f"_{tree.data}")(*tree.children)
        return element

    def _spaced(self, element: Element) -> Element:
        element.space = " " if self._wants_space or not self._after_punctuation else ""
        self._wants_space, self._after_punctuation = True, False
        return element

    def _literal(self, token: str) -> Element:
        text = token[1:-1]
        if text in ("", " ", "\\n"):
            self._wants_space, self._after_punctuation = False, text != " "
            return elements.Spacing(text)
        literal = elements.Literal(text)
        hugs_the_left = len(text) == 1 and text in (">)}]," if self._after_punctuation else "<>(){}[],")
        literal.space = " " if self._wants_space and not hugs_the_left else ""
        self._wants_space = text not in ("<", "(", "{", "[")
        self._after_punctuation = not (text[0].isalpha() or text[0] == "_")
        return literal

    def _slot(self, name: str) -> Slot:
        if name.startswith("$"):
            return self._kind.definition.slots[name[1:]]
        whole = Slot()
        whole.field, whole.arity = name, Arity.VARIADIC
        return whole

    def _parameter(self, tree: Tree) -> Variable:
        """A variable or its type, as yet without a space."""
        (inner,) = tree.children
        return self._types_of(inner) if tree.data == "type" else self._field(str(inner))

    def _field(self, name: str) -> Variable:
        slot = self._slot(name)
        if isinstance(slot, AttributeSlot):
            self._spelled_keys.add(slot.key)
            return elements.AttributeVariable(slot)
        if isinstance(slot, RegionSlot):
            return elements.Regions(slot)
        if isinstance(slot, SuccessorSlot):
            return elements.Successors(slot)
        assert isinstance(slot, OperandSlot), f"{self._kind.name}: '{slot.field}' can appear only as a type"
        return elements.Operands(slot)

    def _types_of(self, variable: Tree) -> Types:
        types = Types(self._slot(str(variable.children[0])))
        self.stated_types.add(types.field)
        return types

    def _variable(self, name: str) -> Element:
        variable = self._field(name)
        is_unprinted = isinstance(variable, elements.AttributeVariable) and variable.slot.kind is FLAG
        return variable if is_unprinted else self._spaced(variable)

    def _type(self, variable: Tree) -> Element:
        return self._spaced(self._types_of(variable))

    def _functional_type(self, inputs: Tree, outputs: Tree) -> Element:
        return self._spaced(elements.Signature(self._types_of(inputs), self._types_of(outputs)))

    def _qualified(self, inner: Tree) -> Element:
        element = self._element(inner)
        if isinstance(element, elements.AttributeVariable):
            element.qualified = True
        return element

    def _attr_dict(self, token: str) -> Element:
        self._after_punctuation = False
        return elements.AttributeDictionary(token != "attr-dict", self._spelled_keys)

    def _custom(self, token: str, *trees: Tree) -> Element:
        name = token.removeprefix("custom<").removesuffix(">")
        parameters = [self._parameter(tree.children[0] if tree.data == "reference" else tree) for tree in trees]
        references = [p for p, tree in zip(parameters, trees, strict=True) if tree.data == "reference"]
        directive = getattr(self._kind, name, None) or SHARED[name]
        return self._spaced(elements.Custom(directive, parameters, references))

    def _anchor(self, inner: Tree) -> Element:
        self._anchors.append(self._element(inner))
        return self._anchors[-1]

    def _optional(self, present: Tree, absent: Tree | None) -> Element:
        members = self.sequence(present)
        return elements.OptionalGroup(members, self._anchors.pop(), self.sequence(absent) if absent else ())

    def _clauses(self, *trees: Tree) -> Element:
        groups = []
        for tree in trees:
            members = self.sequence(tree)
            anchor = next(member for member in members if isinstance(member, Variable | elements.Custom))
            groups.append(elements.OptionalGroup(members, anchor, ()))
        return elements.Clauses(groups)
