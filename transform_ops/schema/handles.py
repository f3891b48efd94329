"""The three kinds of handle, and the types that narrow what each may point at."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NewType, Self

from payload_ir.ir.affine import AffineMap
from payload_ir.ir.attributes import IntegerAttr, TypeAttr, quote
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.location import Location
from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader, Type
from payload_ir.ir.types import IntegerType
from payload_ir.schema.constraints import Constraint
from payload_ir.syntax.printer import print_op
from payload_ir.syntax.spellings import SPELLINGS

OpHandle = NewType("OpHandle", Value)
ValueHandle = NewType("ValueHandle", Value)
Param = NewType("Param", Value)

Entity = Operation | Value | Attribute
"""One thing that a handle points at."""


class HandleType(Type):
    holds: ClassVar[type[Entity]]

    def check(self, payload: Sequence[Entity], handle: Location) -> None:
        """Raises a DiagnosticError if the type does not allow one of the entities."""


class OpHandleType(HandleType):
    holds: ClassVar[type[Entity]] = Operation


class ValueHandleType(HandleType):
    holds: ClassVar[type[Entity]] = Value


class ParamType(HandleType):
    holds: ClassVar[type[Entity]] = Attribute


def same_kind(left: Type, right: Type) -> bool:
    return isinstance(left, HandleType) and isinstance(right, HandleType) and left.holds is right.holds


class AnyOp(OpHandleType):
    mnemonic = "transform.any_op"


class PdlOperation(OpHandleType):
    mnemonic = "pdl.operation"


class NamedOp(OpHandleType):
    mnemonic = "transform.op"
    op_name: str

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        reader.expect("<")
        name = reader.string()
        reader.expect(">")
        return cls(SPELLINGS.names.get(name, name))

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{quote(self.op_name)}>"

    def check(self, payload: Sequence[Entity], handle: Location) -> None:
        for op in payload:
            if isinstance(op, Operation) and op.name != self.op_name:
                message = f"incompatible payload operation name expected {self.op_name} vs {op.name} -> {brief(op)}"
                raise DiagnosticError(message, handle).note("payload operation", op.location)


class AnyValue(ValueHandleType):
    mnemonic = "transform.any_value"


class AnyParam(ParamType):
    mnemonic = "transform.any_param"


class IntegerParam(ParamType):
    mnemonic = "transform.param"
    integer: IntegerType

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        reader.expect("<")
        integer = reader.type()
        if not isinstance(integer, IntegerType) or integer.width > 64:
            raise reader.error("only supports integer types with width <=64")
        reader.expect(">")
        return cls(integer)

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{self.integer}>"

    def check(self, payload: Sequence[Entity], handle: Location) -> None:
        for attribute in payload:
            if not isinstance(attribute, IntegerAttr):
                raise DiagnosticError(f"expected parameter to be an integer attribute, got {attribute}", handle)
            if attribute.type is not self.integer:
                raise DiagnosticError(
                    f"expected the type of the parameter attribute ('{attribute.type}') "
                    f"to match the parameter type ('{self.integer}')",
                    handle,
                )


class _ParamOfOneKind(ParamType):
    kind: ClassVar[type[Attribute]]
    noun: ClassVar[str]

    def check(self, payload: Sequence[Entity], handle: Location) -> None:
        for attribute in payload:
            if not isinstance(attribute, self.kind):
                raise DiagnosticError(f"expected {self.noun} attribute, got {attribute}", handle)


class TypeParam(_ParamOfOneKind):
    mnemonic, kind, noun = "transform.type", TypeAttr, "type"


class AffineMapParam(_ParamOfOneKind):
    mnemonic, kind, noun = "transform.affine_map", AffineMap, "affine map"


ANY_OP, ANY_VALUE, ANY_PARAM = AnyOp(), AnyValue(), AnyParam()


def brief(op: Operation) -> str:
    """The first line of an op in generic form, for a message."""
    return print_op(op, generic=True, local_scope=True).partition("\n")[0]


def handle_to(name: str) -> Constraint:
    return Constraint(f"Transform IR handle to {name} operations", lambda type: type is NamedOp(name))
