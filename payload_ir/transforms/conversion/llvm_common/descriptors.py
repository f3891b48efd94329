"""The structs that stand for memrefs, and the addresses of their elements.

ranked      (allocated, aligned, offset, sizes[rank], strides[rank])
unranked    (rank, address of a ranked descriptor)

`allocated` is what gets freed. Element i, j lies at `aligned + offset + i * strides[0] + j * strides[1]`.
"""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import llvm
from payload_ir.dialects.memref.layouts import layout_of
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, AnyMemRefType, MemRefType, UnrankedMemRefType
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.conversion.llvm_common.builder import LLVMBuilder

ALLOCATED, ALIGNED, OFFSET, SIZES, STRIDES = range(5)

_POINTER_BYTES = 8

NOT_ALLOCATED = 0xDEADBEEF
"""The allocated pointer of a global, which stands out when it is freed by mistake."""

MALLOC_ALIGNMENT = 16


class Descriptor:
    """Reads the fields of a ranked memref. Each method builds the ops that do so."""

    def __init__(self, builder: LLVMBuilder, type: MemRefType, struct: Value) -> None:
        self.builder = builder
        self.type = type
        self.struct = struct

    @classmethod
    def of(cls, builder: LLVMBuilder, memref: Value) -> Descriptor:
        """The descriptor of a memref that is not converted yet."""
        return cls(builder, memref.type_as(MemRefType), builder.converted(memref))

    @classmethod
    def new(cls, builder: LLVMBuilder, type: MemRefType, allocated: Value, aligned: Value, offset: Mixed) -> Descriptor:
        """A descriptor whose sizes and strides are still to be set."""
        made = cls(builder, type, builder.struct(builder.converted_type(type), [allocated, aligned]))
        made.set(offset, OFFSET)
        return made

    def set(self, number: Mixed, *position: int) -> None:
        self.struct = self.builder.with_member(self.struct, self.builder.index(number), *position)

    def with_dims(self, sizes: Sequence[Mixed], strides: Sequence[Mixed]) -> Value:
        """Sets all sizes and strides, and gives the struct."""
        for dim, (size, stride) in enumerate(zip(sizes, strides, strict=True)):
            self.set(size, SIZES, dim)
            self.set(stride, STRIDES, dim)
        return self.struct

    def allocated(self) -> Value:
        return self.builder.member(self.struct, ALLOCATED)

    def aligned(self) -> Value:
        return self.builder.member(self.struct, ALIGNED)

    def offset(self) -> Value:
        return self.builder.member(self.struct, OFFSET)

    def size(self, dim: int) -> Value:
        return self.builder.member(self.struct, SIZES, dim)

    def stride(self, dim: int) -> Value:
        return self.builder.member(self.struct, STRIDES, dim)

    def fields(self) -> list[Value]:
        """All its pointers and numbers, in the order in which a function takes them."""
        dims = range(self.type.rank)
        return [self.allocated(), self.aligned(), self.offset(), *map(self.size, dims), *map(self.stride, dims)]

    def mixed_offset(self) -> Mixed:
        """A number where the type has one, like `mixed_size` and `mixed_stride`."""
        return self.offset() if (known := layout_of(self.type).offset) == DYNAMIC else known

    def mixed_size(self, dim: int) -> Mixed:
        return self.size(dim) if (known := self.type.shape[dim]) == DYNAMIC else known

    def mixed_stride(self, dim: int) -> Mixed:
        return self.stride(dim) if (known := layout_of(self.type).strides[dim]) == DYNAMIC else known

    @property
    def element(self) -> Type:
        return self.builder.converted_type(self.type.element)

    def first_address(self) -> Value:
        """The address of the element whose indices are all zero."""
        aligned, offset = self.aligned(), self.mixed_offset()
        return aligned if offset == 0 else self.builder.advance(aligned, self.builder.index(offset), self.element)

    def address(self, indices: Sequence[Value], *, in_bounds: bool = False) -> Value:
        """Of the element at converted indices. `in_bounds` promises LLVM that there is such an element."""
        builder, strides = self.builder, layout_of(self.type).strides
        base, position, index = self.first_address(), None, builder.types.index_type
        overflow = no_wrap = frozenset[str]()
        if in_bounds:
            ascends = self.type.layout is None or min(strides, default=0) >= 0  # a dynamic stride may be negative
            overflow, no_wrap = (_NSW | _NUW, _INBOUNDS | _NUW) if ascends else (_NSW, _INBOUNDS)
        for dim, term in enumerate(indices):
            if strides[dim] != 1:
                term = builder.instruction(
                    llvm.Mul, (term, builder.index(self.mixed_stride(dim))), index, overflow=overflow
                )
            position = builder.instruction(llvm.Add, (position, term), index, overflow=overflow) if position else term
        return builder.value(llvm.GetElementPtr.of(base, [position], self.element, no_wrap)) if position else base

    def load_index(self, position: Value) -> Value:
        """An element of a list of integers, as an index."""
        element = self.builder.load(self.address([position], in_bounds=True), self.element)
        return self.builder.resize(element, self.builder.types.index_type)


_NSW, _NUW, _INBOUNDS = frozenset({"nsw"}), frozenset({"nuw"}), frozenset({"inbounds"})


def element_address(builder: LLVMBuilder, memref: Value, indices: Sequence[Value], *, in_bounds: bool = False) -> Value:
    """`Descriptor.address` for a memref and indices that are not converted yet: MLIR's `getStridedElementPtr`."""
    descriptor = Descriptor.of(builder, memref)
    return descriptor.address([builder.converted(index) for index in indices], in_bounds=in_bounds)


class UnrankedDescriptor:
    """Reads an unranked memref, whose ranked descriptor lies in memory."""

    def __init__(self, builder: LLVMBuilder, type: UnrankedMemRefType, struct: Value) -> None:
        self.builder = builder
        self.type = type
        self.struct = struct

    @classmethod
    def of(cls, builder: LLVMBuilder, memref: Value) -> UnrankedDescriptor:
        return cls(builder, memref.type_as(UnrankedMemRefType), builder.converted(memref))

    @classmethod
    def new(cls, builder: LLVMBuilder, type: AnyMemRefType, rank: Value, ranked: Value) -> UnrankedDescriptor:
        unranked = UnrankedMemRefType(type.element, type.memory_space)
        return cls(builder, unranked, builder.struct(builder.converted_type(unranked), [rank, ranked]))

    def rank(self) -> Value:
        return self.builder.member(self.struct, 0)

    def ranked(self) -> Value:
        """The address of the ranked descriptor."""
        return self.builder.member(self.struct, 1)

    def fields(self) -> list[Value]:
        return [self.rank(), self.ranked()]

    def size(self, dim: Value) -> Value:
        builder, index = self.builder, self.builder.types.index_type
        head = llvm.StructType((self._pointer, self._pointer, index))
        offset = builder.value(llvm.GetElementPtr.of(self.ranked(), [0, OFFSET], head))
        return builder.load(builder.advance(offset, builder.binary(llvm.Add, builder.index(1), dim), index), index)

    def byte_count(self) -> Value:
        """The size of the ranked descriptor: two pointers, and 1 + 2 * rank indices."""
        builder = self.builder
        index_bytes = -(-builder.types.index_type.width // 8)
        one, two, index_size, pointer_size = map(builder.index, (1, 2, index_bytes, _POINTER_BYTES))
        pointers = builder.binary(llvm.Mul, two, pointer_size)
        numbers = builder.binary(llvm.Add, builder.binary(llvm.Mul, two, self.rank()), one)
        return builder.binary(llvm.Add, pointers, builder.binary(llvm.Mul, numbers, index_size))

    @property
    def _pointer(self) -> Type:
        pointer = self.builder.types.pointer_to(self.type)
        assert pointer is not None
        return pointer

    def address_of(self, ranked: Value, field: int) -> Value:
        """Where `ALLOCATED`, `ALIGNED`, `OFFSET` or the first of the `SIZES` lies. The strides follow the sizes."""
        if field != SIZES:
            return self.builder.advance(ranked, field, self._pointer) if field else ranked
        index = self.builder.types.index_type
        head = llvm.StructType((self._pointer, self._pointer, index, index))
        return self.builder.value(llvm.GetElementPtr.of(ranked, [0, SIZES], head))

    def pointer(self, ranked: Value, field: int) -> Value:
        """The `ALLOCATED` or the `ALIGNED` pointer."""
        return self.builder.load(self.address_of(ranked, field), self._pointer)


def pointers_of(builder: LLVMBuilder, memref: Value, fields: Sequence[int] = (ALLOCATED, ALIGNED)) -> list[Value]:
    """The allocated and the aligned pointer of a memref, ranked or not, that is not converted yet."""
    if isinstance(memref.type, MemRefType):
        return [builder.member(builder.converted(memref), field) for field in fields]
    descriptor = UnrankedDescriptor.of(builder, memref)
    ranked = descriptor.ranked()
    return [descriptor.pointer(ranked, field) for field in fields]
