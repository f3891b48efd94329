"""The types that LLVM has besides builtin numbers and vectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.ir.terms import NestedPrinter, TermReader, Type
from payload_ir.ir.types import ElementType, FloatType, IntegerType, VectorType
from payload_ir.schema.constraints import Constraint, instance_of, scalar_or_elementwise

_MAX_NESTING = 64


class LLVMType(Type):
    """A type of this dialect. Inside another such type, it is written without its `!llvm.`."""

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        return cls.read_nested(reader, 0)

    @classmethod
    def read_nested(cls, reader: TermReader, depth: int) -> Self:
        return cls()


def _read_member(reader: TermReader, depth: int) -> Type:
    if depth > _MAX_NESTING:
        raise reader.error(f"LLVM types nest more than {_MAX_NESTING} deep")
    for kind in (PointerType, StructType, ArrayType, FunctionType, VoidType):
        if reader.accept(kind.mnemonic.removeprefix("llvm.")):
            return kind.read_nested(reader, depth + 1)
    return reader.type()


def _print_member(type: Type, nested: NestedPrinter) -> str:
    return nested(type).removeprefix("!llvm.")


class VoidType(LLVMType):
    mnemonic = "llvm.void"


class PointerType(LLVMType, ElementType):
    mnemonic = "llvm.ptr"
    address_space: int = 0

    @classmethod
    def read_nested(cls, reader: TermReader, depth: int) -> Self:
        if not reader.accept("<"):
            return cls()
        space = reader.integer()
        reader.expect(">")
        return cls(space)

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{self.address_space}>" if self.address_space else ""


class ArrayType(LLVMType):
    mnemonic = "llvm.array"
    length: int
    element: Type

    @classmethod
    def read_nested(cls, reader: TermReader, depth: int) -> Self:
        reader.expect("<")
        if (length := reader.integer()) < 0:
            raise reader.error("expected a length that is not negative")
        reader.expect("x")
        element = _read_member(reader, depth)
        reader.expect(">")
        return cls(length, element)

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{self.length} x {_print_member(self.element, nested)}>"


class StructType(LLVMType):
    mnemonic = "llvm.struct"
    members: tuple[Type, ...]
    packed: bool = False

    @classmethod
    def read_nested(cls, reader: TermReader, depth: int) -> Self:
        reader.expect("<")
        if reader.peek('"'):
            raise reader.error("named LLVM structs are not supported: list the members alone")
        packed = reader.accept("packed")
        members = reader.separated(lambda: _read_member(reader, depth), "()")
        reader.expect(">")
        return cls(tuple(members), packed)

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{'packed ' * self.packed}({', '.join(_print_member(member, nested) for member in self.members)})>"


class FunctionType(LLVMType):
    mnemonic = "llvm.func"
    result: Type
    inputs: tuple[Type, ...]
    is_variadic: bool = False

    @property
    def results(self) -> tuple[Type, ...]:
        return () if self.result is VOID else (self.result,)

    @classmethod
    def read_nested(cls, reader: TermReader, depth: int) -> Self:
        reader.expect("<")
        result = _read_member(reader, depth)
        inputs = reader.separated(lambda: None if reader.accept("...") else _read_member(reader, depth), "()")
        if None in inputs[:-1]:
            raise reader.error("expected '...' to come last")
        reader.expect(">")
        return cls(result, tuple(filter(None, inputs)), None in inputs)

    def print_body(self, nested: NestedPrinter) -> str:
        inputs = [*(_print_member(type, nested) for type in self.inputs), *["..."] * self.is_variadic]
        return f"<{_print_member(self.result, nested)} ({', '.join(inputs)})>"


VOID, PTR = VoidType(), PointerType()


def is_compatible(type: Type) -> bool:
    """Whether LLVM IR has values of this type."""
    match type:
        case IntegerType():
            return not type.signedness
        case FloatType():
            return type.keyword in ("bf16", "f16", "f32", "f64", "f80", "f128")
        case VectorType():
            return type.rank == 1 and is_compatible(type.element)
        case ArrayType():
            return is_compatible(type.element)
        case StructType():
            return all(map(is_compatible, type.members))
    return isinstance(type, PointerType)


def member_at(type: Type, position: Sequence[int]) -> Type | None:
    """The type that indices lead to inside nested structs and arrays."""
    for index in position:
        if isinstance(type, StructType) and 0 <= index < len(type.members):
            type = type.members[index]
        elif isinstance(type, ArrayType) and 0 <= index < type.length:
            type = type.element
        else:
            return None
    return type


def lanes_of(type: Type) -> tuple[int, bool] | None:
    """The length of a vector, and whether it is scalable."""
    return (type.shape[0], type.scalable[0]) if isinstance(type, VectorType) else None


def scalars_in(type: Type) -> int:
    """How many numbers nested arrays and vectors hold."""
    if isinstance(type, ArrayType):
        return type.length * scalars_in(type.element)
    return type.element_count if isinstance(type, VectorType) else 1


def _compatible(within: Constraint) -> Constraint:
    return Constraint(within.description, lambda type: within.accepts(type) and is_compatible(type))


COMPATIBLE = Constraint("LLVM dialect-compatible type", is_compatible)
POINTER = instance_of("LLVM pointer type", PointerType)
AGGREGATE = _compatible(instance_of("LLVM aggregate type", StructType, ArrayType))
VECTOR = _compatible(instance_of("LLVM dialect-compatible vector type", VectorType))
INTEGERS = _compatible(scalar_or_elementwise("signless integer or vector of them", instance_of("", IntegerType)))
FLOATS = _compatible(scalar_or_elementwise("floating point LLVM type or vector of them", instance_of("", FloatType)))
POINTERS = _compatible(scalar_or_elementwise("LLVM pointer type or vector of them", POINTER))
