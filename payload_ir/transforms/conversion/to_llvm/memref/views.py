"""Ops that read a descriptor, or make a new one for the same memory."""

from __future__ import annotations

from payload_ir.dialects import llvm, memref
from payload_ir.dialects.memref.layouts import layout_of
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, MemRefType, i8
from payload_ir.schema.mixed import Mixed, constant_int, merge_mixed
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, Descriptor, LLVMBuilder, UnrankedDescriptor
from payload_ir.transforms.conversion.llvm_common.descriptors import (
    ALIGNED,
    ALLOCATED,
    OFFSET,
    SIZES,
    STRIDES,
    pointers_of,
)


def _converted(builder: LLVMBuilder, number: Mixed) -> Mixed:
    return number if isinstance(number, int) else builder.converted(number)


def _blank(builder: LLVMBuilder, result: Value) -> Descriptor:
    return Descriptor(builder, result.type_as(MemRefType), builder.poison(builder.converted_type(result.type)))


def _over(builder: LLVMBuilder, result: Value, source: Value, offset: Mixed) -> Descriptor:
    """A descriptor with the pointers of `source`."""
    made = _blank(builder, result)
    for field, value in enumerate([*pointers_of(builder, source), offset]):
        made.set(value, field)
    return made


@TO_LLVM.of(memref.Dim)
def _dim(op: memref.Dim, builder: LLVMBuilder) -> bool:
    type, (struct, position) = op.source.type, builder.operands
    if not isinstance(type, MemRefType):
        return builder.replace([UnrankedDescriptor.of(builder, op.source).size(position)])
    dim = next((each for each in map(constant_int, (op.index, position)) if each is not None), None)
    if dim is not None and 0 <= dim < type.rank:
        return builder.replace([builder.index(Descriptor.of(builder, op.source).mixed_size(dim))])
    one, sizes = builder.index(1), builder.member(struct, SIZES)
    address = builder.value(llvm.GetElementPtr.of(builder.spill_briefly(sizes, one), [0, position], sizes.type))
    return builder.replace([builder.load(address, builder.types.index_type)])


@TO_LLVM.of(memref.Rank)
def _rank(op: memref.Rank, builder: LLVMBuilder) -> bool:
    if isinstance(op.source.type, MemRefType):
        return builder.replace([builder.index(op.source.type.rank)])
    return builder.replace([UnrankedDescriptor.of(builder, op.source).rank()])


@TO_LLVM.of(memref.ExtractAlignedPointerAsIndex)
def _aligned_pointer(op: memref.ExtractAlignedPointerAsIndex, builder: LLVMBuilder) -> bool:
    (address,) = pointers_of(builder, op.source, [ALIGNED])
    return builder.replace([builder.cast(llvm.PtrToInt, address, builder.types.index_type)])


@TO_LLVM.of(memref.ExtractStridedMetadata)
def _metadata(op: memref.ExtractStridedMetadata, builder: LLVMBuilder) -> bool:
    source = Descriptor.of(builder, op.source)
    base = Descriptor.new(builder, op.base_buffer.type_as(MemRefType), source.allocated(), source.aligned(), 0)
    dims = range(source.type.rank)
    return builder.replace([base.struct, source.offset(), *map(source.size, dims), *map(source.stride, dims)])


@TO_LLVM.of(memref.ReinterpretCast)
def _reinterpret(op: memref.ReinterpretCast, builder: LLVMBuilder) -> bool:
    builder.operands  # noqa: B018 - casts the operands in their order
    (offset,), sizes, strides = ([_converted(builder, number) for number in part] for part in op.slice)
    return builder.replace([_over(builder, op.result, op.source, offset).with_dims(sizes, strides)])


@TO_LLVM.of(memref.Transpose)
def _transpose(op: memref.Transpose, builder: LLVMBuilder) -> bool:
    source, made = Descriptor.of(builder, op.source), _blank(builder, op.result)
    for field in (ALLOCATED, ALIGNED, OFFSET):
        made.set(builder.member(source.struct, field), field)
    for dim, origin in enumerate(op.order):
        made.set(source.size(origin), SIZES, dim)
        made.set(source.stride(origin), STRIDES, dim)
    return builder.replace([made.struct])


@TO_LLVM.of(memref.View)
def _view(op: memref.View, builder: LLVMBuilder) -> bool:
    _, shift, *dynamic = builder.operands
    source, made = Descriptor.of(builder, op.source), _blank(builder, op.result)
    made.set(source.allocated(), ALLOCATED)
    made.set(builder.advance(source.aligned(), shift, i8), ALIGNED)
    made.set(0, OFFSET)
    sizes, strides = merge_mixed(made.type.shape, dynamic), layout_of(made.type).strides
    inner: list[Value] = []  # the stride and the size of the dimension before
    for dim in reversed(range(made.type.rank)):
        made.set(size := builder.index(sizes[dim]), SIZES, dim)
        stride = builder.binary(llvm.Mul, *inner) if strides[dim] == DYNAMIC else builder.index(strides[dim])
        made.set(stride, STRIDES, dim)
        inner = [stride, size]
    return builder.replace([made.struct])


@TO_LLVM.of(memref.Reshape)
def _reshape(op: memref.Reshape, builder: LLVMBuilder) -> bool:
    if not isinstance(op.result.type, MemRefType):
        return builder.no_match("its result is unranked")
    made, shape = _over(builder, op.result, op.source, 0), Descriptor.of(builder, op.shape)
    stride = builder.index(1)
    for dim, known in reversed(list(enumerate(made.type.shape))):
        size = builder.index(known if known != DYNAMIC else shape.load_index(builder.index(dim)))
        made.set(size, SIZES, dim)
        made.set(stride, STRIDES, dim)
        stride = builder.binary(llvm.Mul, stride, size)
    return builder.replace([made.struct])


@TO_LLVM.of(memref.Cast)
def _cast(op: memref.Cast, builder: LLVMBuilder) -> bool:
    if not all(isinstance(value.type, MemRefType) for value in (op.source, op.result)):
        return builder.no_match("it adds or drops the rank")
    builder.converted_type(op.result.type)
    return builder.replace(builder.operands)


@TO_LLVM.of(memref.MemorySpaceCast)
def _space_cast(op: memref.MemorySpaceCast, builder: LLVMBuilder) -> bool:
    if not isinstance(type := op.result.type, MemRefType):
        return builder.no_match("it is unranked")
    builder.converted_type(type)
    allocated, aligned, offset, *dims = Descriptor.of(builder, op.source).fields()
    allocated, aligned = (builder.in_space(each, builder.types.pointer_to(type)) for each in (allocated, aligned))
    made = Descriptor.new(builder, type, allocated, aligned, offset)
    return builder.replace([made.with_dims(dims[: type.rank], dims[type.rank :])])


@TO_LLVM.of(memref.AssumeAlignment)
def _assume_alignment(op: memref.AssumeAlignment, builder: LLVMBuilder) -> bool:
    source = Descriptor.of(builder, op.source)
    address = builder.cast(llvm.PtrToInt, source.first_address(), builder.types.index_type)
    low_bits = builder.binary(llvm.And, address, builder.index(op.alignment - 1))
    builder.insert(llvm.intr.Assume(condition=builder.compare("eq", low_bits, builder.index(0))))
    return builder.replace([source.struct])


@TO_LLVM.of(memref.DistinctObjects)
def _distinct(op: memref.DistinctObjects, builder: LLVMBuilder) -> bool:
    return builder.replace(builder.operands)
