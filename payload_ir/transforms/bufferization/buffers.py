"""The means by which a model rewrites its op on tensors into ops on buffers.

A rewritten op meets the rest through `to_buffer` and `to_tensor`. Where both sides get rewritten, those cancel out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from payload_ir.dialects import bufferization, linalg, memref
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Operation, Region, Value
from payload_ir.ir.types import DYNAMIC, AnyMemRefType, MemRefType, RankedType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.interfaces import Branch, Loop
from payload_ir.transforms.bufferization.buffer_types import BufferTypes, contiguous
from payload_ir.transforms.bufferization.constants import ConstantPool
from payload_ir.transforms.bufferization.explanations import copy_remark, explain, refuse
from payload_ir.transforms.bufferization.tensors import is_tensor, tensors
from payload_ir.transforms.building import shapes


class _Rewrites(Protocol):
    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value] | None: ...


class Buffers:
    """What a model works with as it rewrites an op: MLIR's `BufferizationState`, with `getBuffer` and its like."""

    def __init__(
        self,
        rewriter: Rewriter,
        types: BufferTypes,
        constants: ConstantPool,
        model_of: Callable[[Operation], _Rewrites],
    ) -> None:
        self.rewriter = rewriter
        self.types = types
        self.options = types.options
        self.constants = constants
        self._model_of = model_of

    # Whole ops

    def bufferize(self, op: Operation) -> Sequence[Value]:
        """Rewrites one op by its model, and gives the values that replace its results."""
        values = self._model_of(op).bufferize(self, self.rewriter.before(op))
        if values is None:
            return op.results
        values = [self._standing_for(result, value) for result, value in zip(op.results, values, strict=True)]
        self.rewriter.replace(op, values)
        return values

    def _standing_for(self, result: Value, value: Value) -> Value:
        if is_tensor(value) or not is_tensor(result):
            return value
        conversion = bufferization.ToTensor(buffer=value, result_types=[result.type])
        return self.rewriter.after_definition(result).value(conversion)

    def lowered(self, builder: Builder, op: Operation) -> Value:
        """Inserts an op on tensors, bufferizes it unless the options exclude it, and gives its result."""
        return self.bufferize(builder.insert(op))[0]

    # From tensors to buffers

    def of(self, value: Value) -> Value:
        """The buffer of a tensor. Any other value stands for itself."""
        if not is_tensor(value):
            return value
        if isinstance(value.producer, bufferization.ToTensor):
            return value.producer.buffer
        conversion = bufferization.ToBuffer(tensor=value, result_types=[self.types[value]])
        return self.rewriter.after_definition(value).value(conversion)

    def of_each(self, values: Iterable[Value]) -> list[Value]:
        return [self.of(value) for value in values]

    def passed_for(self, builder: Builder, value: Value, receiver: Value) -> Value:
        """The buffer of a tensor, in the type of the argument or result that it flows into."""
        return self.converted(builder, self.of(value), self.types[receiver]) if is_tensor(value) else value

    def pass_buffers(self, op: Operation, positions: Iterable[int], receivers: Iterable[Value]) -> None:
        """Makes some operands of an op the buffers for the values that they flow into."""
        builder, operands = self.rewriter.before(op), list(op.operands)
        for position, receiver in zip(positions, receivers, strict=True):
            operands[position] = self.passed_for(builder, operands[position], receiver)
        self.rewriter.modify(op, operands=operands)

    def retype(self, values: Iterable[Value]) -> None:
        """Gives results or block arguments their buffer types. Their users get `to_tensor` ops, in reverse order."""
        for value in tensors(values):
            conversion = bufferization.ToTensor(buffer=value, result_types=[value.type])
            self.rewriter.set_type(value, self.types[value])
            self.rewriter.replace_uses(value, conversion.result)
            self.rewriter.after_definition(value).insert(conversion)

    def retype_blocks(self, region: Region) -> None:
        """`retype` for all block arguments of a region, along with the branches that feed them."""
        for block in region.blocks:
            self.retype(block.arguments[::-1] if isinstance(region.op, Loop) else block.arguments)
            for branch, edge in block.incoming:
                if isinstance(branch, Branch):
                    self.pass_buffers(branch, branch.passed_positions(edge), block.arguments)

    # Ops on buffers

    def allocate(self, builder: Builder, type: MemRefType, sizes: Sequence[Value]) -> Value:
        return builder.value(memref.Alloc.of(type, sizes, self.options.buffer_alignment or None))

    def copy(self, builder: Builder, source: Value, target: Value) -> None:
        if self.options.memcpy_op == linalg.Copy.name and isinstance(source.type, RankedType):
            builder.insert(linalg.Copy(inputs=[source], inits=[target]))
        else:
            builder.insert(memref.Copy(source=source, target=target))

    def copy_into_slice(self, builder: Builder, source: Value, whole: Value, slice: Slice) -> None:
        self.copy(builder, source, shapes.take_slice(builder, whole, slice, source.type_as(RankedType).shape))

    def reallocated(self, builder: Builder, buffer: Value, type: MemRefType, reason: str) -> Value:
        """Copies a buffer into a new one of another layout, and explains the copy with `reason`."""
        copy = self.allocate(builder, type, shapes.dynamic_sizes(builder, buffer))
        self.copy(builder, buffer, copy)
        remark = copy_remark(builder.location, f"copied a '{buffer.type}'", reason)
        explain(self.rewriter, self.options, remark, copy)
        return copy

    def converted(self, builder: Builder, buffer: Value, type: AnyMemRefType) -> Value:
        """The contents of a buffer in another type: by a cast that cannot fail, or else by a copy."""
        if buffer.type is type or always_casts(buffer.type_as(AnyMemRefType), type):
            return shapes.cast(builder, buffer, type)
        fresh = contiguous(type, type.memory_space)
        if not isinstance(fresh, MemRefType) or not always_casts(fresh, type):
            assert builder.anchor is not None
            raise refuse(
                builder.anchor, f"needs a '{type}', and a '{buffer.type}' can be neither cast nor copied to it"
            )
        return shapes.cast(builder, self.reallocated(builder, buffer, fresh, f"a '{type}' is needed here"), type)


def always_casts(source: AnyMemRefType, target: AnyMemRefType) -> bool:
    if not isinstance(source, MemRefType) or not isinstance(target, MemRefType):
        return source.memory_space is target.memory_space
    if source.layout is None and target.layout is None:
        return memref.Cast.is_legal(source, target)
    have, want = source.strided, target.strided
    if have is None or want is None or not memref.Cast.is_legal(source, target):
        return False
    pairs = zip((have.offset, *have.strides), (want.offset, *want.strides), strict=True)
    is_assumed = target.layout is None and DYNAMIC in want.strides
    return not is_assumed and all(known != DYNAMIC or wanted == DYNAMIC for known, wanted in pairs)
