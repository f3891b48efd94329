"""Ops that read and write the elements of buffers."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects.arith.flags import ATOMIC_KIND
from payload_ir.dialects.shaped.sizes import verify_indices, verify_same_element
from payload_ir.ir.graph import Region, Value, types_of
from payload_ir.ir.types import FloatType, MemRefType, index, sizes_compatible
from payload_ir.schema import (
    READ,
    WRITE,
    AsyncStart,
    AsyncWait,
    HasParent,
    Op,
    Pure,
    ReturnLike,
    attribute,
    operand,
    optional_operand,
    region,
    result_of,
    variadic_operand,
)
from payload_ir.schema.constraints import (
    ANY_MEMREF,
    FLOAT,
    INDEX,
    MEMREF,
    SIGNLESS_INTEGER,
    element_of,
    shaped_of,
)
from payload_ir.schema.enums import read_case
from payload_ir.schema.kinds import ALIGNMENT, BOOLEAN, I32
from payload_ir.schema.traits import has_no_effects
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

_NUMBERS = shaped_of(MEMREF, SIGNLESS_INTEGER | FLOAT)


class _WithValue(Op):
    value: Value = operand(element_of("memref"))


class ElementAccess(Op):
    memref: Value = operand(MEMREF)
    indices: Sequence[Value] = variadic_operand(INDEX)

    def verify(self) -> None:
        verify_indices(self, self.memref, self.indices)


class _PlainAccess(ElementAccess):
    nontemporal: bool = attribute(BOOLEAN, default=False, stored=False)
    alignment: int | None = attribute(ALIGNMENT, default=None)


class Load(_PlainAccess, name="memref.load", syntax="$memref `[` $indices `]` attr-dict `:` type($memref)"):
    memref: Value = operand(MEMREF, effect=READ)
    result: Value = result_of(element_of("memref"))


class Store(
    _PlainAccess,
    _WithValue,
    name="memref.store",
    syntax="$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
):
    memref: Value = operand(MEMREF, effect=WRITE)


class Copy(Op, name="memref.copy", syntax="$source `,` $target attr-dict `:` type($source) `to` type($target)"):
    source: Value = operand(ANY_MEMREF, effect=READ)
    target: Value = operand(ANY_MEMREF, effect=WRITE)

    def verify(self) -> None:
        verify_same_element(self, self.source, self.target)
        source, target = self.source.type, self.target.type
        is_ranked = isinstance(source, MemRefType) and isinstance(target, MemRefType)
        if is_ranked and not sizes_compatible(*(value.type_as(MemRefType).shape for value in self.operands)):
            raise self.error("requires the same shape for all operands")


class AtomicRMW(
    ElementAccess,
    _WithValue,
    name="memref.atomic_rmw",
    syntax="$kind $value `,` $memref `[` $indices `]` attr-dict `:` "
    "`(` type($value) `,` type($memref) `)` `->` type($result)",
):
    kind: str = attribute(ATOMIC_KIND)
    memref: Value = operand(_NUMBERS, effect=READ | WRITE)
    result: Value = result_of(element_of("memref"))

    def verify(self) -> None:
        needs_float = self.kind.endswith("f")
        if self.kind != "assign" and needs_float != isinstance(self.value.type, FloatType):
            wanted = "a floating-point" if needs_float else "an integer"
            raise self.error(f"with kind '{self.kind}' expects {wanted} type")


class GenericAtomicRMW(
    ElementAccess, name="memref.generic_atomic_rmw", syntax="$memref `[` $indices `]` `:` type($memref) $body attr-dict"
):
    memref: Value = operand(_NUMBERS, effect=READ | WRITE)
    body: Region = region()
    result: Value = result_of(element_of("memref"))

    def verify(self) -> None:
        if types_of(self.body.entry.arguments) != (self.result.type,):
            raise self.error("expected a single block argument, of the result type")

    def verify_regions(self) -> None:
        if not isinstance(self.body.entry.last, AtomicYield):
            raise self.error(f"expects regions to end with '{AtomicYield.name}'")
        for op in self.body.walk():
            if not has_no_effects(op):
                raise op.error(f"has side effects, which the body of '{self.name}' must not have")


class AtomicYield(ReturnLike, Pure, HasParent, name="memref.atomic_yield", syntax="$value attr-dict `:` type($value)"):
    value: Value = operand()

    parents = ("memref.generic_atomic_rmw",)

    def verify(self) -> None:
        if isinstance(self.parent, GenericAtomicRMW) and self.value.type is not (type := self.parent.result.type):
            raise self.error(f"types mismatch between yield op: '{self.value.type}' and its parent: '{type}'")


def _either(no: str, yes: str) -> Directive:
    """A bool attribute as one of two keywords."""
    return Directive(lambda reader: (read_case(reader, (no, yes)) == yes,), lambda _, truth: yes if truth else no)


class Prefetch(
    ElementAccess,
    name="memref.prefetch",
    syntax="$memref `[` $indices `]` `,` custom<intent>($is_write) `,` `locality` `<` $locality `>` `,` "
    "custom<cache>($is_data_cache) attr-dict `:` type($memref)",
):
    memref: Value = operand(MEMREF, effect=WRITE)
    is_write: bool = attribute(BOOLEAN, key="isWrite")
    locality: int = attribute(I32.where("from 0 to 3", lambda level: 0 <= level <= 3), key="localityHint")
    is_data_cache: bool = attribute(BOOLEAN, key="isDataCache")

    intent, cache = _either("read", "write"), _either("instr", "data")


class DmaStart(AsyncStart, CustomSyntax, name="memref.dma_start", segments=False):
    source: Value = operand(MEMREF)
    source_indices: Sequence[Value] = variadic_operand(INDEX)
    target: Value = operand(MEMREF)
    target_indices: Sequence[Value] = variadic_operand(INDEX)
    element_count: Value = operand(INDEX)
    tag: Value = operand(MEMREF)
    tag_indices: Sequence[Value] = variadic_operand(INDEX)
    stride: Value | None = optional_operand(INDEX)
    elements_per_stride: Value | None = optional_operand(INDEX)

    @property
    def tag_operands(self) -> Sequence[Value]:
        return self.tag, *self.tag_indices

    @property
    def transferred(self) -> Sequence[Value]:
        return self.source, self.target

    def operand_sizes(self) -> Sequence[int]:
        """The ranks of the three buffers say how many indices follow each."""
        sizes: list[int] = []
        for scalars_before in (0, 0, 1):
            sizes += [1] * scalars_before
            type = self.operands[sum(sizes)].type if sum(sizes) < len(self.operands) else None
            sizes += [1, type.rank if isinstance(type, MemRefType) else 0]
        return [*sizes, *[int(len(self.operands) > sum(sizes))] * 2]

    @classmethod
    def read(cls, reader: Reader) -> DmaStart:
        accesses, operands = [], []
        for is_tag in (False, False, True):
            if is_tag:
                operands.append(reader.operand())
                reader.expect(",")
            accesses.append(access := [reader.operand(), *reader.operands("[]")])
            operands += access
            if not is_tag:
                reader.expect(",")
        operands += reader.operands() if reader.accept(",") else []
        attributes = reader.attr_dict()
        reader.expect(":")
        buffers = [buffer for buffer, *_ in accesses]
        reader.check_types(buffers, reader.separated(reader.type))
        for value in operands:
            if value not in buffers:
                reader.check_type(value, index)
        return cls.create(operands, attributes=attributes)

    def print(self, printer: Printer) -> str:
        def access(buffer: Value, indices: Sequence[Value]) -> str:
            return f"{printer.value(buffer)}[{printer.values(indices)}]"

        parts = [access(self.source, self.source_indices), access(self.target, self.target_indices)]
        parts += [printer.value(self.element_count), access(self.tag, self.tag_indices)]
        parts += [printer.value(value) for value in (self.stride, self.elements_per_stride) if value]
        buffers = self.source, self.target, self.tag
        return f" {', '.join(parts)}{printer.attr_dict(self)} : {printer.types_of(buffers)}"


class DmaWait(
    AsyncWait, name="memref.dma_wait", syntax="$tag `[` $tag_indices `]` `,` $element_count attr-dict `:` type($tag)"
):
    tag: Value = operand(MEMREF)
    tag_indices: Sequence[Value] = variadic_operand(INDEX)
    element_count: Value = operand(INDEX)

    @property
    def tag_operands(self) -> Sequence[Value]:
        return self.tag, *self.tag_indices

    def verify(self) -> None:
        verify_indices(self, self.tag, self.tag_indices)
