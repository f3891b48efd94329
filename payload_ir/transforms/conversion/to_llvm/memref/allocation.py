"""Buffers on the heap, on the stack and in globals."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from payload_ir.dialects import llvm, memref
from payload_ir.dialects.memref.layouts import layout_of as strided_layout_of
from payload_ir.ir.attributes import UNIT
from payload_ir.ir.data_layout import layout_of
from payload_ir.ir.elements import DenseElementsAttr, DenseResourceAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, FloatType, IndexType, IntegerType, MemRefType
from payload_ir.rewriting.conversion import NotConvertible
from payload_ir.schema.mixed import Mixed, merge_mixed
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, Descriptor, LLVMBuilder, UnrankedDescriptor
from payload_ir.transforms.conversion.llvm_common.descriptors import (
    ALLOCATED,
    MALLOC_ALIGNMENT,
    NOT_ALLOCATED,
    SIZES,
    STRIDES,
)


class _Extent(NamedTuple):
    offset: Mixed
    sizes: Sequence[Value]
    strides: Sequence[Value]
    length: Value
    """How many elements the allocation must have room for."""

    def describe(self, builder: LLVMBuilder, type: MemRefType, allocated: Value, aligned: Value) -> Value:
        descriptor = Descriptor.new(builder, type, allocated, aligned, self.offset)
        for field, numbers in ((SIZES, self.sizes), (STRIDES, self.strides)):
            for dim, number in enumerate(numbers):
                descriptor.set(number, field, dim)
        return descriptor.struct


def _extent(builder: LLVMBuilder, type: MemRefType, operands: Sequence[Value] = ()) -> _Extent:
    """`operands` are the dynamic sizes, and then the dynamic offset and strides."""
    builder.converted_type(type)
    dynamic = iter(operands)
    sizes = [builder.index(size) for size in merge_mixed(type.shape, dynamic)]
    if type.layout is not None:
        layout = strided_layout_of(type)
        if layout is not type.layout and DYNAMIC in (layout.offset, *layout.strides):
            raise NotConvertible("the symbols of its layout map need not be its strides: write 'strided<...>'")
        offset, *strides = (builder.index(each) for each in merge_mixed((layout.offset, *layout.strides), dynamic))
        return _Extent(offset, sizes, strides, _strided_count(builder, offset, sizes, strides))
    strides, count, known = [], builder.index(1), 1
    for static, size in zip(reversed(type.shape), reversed(sizes), strict=True):
        strides.insert(0, count)
        is_first, known = known == 1, DYNAMIC if DYNAMIC in (static, known) else known * static
        count = (
            size if is_first else builder.binary(llvm.Mul, count, size) if known == DYNAMIC else builder.index(known)
        )
    return _Extent(0, sizes, strides, count)


def _strided_count(builder: LLVMBuilder, offset: Value, sizes: Sequence[Value], strides: Sequence[Value]) -> Value:
    """The number of elements up to and including the one with the highest address."""
    zero, one = builder.index(0), builder.index(1)
    count = builder.binary(llvm.Add, offset, one)
    for size, stride in zip(sizes, strides, strict=True):
        reach = builder.binary(llvm.Mul, builder.binary(llvm.Sub, size, one), stride)
        count = builder.binary(llvm.Add, count, builder.value(llvm.intr.SMax(inputs=[reach, zero])))
    return count


def _align_up(builder: LLVMBuilder, number: Value, multiple: Value) -> Value:
    bumped = builder.binary(llvm.Add, number, builder.binary(llvm.Sub, multiple, builder.index(1)))
    return builder.binary(llvm.Sub, bumped, builder.binary(llvm.URem, bumped, multiple))


def _stated_alignment(op: memref.AllocLike | memref.Global) -> int | None:
    """Loads count on the alignment of the element's type, so it is never less than that."""
    layout = layout_of(op.type.element)
    return op.alignment and max(op.alignment, layout.alignment if layout else 1)


@TO_LLVM.of(memref.Alloc)
def _alloc(op: memref.Alloc, builder: LLVMBuilder) -> bool:
    extent, element = _extent(builder, op.type, builder.operands), builder.converted_type(op.type.element)
    allocate = _with_aligned_alloc if builder.types.options.use_aligned_alloc else _with_malloc
    allocated, aligned = allocate(builder, op, builder.size_of(element, extent.length))
    return builder.replace([extent.describe(builder, op.type, allocated, aligned)])


def _with_malloc(builder: LLVMBuilder, op: memref.Alloc, size: Value) -> tuple[Value, Value]:
    """To align the buffer, it asks for that many bytes more and skips some."""
    alignment = None
    if stated := _stated_alignment(op):
        alignment = builder.index(stated)
    elif not isinstance(op.type.element, IntegerType | IndexType | FloatType):
        alignment = builder.size_of(builder.converted_type(op.type.element))
    if alignment:
        size = builder.binary(llvm.Add, size, alignment)
    allocated = _call_allocator(builder, op.type, "malloc", [size])
    if not alignment:
        return allocated, allocated
    address = _align_up(builder, builder.cast(llvm.PtrToInt, allocated, builder.types.index_type), alignment)
    return allocated, builder.cast(llvm.IntToPtr, address, allocated.type)


def _with_aligned_alloc(builder: LLVMBuilder, op: memref.Alloc, size: Value) -> tuple[Value, Value]:
    """C wants the size to be a multiple of the alignment."""
    layout = layout_of(op.type.element)
    stride = layout.stride if layout else 1
    bytes = _stated_alignment(op) or max(MALLOC_ALIGNMENT, 1 << (stride - 1).bit_length())
    alignment = builder.index(bytes)
    if op.type.layout or stride * prod(size for size in op.type.shape if size != DYNAMIC) % bytes:
        size = _align_up(builder, size, alignment)
    allocated = _call_allocator(builder, op.type, "aligned_alloc", [alignment, size])
    return allocated, allocated


def _call_allocator(builder: LLVMBuilder, type: MemRefType, function: str, arguments: Sequence[Value]) -> Value:
    (address,) = builder.call(builder.runtime_name(function), arguments, llvm.PTR).results
    return builder.in_space(address, builder.types.pointer_to(type))


@TO_LLVM.of(memref.Dealloc)
def _dealloc(op: memref.Dealloc, builder: LLVMBuilder) -> bool:
    if isinstance(op.memref.type, MemRefType):
        address = Descriptor.of(builder, op.memref).allocated()
    else:
        descriptor = UnrankedDescriptor.of(builder, op.memref)
        address = descriptor.pointer(descriptor.ranked(), ALLOCATED)
    return builder.replace(builder.call(builder.runtime_name("free"), [builder.in_space(address, llvm.PTR)]))


@TO_LLVM.of(memref.Alloca)
def _alloca(op: memref.Alloca, builder: LLVMBuilder) -> bool:
    extent, element = _extent(builder, op.type, builder.operands), builder.converted_type(op.type.element)
    pointer = builder.types.pointer_to(op.type) or llvm.PTR
    address = builder.value(
        llvm.Alloca(count=extent.length, element=element, alignment=_stated_alignment(op), result_types=[pointer])
    )
    return builder.replace([extent.describe(builder, op.type, address, address)])


@TO_LLVM.of(memref.AllocaScope)
def _alloca_scope(op: memref.AllocaScope, builder: LLVMBuilder) -> bool:
    """Runs the body between a save of the stack pointer and its restore."""
    saved = builder.value(llvm.intr.StackSave(result_types=[llvm.PTR]))
    results = builder.inline_body(op.body.entry)
    builder.insert(llvm.intr.StackRestore(address=saved))
    return builder.replace(results)


def _array_type(builder: LLVMBuilder, type: MemRefType) -> Type:
    array = builder.converted_type(type.element)
    for size in reversed(type.shape):
        array = llvm.ArrayType(size, array)
    return array


@TO_LLVM.of(memref.Global)
def _global(op: memref.Global, builder: LLVMBuilder) -> bool:
    if op.type.layout is not None or (pointer := builder.types.pointer_to(op.type)) is None:
        return builder.no_match("a global needs the identity layout, and a memory space that is a number")
    type, value = _array_type(builder, op.type), op.initial_value
    if not op.type.rank and isinstance(value, DenseResourceAttr) and value.resource.data:
        value = DenseElementsAttr(value.type, value.resource.data)
    if not op.type.rank and isinstance(value, DenseElementsAttr):
        value = value.splat_value
    new = llvm.Global(
        sym_name=op.sym_name,
        type=type,
        value=None if value is UNIT else value,
        constant=op.constant,
        linkage="external" if op.is_public else "private",
        alignment=_stated_alignment(op),
        address_space=pointer.address_space,
    )
    builder.insert(new)
    if value is UNIT:
        builder.move_to(builder.rewriter.add_block(new.initializer))
        builder.insert(llvm.Return(value=builder.value(llvm.Undef(result_types=[type]))))
    return builder.replace(new)


@TO_LLVM.of(memref.GetGlobal)
def _get_global(op: memref.GetGlobal, builder: LLVMBuilder) -> bool:
    type = op.result.type_as(MemRefType)
    if type.layout is not None:
        return builder.no_match("a global needs the identity layout")
    extent, pointer = _extent(builder, type), builder.types.pointer_to(type) or llvm.PTR
    builder.size_of(builder.converted_type(type.element), extent.length)  # unused, but mlir-opt prints it
    array = builder.value(llvm.AddressOf(global_name=op.symbol, result_types=[pointer]))
    first = builder.value(llvm.GetElementPtr.of(array, [0] * (type.rank + 1), _array_type(builder, type)))
    allocated = builder.cast(llvm.IntToPtr, builder.index(NOT_ALLOCATED), pointer)
    return builder.replace([extent.describe(builder, type, allocated, first)])
