"""Loads, stores, copies and atomic updates."""

from __future__ import annotations

from collections.abc import Callable

from payload_ir.dialects import llvm, memref
from payload_ir.ir.graph import Value
from payload_ir.ir.types import FloatType, IntegerType, MemRefType, StridedLayout, element_type
from payload_ir.transforms.conversion.llvm_common import (
    TO_LLVM,
    Descriptor,
    LLVMBuilder,
    UnrankedDescriptor,
    check_floats,
    element_address,
)


@TO_LLVM.of(memref.Load)
def _load(op: memref.Load, builder: LLVMBuilder) -> bool:
    address = element_address(builder, op.memref, op.indices, in_bounds=True)
    return builder.replace(
        llvm.Load(
            address=address, alignment=op.alignment, nontemporal=op.nontemporal, result_types=builder.result_types
        )
    )


@TO_LLVM.of(memref.Store)
def _store(op: memref.Store, builder: LLVMBuilder) -> bool:
    value, address = builder.converted(op.value), element_address(builder, op.memref, op.indices, in_bounds=True)
    return builder.replace(llvm.Store(value=value, address=address, alignment=op.alignment, nontemporal=op.nontemporal))


@TO_LLVM.of(memref.Prefetch)
def _prefetch(op: memref.Prefetch, builder: LLVMBuilder) -> bool:
    address = element_address(builder, op.memref, op.indices)
    return builder.replace(
        llvm.intr.Prefetch(address=address, rw=op.is_write, hint=op.locality, cache=op.is_data_cache)
    )


# Copies


def _is_one_block(buffer: Value) -> bool:
    """Whether its elements are known to follow each other in row-major order."""
    type = buffer.type
    if not isinstance(type, MemRefType) or type.layout is None:
        return isinstance(type, MemRefType)
    if not type.is_static or not type.element_count or (layout := type.strided) is None:
        return False
    dims = zip(type.shape, layout.strides, StridedLayout.row_major(type.shape).strides, strict=True)
    return all(size == 1 or stride == dense for size, stride, dense in dims)


@TO_LLVM.of(memref.Copy)
def _copy(op: memref.Copy, builder: LLVMBuilder) -> bool:
    builder.operands  # noqa: B018 - both must be convertible
    if all(map(_is_one_block, op.operands)):
        _copy_block(builder, Descriptor.of(builder, op.source), Descriptor.of(builder, op.target))
    else:
        _copy_in_runtime(builder, op)
    return builder.replace(())


def _copy_block(builder: LLVMBuilder, source: Descriptor, target: Descriptor) -> None:
    count = builder.index(1)
    for dim in range(source.type.rank):
        count = builder.binary(llvm.Mul, count, source.size(dim))
    size = builder.binary(llvm.Mul, count, builder.size_of(source.element))
    origin, destination = (builder.advance(each.aligned(), each.offset(), each.element) for each in (source, target))
    builder.copy_bytes(destination, origin, size)


def _copy_in_runtime(builder: LLVMBuilder, op: memref.Copy) -> None:
    """`memrefCopy` takes the size of an element, and the addresses of two unranked descriptors."""

    def unranked(buffer: Value) -> Value:
        struct, type = builder.converted(buffer), buffer.type
        if not isinstance(type, MemRefType):
            return struct
        rank = builder.number(type.rank, builder.types.index_type)
        return UnrankedDescriptor.new(builder, type, rank, builder.spill(struct)).struct

    saved = builder.value(llvm.intr.StackSave(result_types=[llvm.PTR]))
    descriptors, one = list(map(unranked, op.operands)), builder.index(1)
    addresses = [builder.spill(descriptor, one) for descriptor in descriptors]
    builder.call("memrefCopy", [builder.size_of(builder.converted_type(element_type(op.source.type))), *addresses])
    builder.insert(llvm.intr.StackRestore(address=saved))


# Atomic updates

_ATOMIC_OPERATIONS = {
    "assign": "xchg", "addi": "add", "andi": "_and", "ori": "_or", "xori": "_xor",
    "maxs": "max", "mins": "min", "maxu": "umax", "minu": "umin",
    "addf": "fadd", "maximumf": "fmaximum", "minimumf": "fminimum", "maxnumf": "fmax", "minnumf": "fmin",
}  # fmt: skip


@TO_LLVM.of(memref.AtomicRMW)
def _atomic(op: memref.AtomicRMW, builder: LLVMBuilder) -> bool:
    check_floats(op)
    if (operation := _ATOMIC_OPERATIONS.get(op.kind)) is None:
        multiply = llvm.FMul if op.kind == "mulf" else llvm.Mul
        return _update_until_unchanged(builder, op, lambda old: builder.binary(multiply, old, op.value))
    address = element_address(builder, op.memref, op.indices)
    return builder.replace(llvm.AtomicRMW(operation=operation, address=address, value=op.value, ordering="acq_rel"))


@TO_LLVM.of(memref.GenericAtomicRMW)
def _generic_atomic(op: memref.GenericAtomicRMW, builder: LLVMBuilder) -> bool:
    check_floats(op)
    return _update_until_unchanged(builder, op, lambda old: builder.inline_body(op.body.entry, [old])[0])


def _update_until_unchanged(
    builder: LLVMBuilder, op: memref.AtomicRMW | memref.GenericAtomicRMW, update: Callable[[Value], Value]
) -> bool:
    """Computes the new element, and starts again if the old one changed meanwhile. Floats are compared as bits."""
    builder.check_can_branch()
    type, start = op.result.type, builder.block
    bits = IntegerType(type.width) if isinstance(type, FloatType) else type
    address = element_address(builder, op.memref, op.indices)
    first = builder.load(address, bits)
    retry = builder.rewriter.split_block(op)
    done = builder.rewriter.split_block(op)
    expected = builder.rewriter.add_argument(retry, bits)
    builder.move_to(start)
    builder.insert(llvm.Br(target=retry, values=[first]))
    builder.move_to(retry)
    old = expected if bits is type else builder.cast(llvm.Bitcast, expected, type)
    new = update(old)
    exchange = llvm.CmpXchg(
        address=address,
        expected=expected,
        value=new if bits is type else builder.cast(llvm.Bitcast, new, bits),
        success_ordering="acq_rel",
        failure_ordering="monotonic",
    )
    outcome = builder.value(exchange)
    found, is_done = builder.member(outcome, 0), builder.member(outcome, 1)
    builder.insert(llvm.CondBr(condition=is_done, if_true=done, if_false=retry, false_values=[found]))
    return builder.replace([old])
