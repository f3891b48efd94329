"""Ops that make an unranked memref, whose ranked descriptor goes on the stack, or that give it a rank again."""

from __future__ import annotations

from payload_ir.dialects import builtin, llvm, memref
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import MemRefType, UnrankedMemRefType, i8
from payload_ir.schema.functions import CallLike
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, Descriptor, LLVMBuilder, UnrankedDescriptor
from payload_ir.transforms.conversion.llvm_common.descriptors import ALIGNED, ALLOCATED, OFFSET, SIZES, pointers_of


def _only_reads(user: Operation) -> bool:
    """Whether the op is done with an unranked descriptor when it ends, and passes it on to no other."""
    if isinstance(user, builtin.UnrealizedConversionCast):
        return all(isinstance(each, llvm.ExtractValue) for result in user.results for each in result.users)
    return isinstance(user, CallLike | memref.Dim | memref.Rank | memref.Copy | memref.Dealloc | memref.Cast)


@TO_LLVM.of(memref.Cast)
def _cast_rank(op: memref.Cast, builder: LLVMBuilder) -> bool:
    source, result = op.source.type, op.result.type
    if isinstance(source, UnrankedMemRefType) and isinstance(result, MemRefType):
        return builder.replace(
            [builder.load(UnrankedDescriptor.of(builder, op.source).ranked(), *builder.result_types)]
        )
    if not (isinstance(source, MemRefType) and isinstance(result, UnrankedMemRefType)):
        return builder.no_match("it keeps the rank")
    spill = builder.spill_briefly if all(map(_only_reads, op.result.users)) else builder.spill
    ranked = spill(builder.converted(op.source))
    return builder.replace([UnrankedDescriptor.new(builder, result, builder.index(source.rank), ranked).struct])


def _on_stack(builder: LLVMBuilder, result: Value, rank: Value) -> tuple[UnrankedDescriptor, Value, Value]:
    """A descriptor, the address of its ranked part, which is still to be filled, and the size of that."""
    struct = builder.struct(builder.converted_type(result.type), [rank])
    made = UnrankedDescriptor(builder, result.type_as(UnrankedMemRefType), struct)
    size = made.byte_count()
    ranked = builder.value(llvm.Alloca(count=size, element=i8))
    made.struct = builder.with_member(struct, ranked, 1)
    return made, ranked, size


@TO_LLVM.of(memref.MemorySpaceCast)
def _space_cast(op: memref.MemorySpaceCast, builder: LLVMBuilder) -> bool:
    if not isinstance(op.result.type, UnrankedMemRefType):
        return builder.no_match("it is ranked")
    source = UnrankedDescriptor.of(builder, op.source)
    rank, old = source.fields()
    made, new, size = _on_stack(builder, op.result, rank)
    builder.copy_bytes(new, old, size)
    for field in (ALLOCATED, ALIGNED):
        address = builder.in_space(source.pointer(old, field), builder.types.pointer_to(made.type))
        builder.store(address, made.address_of(new, field))
    return builder.replace([made.struct])


@TO_LLVM.of(memref.Reshape)
def _reshape(op: memref.Reshape, builder: LLVMBuilder) -> bool:
    """A loop from the last dimension to the first copies each size, and multiplies it into the next stride."""
    if not isinstance(op.result.type, UnrankedMemRefType):
        return builder.no_match("its result is ranked")
    builder.check_can_branch()
    rewriter, index, shape = builder.rewriter, builder.types.index_type, Descriptor.of(builder, op.shape)
    made, ranked, _ = _on_stack(builder, op.result, rank := shape.size(0))
    for field, value in zip(
        (ALLOCATED, ALIGNED, OFFSET), [*pointers_of(builder, op.source), builder.index(0)], strict=True
    ):
        builder.store(value, made.address_of(ranked, field))
    sizes = made.address_of(ranked, SIZES)
    strides, one = builder.advance(sizes, rank, index), builder.index(1)

    start = builder.block
    test, body, done = (rewriter.split_block(op) for _ in range(3))
    dim, stride = (rewriter.add_argument(test, index) for _ in range(2))
    builder.move_to(start)
    builder.insert(llvm.Br(target=test, values=[builder.binary(llvm.Sub, rank, one), one]))
    builder.move_to(test)
    builder.insert(llvm.CondBr(condition=builder.compare("sge", dim, builder.index(0)), if_true=body, if_false=done))
    builder.move_to(body)
    builder.store(size := shape.load_index(dim), builder.advance(sizes, dim, index))
    builder.store(stride, builder.advance(strides, dim, index))
    following = builder.binary(llvm.Mul, stride, size)
    builder.insert(llvm.Br(target=test, values=[builder.binary(llvm.Sub, dim, one), following]))
    return builder.replace([made.struct])
