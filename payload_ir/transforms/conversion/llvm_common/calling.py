"""How lowered functions take their arguments and give their results.

Value             As an argument                   As a result
ranked memref     each field of its descriptor     its descriptor
unranked memref   its rank and an address          its descriptor, whose ranked part the caller frees
memref, bare      its aligned pointer              its allocated pointer

Several results go in one struct.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from payload_ir.dialects import llvm, memref
from payload_ir.dialects.memref.layouts import layout_of
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value, types_of
from payload_ir.ir.terms import Type
from payload_ir.ir.types import MemRefType, UnrankedMemRefType, i8
from payload_ir.rewriting.conversion import NotConvertible
from payload_ir.transforms.conversion.llvm_common.builder import LLVMBuilder, inserted_member
from payload_ir.transforms.conversion.llvm_common.descriptors import ALIGNED, ALLOCATED, Descriptor, UnrankedDescriptor


@dataclass(frozen=True)
class CallingConvention:
    """How values cross a call. The types that its methods take are those before conversion."""

    builder: LLVMBuilder
    bare: bool

    def argument_types(self, type: Type) -> Sequence[Type]:
        if (types := self.builder.types.argument_types(type, bare=self.bare)) is None:
            self.builder.converted_type(type)
            raise NotConvertible(f"a bare pointer does not tell the sizes, strides and offset of '{type}'")
        return types

    def result_type(self, types: Sequence[Type]) -> Type:
        for type in types:
            self.argument_types(type)
        result = self.builder.types.result_type(types, bare=self.bare)
        assert result is not None
        return result

    def unpack(self, type: Type, value: Value) -> Sequence[Value]:
        """The arguments that stand for a converted value."""
        if self.bare:
            self.argument_types(type)
        if isinstance(type, MemRefType):
            descriptor = Descriptor(self.builder, type, value)
            return [descriptor.aligned()] if self.bare else descriptor.fields()
        if isinstance(type, UnrankedMemRefType):
            return UnrankedDescriptor(self.builder, type, value).fields()
        return [value]

    def pack(self, type: Type, arguments: Sequence[Value]) -> Value:
        """The reverse of `unpack`."""
        if isinstance(type, UnrankedMemRefType):
            return UnrankedDescriptor.new(self.builder, type, *arguments).struct
        if not isinstance(type, MemRefType):
            return arguments[0]
        if self.bare:
            layout, (pointer,) = layout_of(type), arguments
            made = Descriptor.new(self.builder, type, pointer, pointer, layout.offset)
            return made.with_dims(type.shape, layout.strides)
        allocated, aligned, offset, *dims = arguments
        made = Descriptor.new(self.builder, type, allocated, aligned, offset)
        return made.with_dims(dims[: type.rank], dims[type.rank :])

    def send(self, results: Sequence[Value]) -> Value:
        """The one value that a function returns for these, which are not converted yet."""
        members = list(map(self._sent, results))
        return self.builder.struct(self.result_type(types_of(results)), members) if len(members) > 1 else members[0]

    def _sent(self, result: Value) -> Value:
        builder, value = self.builder, self.builder.converted(result)
        if isinstance(result.type, UnrankedMemRefType):
            return self._moved(result.type, value, to_heap=True)
        if not (self.bare and isinstance(result.type, MemRefType)):
            return value
        if _has_two_pointers(result, value):
            raise Refusal(
                "a bare pointer cannot return a buffer whose elements do not start where its allocation does",
                builder.location,
            )
        return builder.member(value, ALLOCATED)

    def receive(self, types: Sequence[Type], returned: Value) -> list[Value]:
        """The reverse of `send`."""
        values = [self.builder.member(returned, n) for n in range(len(types))] if len(types) > 1 else [returned]
        for position, type in enumerate(types):
            if isinstance(type, UnrankedMemRefType):
                values[position] = self._moved(type, values[position], to_heap=False)
            elif self.bare:
                values[position] = self.pack(type, [values[position]])
        return values

    def _moved(self, type: UnrankedMemRefType, value: Value, *, to_heap: bool) -> Value:
        """The ranked part of a descriptor lies on a stack, which a return would pull from under it."""
        builder = self.builder
        old = UnrankedDescriptor(builder, type, value)
        size = old.byte_count()
        if to_heap:
            target: Value = builder.call(builder.runtime_name("malloc"), [size], llvm.PTR).results[0]
        else:
            target = builder.value(llvm.Alloca(count=size, element=i8))
        builder.copy_bytes(target, source := old.ranked(), size)
        if not to_heap:
            builder.call(builder.runtime_name("free"), [source])
        struct = builder.poison(value.type)
        return builder.with_member(builder.with_member(struct, old.rank(), 0), target, 1)


def _has_two_pointers(buffer: Value, descriptor: Value) -> bool:
    """Whether its allocated and its aligned pointer are known to be computed separately, so that they may differ."""
    made = buffer.producer
    if isinstance(made, memref.GetGlobal | memref.View) or (isinstance(made, memref.Alloc) and made.alignment):
        return True
    return inserted_member(descriptor, ALLOCATED) is not inserted_member(descriptor, ALIGNED) and isinstance(
        getattr(inserted_member(descriptor, ALIGNED), "producer", None), llvm.IntToPtr | llvm.GetElementPtr
    )
