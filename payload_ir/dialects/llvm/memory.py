"""Stack allocations, addresses and accesses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.dialects.llvm.attributes import ATOMIC_OPERATION, NO_FLAGS, NO_WRAP, ORDERING
from payload_ir.dialects.llvm.types import COMPATIBLE, INTEGERS, POINTER, POINTERS, PTR, StructType
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import VectorType, i1
from payload_ir.schema import (
    ALLOCATE_ON_STACK,
    READ,
    WRITE,
    Effect,
    Op,
    Pure,
    attribute,
    flag,
    operand,
    result_of,
    variadic_operand,
)
from payload_ir.schema.constraints import SIGNLESS_INTEGER, SameType
from payload_ir.schema.kinds import ALIGNMENT, DENSE_I32S, TYPE_ATTR
from payload_ir.schema.mixed import Mixed
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.formats.directives import print_mixed, read_mixed
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

_DYNAMIC_INDEX = -(2**31)
_SAME = SameType(COMPATIBLE)


class _Aligned(Op):
    alignment: int | None = attribute(ALIGNMENT, default=None)


class Alloca(
    _Aligned, name="llvm.alloca", syntax="$count `x` $element attr-dict `:` functional-type(operands, results)"
):
    count: Value = operand(SIGNLESS_INTEGER)
    element: Type = attribute(TYPE_ATTR, key="elem_type")
    result: Value = result_of(POINTER, effect=ALLOCATE_ON_STACK)

    def infer_result_types(self) -> Sequence[Type]:
        return [PTR]


class GetElementPtr(Pure, CustomSyntax, name="llvm.getelementptr"):
    base: Value = operand(POINTERS)
    dynamic_indices: Sequence[Value] = variadic_operand(INTEGERS)
    static_indices: Sequence[int] = attribute(DENSE_I32S, key="rawConstantIndices")
    element: Type = attribute(TYPE_ATTR, key="elem_type")
    no_wrap: frozenset[str] = attribute(NO_WRAP, key="noWrapFlags", default=NO_FLAGS)
    result: Value = result_of(POINTERS)

    @classmethod
    def of(cls, base: Value, indices: Sequence[Mixed], element: Type, no_wrap: frozenset[str] = NO_FLAGS) -> Self:
        """Numbers among the indices must fit in 32 bits. With a vector of indices it gives a vector of pointers."""
        dynamic = [index for index in indices if isinstance(index, Value)]
        vector = next((index.type for index in dynamic if isinstance(index.type, VectorType)), None)
        return cls(
            base=base,
            dynamic_indices=dynamic,
            static_indices=[index if isinstance(index, int) else _DYNAMIC_INDEX for index in indices],
            element=element,
            no_wrap=no_wrap,
            result_types=[vector.with_element(base.type) if vector and POINTER.accepts(base.type) else base.type],
        )

    @property
    def indices(self) -> list[Mixed]:
        dynamic = iter(self.dynamic_indices)
        return [next(dynamic) if index == _DYNAMIC_INDEX else index for index in self.static_indices]

    @classmethod
    def read(cls, reader: Reader) -> Self:
        no_wrap = NO_FLAGS if reader.peek("%") else NO_WRAP.decode(NO_WRAP.read(reader))
        base, indices, attributes = reader.operand(), read_mixed(reader), reader.attr_dict()
        if any(isinstance(index, int) and abs(index) >= 2**31 for index in indices):
            raise reader.op_error("expected constant indices that fit in 32 bits")
        reader.expect(":")
        signature = reader.function_type()
        reader.check_types([base, *(index for index in indices if isinstance(index, Value))], signature.inputs)
        reader.expect(",")
        op = cls.of(base, indices, reader.type(), no_wrap)
        return cls.create(op.operands, signature.results, op.attributes | attributes)

    def print(self, printer: Printer) -> str:
        flags = f" {NO_WRAP.print(NO_WRAP.encode(self.no_wrap), str)}" if self.no_wrap else ""
        address = printer.value(self.base) + print_mixed(printer, self.indices)
        attributes = printer.attr_dict(self, self.definition.property_keys)
        return f"{flags} {address}{attributes} : {printer.signature(self.operands, self.results)}, " + printer.term(
            self.element
        )

    def verify(self) -> None:
        if list(self.static_indices).count(_DYNAMIC_INDEX) != len(self.dynamic_indices):
            raise self.error("expected as many dynamic indices as specified in 'rawConstantIndices'")


class _Access(_Aligned):
    ordering: str = attribute(ORDERING, default="not_atomic")
    volatile: bool = flag(key="volatile_")
    nontemporal: bool = flag()

    def verify(self) -> None:
        if self.ordering != "not_atomic":
            raise self.error("with an atomic ordering is not supported")


class Load(
    _Access,
    name="llvm.load",
    syntax="(`volatile` $volatile^)? $address attr-dict `:` type($address) `->` type($result)",
):
    address: Value = operand(POINTER)
    result: Value = result_of(COMPATIBLE)

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ), Effect(WRITE)] if self.volatile else [Effect(READ)]


class Store(
    _Access,
    name="llvm.store",
    syntax="(`volatile` $volatile^)? $value `,` $address attr-dict `:` type($value) `,` type($address)",
):
    value: Value = operand(COMPATIBLE)
    address: Value = operand(POINTER)

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE)]


class AtomicRMW(
    _Aligned,
    name="llvm.atomicrmw",
    syntax="$operation $address `,` $value $ordering attr-dict `:` type($address) `,` type($value)",
):
    operation: str = attribute(ATOMIC_OPERATION, key="bin_op")
    address: Value = operand(POINTER)
    value: Value = operand(_SAME)
    ordering: str = attribute(ORDERING)
    result: Value = result_of(_SAME)


class CmpXchg(
    _Aligned,
    name="llvm.cmpxchg",
    syntax="""$address `,` $expected `,` $value $success_ordering $failure_ordering attr-dict
        `:` type($address) `,` type($value)""",
):
    """Gives the old value, and whether it was replaced."""

    address: Value = operand(POINTER)
    expected: Value = operand(_SAME)
    value: Value = operand(_SAME)
    success_ordering: str = attribute(ORDERING)
    failure_ordering: str = attribute(ORDERING)
    result: Value = result_of(COMPATIBLE)

    def infer_result_types(self) -> Sequence[Type]:
        return [StructType((self.value.type, i1))]
