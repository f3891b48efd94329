"""Gives one op a buffer of its own, and leaves the rest of the program on tensors.

%r = tensor.insert %x into %t[%i]    ->    %m = memref.alloc()
                                           bufferization.materialize_in_destination %t in writable %m
                                           memref.store %x, %m[%i]
                                           %r = bufferization.to_tensor %m restrict writable
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.dialects import bufferization, linalg, memref, tensor, vector
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import AnyTensorType, MemRefType, TensorType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import Terminator
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.bufferization.buffer_types import any_layout
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.constants import ConstantPool
from payload_ir.transforms.bufferization.copies import dynamic_sizes_of
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.local_types import types_around
from payload_ir.transforms.bufferization.models.tensor import element_region
from payload_ir.transforms.bufferization.options import Options
from payload_ir.transforms.bufferization.tensors import tensor_uses, tensors
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.pads import padding_outside

MEMCPY_OPS = bufferization.MaterializeInDestination.name, memref.Copy.name, linalg.Copy.name
ALLOC_OPS = {kind.name: kind for kind in (memref.Alloc, memref.Alloca)}


class Allocation(NamedTuple):
    """How to make the buffer and fill it."""

    memory_space: Attribute | None = None
    memcpy_op: str = MEMCPY_OPS[0]
    alloc_op: str = memref.Alloc.name
    destination_only: bool = False
    emit_dealloc: bool = False

    def allocate(self, builder: Builder, like: Value) -> Value:
        tensor_type = like.type_as(TensorType)
        type = MemRefType(tensor_type.shape, tensor_type.element, None, self.memory_space)
        buffer = builder.value(ALLOC_OPS[self.alloc_op].of(type, dynamic_sizes_of(builder, like)))
        if self.emit_dealloc and self.alloc_op == memref.Alloc.name:
            last = builder.block.terminator
            at_end = builder.rewriter.before(last) if isinstance(last, Terminator) else builder.rewriter.after(last)
            at_end.insert(memref.Dealloc(memref=buffer, location=builder.location))
        return buffer

    def copy(self, builder: Builder, source: Value, buffer: Value) -> None:
        if self.memcpy_op == bufferization.MaterializeInDestination.name:
            builder.insert(bufferization.MaterializeInDestination(source=source, dest=buffer, writable=True))
            return
        type = any_layout(source.type_as(AnyTensorType), None)
        source = builder.value(bufferization.ToBuffer(tensor=source, read_only=True, result_types=[type]))
        if self.memcpy_op == memref.Copy.name:
            builder.insert(memref.Copy(source=source, target=buffer))
        else:
            builder.insert(linalg.Copy(inputs=[source], inits=[buffer]))


def bufferize_to_allocation(rewriter: Rewriter, op: Operation, allocation: Allocation) -> Value:
    """Returns the new buffer. A masked op is bufferized together with its `vector.mask`, which holds only one op."""
    if isinstance(op.parent, vector.Mask) and op is op.parent.masked:
        op = op.parent
    if isinstance(op, tensor.Pad):
        return _pad(rewriter, op, allocation)
    if isinstance(op, bufferization.AllocTensor):
        return _alloc_tensor(rewriter, op, allocation)
    if not isinstance(op, vector.Mask):
        return _destination(rewriter, [op], allocation)
    if op.masked is None:
        raise Refusal("the mask holds no op", op.location)
    return _destination(rewriter, [op.masked, op.body.entry.terminator, op], allocation)


def _as_tensor(buffer: Value, like: Value, *, sole: bool = True) -> Operation:
    """`sole` promises that no other tensor stands for the buffer."""
    return bufferization.ToTensor(buffer=buffer, restrict=sole, writable=sole, result_types=[like.type])


def _pad(rewriter: Rewriter, pad: tensor.Pad, allocation: Allocation) -> Value:
    builder = rewriter.before(pad)
    buffer = allocation.allocate(builder, pad.result)
    if any(constant_int(width) != 0 for width in (*pad.low, *pad.high)):
        _fill_with_padding(builder, pad, buffer)
    interior = shapes.take_slice(builder, buffer, Slice.of(pad.low, shapes.sizes(builder, pad.source)))
    allocation.copy(builder, pad.source, interior)
    rewriter.replace(pad, _as_tensor(buffer, pad.result))
    return buffer


def _fill_with_padding(builder: Builder, pad: tensor.Pad, buffer: Value) -> None:
    if pad.uniform_padding is not None:
        builder.insert(linalg.Fill(inputs=[padding_outside(builder, pad)], inits=[buffer]))
        return
    rank = pad.result_type.rank
    maps, loops = [AffineMap.identity(rank)], ["parallel"] * rank
    region = element_region(pad)
    builder.insert(linalg.Generic(inputs=[], inits=[buffer], indexing_maps=maps, iterator_types=loops, region=region))


def _alloc_tensor(rewriter: Rewriter, op: bufferization.AllocTensor, allocation: Allocation) -> Value:
    if not isinstance(op.result.type, TensorType):
        raise Refusal("the tensor has no rank", op.location)
    builder = rewriter.before(op)
    buffer = allocation.allocate(builder, op.result)
    if op.copy is not None:
        allocation.copy(builder, op.copy, buffer)
    rewriter.replace(op, _as_tensor(buffer, op.result))
    return buffer


def _destination(rewriter: Rewriter, ops: Sequence[Operation], allocation: Allocation) -> Value:
    """Allocates the destination of `ops[0]`. The other ops are bufferized with it, and the last is the outermost."""
    writer, outermost = ops[0], ops[-1]
    flow = TensorFlow(Options())
    use = _only_destination(writer, flow)
    if not allocation.destination_only and any(flow.involves_tensors(op) for op in writer.walk()[1:]):
        raise Refusal("ops inside it work on tensors", writer.location).advise(
            "'bufferize_destination_only' allocates the destination and leaves the op on tensors"
        )
    builder = rewriter.before(outermost)
    buffer = allocation.allocate(builder, use.value)
    if flow.definitions(use.value):
        allocation.copy(builder, use.value, buffer)
    destination = builder.value(_as_tensor(buffer, use.value, sole=allocation.destination_only))
    rewriter.set_operand(writer, use.position, destination)
    if allocation.destination_only:
        return buffer

    types = types_around(outermost, flow)
    buffers = Buffers(rewriter, types, ConstantPool(rewriter, flow.options), flow.model)
    for op in ops:
        results = buffers.bufferize(op)
    for result in tensors(results):
        if isinstance(result.producer, bufferization.ToTensor):
            rewriter.update(result.producer, restrict=True, writable=True)
    if not destination.is_used and destination.producer is not None:
        rewriter.erase(destination.producer)
    return buffer


def _only_destination(op: Operation, flow: TensorFlow) -> Use:
    """The operand that the op writes, or that its result is a view of."""
    if not flow.is_bufferizable(op):
        raise Refusal(f"'{op.name}' has no form on buffers", op.location)
    if flow.model(op).allocates:
        raise Refusal(f"'{op.name}' makes a new tensor and has no destination", op.location)
    uses = [use for use in tensor_uses(op) if flow.writes(use) or flow.aliases(use)]
    if len(uses) != 1:
        raise Refusal(f"'{op.name}' has {len(uses)} destinations, and exactly one is needed", op.location)
    if not all(isinstance(value.type, TensorType) for value in [uses[0].value, *tensors(op.results)]):
        raise Refusal("the tensor has no rank", op.location)
    if flow.model(op).place_for_copy(uses[0]) is None or isinstance(op, Terminator):
        raise Refusal(f"the destination of '{op.name}' belongs to the op around it", op.location)
    return uses[0]
