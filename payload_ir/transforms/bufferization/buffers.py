"""Rewrites ops on tensors into ops on buffers, one at a time.

A rewritten op meets the rest through `to_buffer` and `to_tensor`. Where both sides get rewritten, those cancel out.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from payload_ir.dialects import bufferization, linalg, memref, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.diagnostics import Diagnostic, Refusal, Severity
from payload_ir.ir.graph import Operation, Region, Value
from payload_ir.ir.types import DYNAMIC, AnyMemRefType, MemRefType, RankedType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.interfaces import Branch, Loop
from payload_ir.schema.traits import has_no_effects
from payload_ir.transforms.bufferization.buffer_types import BufferTypes, contiguous
from payload_ir.transforms.bufferization.constants import ConstantPool
from payload_ir.transforms.bufferization.explanations import copy_remark, explain, refuse
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.model import is_tensor, tensors
from payload_ir.transforms.building import shapes

_CONVERSIONS = bufferization.ToTensor, bufferization.ToBuffer
_BARE_ALLOCATIONS = bufferization.AllocTensor, tensor.Empty


class Buffers:
    """What a model works with as it rewrites an op inside `root`."""

    def __init__(self, rewriter: Rewriter, root: Operation, flow: TensorFlow, constants: ConstantPool) -> None:
        self.constants = constants
        self.rewriter = rewriter
        self.flow = flow
        self.types = BufferTypes(flow)
        self.types.infer(root)
        self._root = root

    # Driving

    def bufferize_all(self) -> None:
        ops = [op for op in self._root.walk_post_order() if self.flow.model(op).involves_tensors]
        for op in ops:
            if op.erased or not self.flow.is_bufferizable(op):
                continue
            if isinstance(op, _BARE_ALLOCATIONS) and not op.result.is_used:
                self.rewriter.erase(op)
                continue
            try:
                self.bufferize(op)
            except Refusal as refusal:
                failure = Diagnostic(Severity.ERROR, "failed to bufferize op", op.location)
                raise Refusal.of([*refusal.diagnostics, failure]) from None
        self._cancel_conversions()
        if not self.flow.options.allow_unknown_ops:
            for op in self._root.walk_post_order():
                if self._is_left_over(op):
                    raise Refusal(f"op was not bufferized: '{op.name}' has no form on buffers", op.location).advise(
                        "'allow-unknown-ops' leaves such ops on tensors"
                    )

    def bufferize(self, op: Operation) -> Sequence[Value]:
        """Gives what stands for the op's results afterwards."""
        values = self.flow.model(op).bufferize(self, self.rewriter.before(op))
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
        builder.insert(op)
        return (self.bufferize(op) if self.flow.is_bufferizable(op) else op.results)[0]

    def _cancel_conversions(self) -> None:
        for op in self._root.walk(bufferization.ToBuffer):
            if isinstance(source := op.tensor.producer, bufferization.ToTensor):
                wanted = op.buffer.type_as(AnyMemRefType)
                self.rewriter.replace(op, [self.converted(self.rewriter.before(op), source.buffer, wanted)])
        for conversion in self._root.walk(bufferization.ToTensor):
            if not conversion.result.is_used:
                self.rewriter.erase(conversion)

    def _is_left_over(self, op: Operation) -> bool:
        if isinstance(op, _CONVERSIONS) or not self.flow.options.allows(op) or self.flow.is_bufferizable(op):
            return False
        is_dead = not any(result.is_used for result in op.results) and has_no_effects(op)
        return self.flow.model(op).involves_tensors and not is_dead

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
        """Makes buffers of results or block arguments. Their users get a `to_tensor`; that of the last comes first."""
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
        return builder.value(memref.Alloc.of(type, sizes, self.flow.options.buffer_alignment or None))

    def copy(self, builder: Builder, source: Value, target: Value) -> None:
        if self.flow.options.memcpy_op == linalg.Copy.name and isinstance(source.type, RankedType):
            builder.insert(linalg.Copy(inputs=[source], inits=[target]))
        else:
            builder.insert(memref.Copy(source=source, target=target))

    def copy_into_slice(self, builder: Builder, source: Value, whole: Value, slice: Slice) -> None:
        self.copy(builder, source, shapes.take_slice(builder, whole, slice, source.type_as(RankedType).shape))

    def reallocated(self, builder: Builder, buffer: Value, type: MemRefType, reason: str) -> Value:
        """A copy that the layout calls for, and no conflict."""
        copy = self.allocate(builder, type, shapes.dynamic_sizes(builder, buffer))
        self.copy(builder, buffer, copy)
        remark = copy_remark(builder.location, f"copied a '{buffer.type}'", reason)
        explain(self.rewriter, self.flow.options, remark, copy)
        return copy

    def converted(self, builder: Builder, buffer: Value, type: AnyMemRefType) -> Value:
        """The contents of a buffer in another type: by a cast that cannot fail, or else by a copy."""
        if buffer.type is type or _always_casts(buffer.type_as(AnyMemRefType), type):
            return shapes.cast(builder, buffer, type)
        fresh = contiguous(type, type.memory_space)
        if not isinstance(fresh, MemRefType) or not _always_casts(fresh, type):
            assert builder.anchor is not None
            raise refuse(
                builder.anchor, f"needs a '{type}', and a '{buffer.type}' can be neither cast nor copied to it"
            )
        return shapes.cast(builder, self.reallocated(builder, buffer, fresh, f"a '{type}' is needed here"), type)


def _always_casts(source: AnyMemRefType, target: AnyMemRefType) -> bool:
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
