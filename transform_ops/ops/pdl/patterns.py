"""The ops of a PDL pattern. Each knows how to unify its result with a piece of the payload."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.graph import Operation, OpResult, Region, Value, types_of
from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader, Type
from payload_ir.ir.types import i16
from payload_ir.schema import (
    HasParent,
    IsolatedFromAbove,
    Op,
    Terminator,
    attribute,
    operand,
    optional_operand,
    region,
    result_of,
    variadic_operand,
)
from payload_ir.schema.enums import read_case
from payload_ir.schema.kinds import ANY_ATTR, I32, STRING, SYMBOL_NAME, TYPE_ATTR, array_of, integer_of
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.formats.directives import print_named_operands, read_named_operands
from payload_ir.syntax.printer import Printer
from transform_ops.schema.handles import PdlOperation


class PdlValue(Type):
    mnemonic = "pdl.value"


class PdlType(Type):
    mnemonic = "pdl.type"


class PdlAttribute(Type):
    mnemonic = "pdl.attribute"


class PdlRange(Type):
    mnemonic = "pdl.range"
    of: str

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        reader.expect("<")
        kind = read_case(reader, ("value", "type", "attribute", "operation"))
        reader.expect(">")
        return cls(kind)

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{self.of}>"


class Bindings(dict[Value, object]):
    """What each value of the pattern stands for in one attempt to match."""

    def unify(self, variable: Value | None, entity: object) -> bool:
        """A variable that is absent allows anything."""
        if variable is None:
            return True
        if variable in self:
            return self[variable] == entity
        self[variable] = entity
        return isinstance(variable.producer, Constraining) and variable.producer.allows(entity, self)

    def unify_list(self, variables: Sequence[Value], entities: Sequence[object]) -> bool:
        """One variable may be a range, which takes what the others leave."""
        spread = next((i for i, variable in enumerate(variables) if isinstance(variable.type, PdlRange)), None)
        if spread is not None and (size := len(entities) - len(variables) + 1) >= 0:
            entities = [*entities[:spread], tuple(entities[spread : spread + size]), *entities[spread + size :]]
        return len(variables) == len(entities) and all(map(self.unify, variables, entities))


class Constraining(Op):
    def allows(self, entity: object, bindings: Bindings) -> bool:
        raise NotImplementedError


class TypeVariable(Constraining, name="pdl.type", syntax="attr-dict (`:` $constant^)?"):
    """Matches any type, or the given one."""

    constant: Type | None = attribute(TYPE_ATTR, key="constantType", default=None)
    result: Value = result_of(PdlType())

    def allows(self, entity: object, bindings: Bindings) -> bool:
        return self.constant in (None, entity)


class TypesVariable(Constraining, name="pdl.types", syntax="attr-dict (`:` $constant^)?"):
    """Matches any list of types, or the given one."""

    constant: Sequence[Type] | None = attribute(array_of(TYPE_ATTR), key="constantTypes", default=None)
    result: Value = result_of(PdlRange("type"))

    def allows(self, entity: object, bindings: Bindings) -> bool:
        return self.constant in (None, entity)


class OperandVariable(Constraining, name="pdl.operand", syntax="(`:` $type^)? attr-dict"):
    """Matches one value, of a given type if there is one."""

    type: Value | None = optional_operand(PdlType())
    result: Value = result_of(PdlValue())

    def allows(self, entity: object, bindings: Bindings) -> bool:
        return isinstance(entity, Value) and bindings.unify(self.type, entity.type)


class OperandsVariable(Constraining, name="pdl.operands", syntax="(`:` $types^)? attr-dict"):
    """Matches a list of values, of given types if there are any."""

    types: Value | None = optional_operand(PdlRange("type"))
    result: Value = result_of(PdlRange("value"))

    def allows(self, entity: object, bindings: Bindings) -> bool:
        return isinstance(entity, tuple) and bindings.unify(self.types, types_of(entity))


class AttributeVariable(
    Constraining, name="pdl.attribute", syntax="(`:` $type^)? (`=` $value^)? attr-dict-with-keyword"
):
    """Matches an attribute, with a given type or value if there is one."""

    type: Value | None = optional_operand(PdlType())
    value: Attribute | None = attribute(ANY_ATTR, default=None)
    result: Value = result_of(PdlAttribute())

    def allows(self, entity: object, bindings: Bindings) -> bool:
        has_type = self.type is None or (isinstance(entity, TypedAttr) and bindings.unify(self.type, entity.type))
        return entity is not None and has_type and self.value in (None, entity)


class ResultVariable(Constraining, name="pdl.result", syntax="$index `of` $op attr-dict"):
    """Matches one result of a matched op."""

    op: Value = operand(PdlOperation())
    index: int = attribute(I32)
    result: Value = result_of(PdlValue())

    def allows(self, entity: object, bindings: Bindings) -> bool:
        return isinstance(entity, OpResult) and entity.position == self.index and bindings.unify(self.op, entity.op)


class ResultsVariable(Constraining, name="pdl.results", syntax="`of` $op attr-dict"):
    """Matches all the results of a matched op."""

    op: Value = operand(PdlOperation())
    result: Value = result_of(PdlRange("value"))

    def allows(self, entity: object, bindings: Bindings) -> bool:
        producer = entity[0].producer if isinstance(entity, tuple) and entity else None
        return producer is not None and producer.results == entity and bindings.unify(self.op, producer)


def _print_attributes(printer: Printer, values: Sequence[Value], keys: Sequence[str]) -> str:
    entries = print_named_operands(printer, values, keys)
    return entries and f" {entries}"


class OperationVariable(
    Constraining,
    name="pdl.operation",
    syntax="""($op_name^)? (`(` $inputs^ `:` type($inputs) `)`)?
        ` ` `` custom<named>($attribute_values, $attribute_keys)
        (`->` `(` $types^ `:` type($types) `)`)? attr-dict""",
):
    """Matches an op by its name, operands, attributes and result types."""

    op_name: str | None = attribute(STRING, key="opName", default=None)
    inputs: Sequence[Value] = variadic_operand()
    attribute_values: Sequence[Value] = variadic_operand(PdlAttribute())
    attribute_keys: Sequence[str] = attribute(array_of(STRING), key="attributeValueNames")
    types: Sequence[Value] = variadic_operand()
    result: Value = result_of(PdlOperation())

    named = Directive(read_named_operands, _print_attributes)

    def allows(self, entity: object, bindings: Bindings) -> bool:
        return (
            isinstance(entity, Operation)
            and self.op_name in (None, entity.name)
            and all(map(bindings.unify, self.attribute_values, map(entity.attributes.get, self.attribute_keys)))
            and bindings.unify_list(self.inputs, entity.operands)
            and bindings.unify_list(self.types, types_of(entity.results))
        )

    def verify(self) -> None:
        if len(self.attribute_keys) != len(self.attribute_values):
            raise self.error("expected the same number of attribute values and attribute names")
        for variables in (self.inputs, self.types):
            if sum(isinstance(variable.type, PdlRange) for variable in variables) > 1:
                raise self.error("supports at most one range among its operands, and one among its result types")


class Rewrite(
    Terminator, HasParent, name="pdl.rewrite", syntax="$matched `with` $rewriter attr-dict-with-keyword", segments=True
):
    """Names the op that the pattern is about. Rewriting itself is not supported."""

    matched: Value = operand(PdlOperation())
    external_arguments: Sequence[Value] = variadic_operand()
    rewriter: str = attribute(STRING, key="name")
    body: Region = region("at most one")

    parents = ("pdl.pattern",)


class Pattern(
    IsolatedFromAbove,
    name="pdl.pattern",
    syntax="($sym_name^)? `:` `benefit` `(` $benefit `)` attr-dict-with-keyword $body",
):
    """Describes an op, and the ops that produce its operands, for `transform.pdl_match`."""

    sym_name: str | None = attribute(SYMBOL_NAME, default=None)
    benefit: int = attribute(integer_of(i16))
    body: Region = region()

    default_dialect = "pdl"

    def matches(self, op: Operation) -> bool:
        return Bindings().unify(self.body.entry.terminator.operands[0], op)

    def verify_regions(self) -> None:
        *variables, last = self.body.entry.ops
        if not isinstance(last, Rewrite):
            raise self.error("expected body to terminate with `pdl.rewrite`")
        if odd := next((op for op in variables if not isinstance(op, Constraining)), None):
            raise self.error("expected only `pdl` operations within the pattern body").note("see this op", odd.location)
        if loose := next((op for op in variables if isinstance(op, OperationVariable) and not op.result.is_used), None):
            raise loose.error("is not a producer of the root op: patterns with several roots are not supported")
