"""Where buffers come from: the heap, the stack and globals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.dialects.memref.views import verify_identity_layouts, verify_same_space
from payload_ir.dialects.shaped.sizes import of_rank_one, verify_dynamic_sizes, verify_same_element
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.attributes import UNIT
from payload_ir.ir.elements import ElementsAttr
from payload_ir.ir.graph import Region, Value, types_of
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import DYNAMIC, MemRefType, StridedLayout, TensorType
from payload_ir.schema import (
    ALLOCATE,
    ALLOCATE_ON_STACK,
    FREE,
    Allocation,
    AllocationScope,
    GlobalAccess,
    GlobalBuffer,
    HasParent,
    ImplicitTerminator,
    Op,
    Pure,
    RecursiveEffects,
    RegionBranch,
    ReturnLike,
    attribute,
    flag,
    operand,
    optional_operand,
    region,
    result_of,
    variadic_operand,
    variadic_result,
)
from payload_ir.schema.constraints import ANY, ANY_MEMREF, INDEX, MEMREF
from payload_ir.schema.kinds import ALIGNMENT, ANY_ATTR, SYMBOL, type_attr_of
from payload_ir.schema.mixed import Mixed, merge_mixed
from payload_ir.schema.symbols import Symbols, SymbolUser
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


def symbol_count(type: MemRefType) -> int:
    """How many values an allocation of the type needs for its layout."""
    if isinstance(type.layout, StridedLayout):
        return (type.layout.offset, *type.layout.strides).count(DYNAMIC)
    return type.layout.num_symbols if isinstance(type.layout, AffineMap) else 0


class AllocLike(Allocation, syntax="`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($result)"):
    dynamic_sizes: Sequence[Value] = variadic_operand(INDEX)
    symbols: Sequence[Value] = variadic_operand(INDEX)
    alignment: int | None = attribute(ALIGNMENT, default=None)
    result: Value = result_of(MEMREF)

    @classmethod
    def of(cls, type: MemRefType, dynamic_sizes: Sequence[Value] = (), alignment: int | None = None) -> Self:
        return cls(dynamic_sizes=dynamic_sizes, alignment=alignment, result_types=[type])

    @property
    def type(self) -> MemRefType:
        return self.result.type_as(MemRefType)

    @property
    def sizes(self) -> list[Mixed]:
        return merge_mixed(self.type.shape, self.dynamic_sizes)

    def verify(self) -> None:
        verify_dynamic_sizes(self, self.type, self.dynamic_sizes)
        if len(self.symbols) != (expected := symbol_count(self.type)):
            raise self.error(
                f"symbol operand count does not equal memref symbol count: expected {expected}, got {len(self.symbols)}"
            )


class Alloc(AllocLike, name="memref.alloc"):
    result: Value = result_of(MEMREF, effect=ALLOCATE, hint="alloc")


class Alloca(AllocLike, name="memref.alloca"):
    result: Value = result_of(MEMREF, effect=ALLOCATE_ON_STACK, hint="alloca")

    def verify(self) -> None:
        if self.enclosing(AllocationScope) is None:
            raise self.error("requires an ancestor op with AutomaticAllocationScope trait")


class Realloc(
    Op, name="memref.realloc", syntax="$source (`(` $dynamic_size^ `)`)? attr-dict `:` type($source) `to` type($result)"
):
    source: Value = operand(of_rank_one(MEMREF, ANY), effect=FREE)
    dynamic_size: Value | None = optional_operand(INDEX)
    alignment: int | None = attribute(ALIGNMENT, default=None)
    result: Value = result_of(of_rank_one(MEMREF, ANY), effect=ALLOCATE)

    def verify(self) -> None:
        verify_identity_layouts(self, self.source, self.result)
        verify_same_space(self, self.source, self.result)
        verify_same_element(self, self.source, self.result)
        verify_dynamic_sizes(self, self.result.type_as(MemRefType), self.operands[1:])


class Dealloc(Op, name="memref.dealloc", syntax="$memref attr-dict `:` type($memref)"):
    memref: Value = operand(ANY_MEMREF, effect=FREE)


class AllocaScopeReturn(
    ReturnLike, Pure, HasParent, name="memref.alloca_scope.return", syntax="attr-dict ($values^ `:` type($values))?"
):
    values: Sequence[Value] = variadic_operand()

    parents = ("memref.alloca_scope",)


class AllocaScope(
    AllocationScope, RegionBranch, RecursiveEffects, ImplicitTerminator, CustomSyntax, name="memref.alloca_scope"
):
    body: Region = region()
    outputs: Sequence[Value] = variadic_result()

    terminator_class = AllocaScopeReturn

    @classmethod
    def read(cls, reader: Reader) -> AllocaScope:
        types, body = reader.result_types(), cls.terminated(reader.region())
        return cls(body=body, attributes=reader.attr_dict(), result_types=types)

    def print(self, printer: Printer) -> str:
        results = f" -> ({printer.types(types_of(self.results))})" if self.results else ""
        return f" {results} {printer.region(self.body)}{printer.attr_dict(self)}"

    def verify(self) -> None:
        if self.body.entry.arguments:
            raise self.error("region should have no arguments")


def _read_contents(reader: Reader) -> tuple[MemRefType, Attribute | None]:
    start, type = reader.offset, reader.type()
    if not isinstance(type, MemRefType) or not type.is_static:
        raise reader.error(f"type should be static shaped memref, but got '{type}'", start)
    if not reader.accept("="):
        return type, None
    return type, UNIT if reader.accept("uninitialized") else reader.attribute(TensorType(type.shape, type.element))


def _print_contents(printer: Printer, type: MemRefType, value: Attribute | None) -> str:
    text = printer.term(type)
    if isinstance(value, ElementsAttr):
        return f"{text} = {printer.term(value).removesuffix(f' : {printer.term(value.type)}')}"
    return text if value is None else f"{text} = uninitialized"


class Global(
    GlobalBuffer,
    name="memref.global",
    syntax="($sym_visibility^)? (`constant` $constant^)? $sym_name `:` "
    "custom<contents>($type, $initial_value) attr-dict",
):
    type: MemRefType = attribute(type_attr_of(MemRefType))
    initial_value: Attribute | None = attribute(ANY_ATTR, default=None)
    """Elements; the unit attribute if it is uninitialized; None if it is defined in another module."""
    constant: bool = flag()
    alignment: int | None = attribute(ALIGNMENT, default=None)

    contents = Directive(_read_contents, _print_contents)

    @property
    def is_constant(self) -> bool:
        return self.constant

    def access(self) -> GetGlobal:
        return GetGlobal(symbol=self.sym_name, result_types=[self.type])

    def verify(self) -> None:
        type, value = self.type, self.initial_value
        if not type.is_static:
            raise self.error(f"type should be static shaped memref, but got '{type}'")
        if isinstance(value, ElementsAttr):
            if (value.type.shape, value.type.element) != (type.shape, type.element):
                raise self.error(f"initial value of type '{value.type}' does not fit '{type}'")
        elif value not in (None, UNIT):
            raise self.error(f"initial value should be a unit or elements attribute, but got {value}")


class GetGlobal(GlobalAccess, Pure, SymbolUser, name="memref.get_global", syntax="$symbol `:` type($result) attr-dict"):
    symbol: str = attribute(SYMBOL, key="name")
    result: Value = result_of(MEMREF)

    @property
    def global_name(self) -> str:
        return self.symbol

    def verify_symbols(self, symbols: Symbols) -> None:
        found = symbols.resolve(self, self.symbol)
        if not isinstance(found, Global):
            raise self.error(f"'{self.symbol}' does not reference a valid global memref")
        if found.type is not self.result.type:
            raise self.error(
                f"result type '{self.result.type}' does not match type '{found.type}' of the global @{self.symbol}"
            )
