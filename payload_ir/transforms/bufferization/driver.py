"""Rewrites all ops on tensors by their models, once each may work in place: MLIR's `bufferizeOp`.

%r = tensor.insert %x into %t[%i]    ->    memref.store %x, %buffer_of_t[%i]
%y = tensor.extract %r[%j]                 %y = memref.load %buffer_of_t[%j]
"""

from __future__ import annotations

from payload_ir.dialects import bufferization, memref, tensor
from payload_ir.ir.diagnostics import Diagnostic, Refusal, Severity
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import AnyMemRefType, MemRefType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import DestinationStyle
from payload_ir.schema.traits import has_no_effects
from payload_ir.transforms.bufferization.buffer_types import BufferTypes, contiguous
from payload_ir.transforms.bufferization.buffers import Buffers, always_casts
from payload_ir.transforms.bufferization.constants import ConstantPool
from payload_ir.transforms.bufferization.flow import TensorFlow

_CONVERSIONS = bufferization.ToTensor, bufferization.ToBuffer
_ANY_LAYOUT = memref.Copy, memref.Dim, memref.Load, DestinationStyle
_BARE_ALLOCATIONS = bufferization.AllocTensor, tensor.Empty


def bufferize_all(rewriter: Rewriter, root: Operation, flow: TensorFlow, constants: ConstantPool) -> None:
    types = BufferTypes(flow.options, flow.model)
    types.infer(root)
    buffers = Buffers(rewriter, types, constants, flow.model)
    for op in list(filter(flow.involves_tensors, root.walk_post_order())):
        if op.erased or not flow.is_bufferizable(op):
            continue
        if isinstance(op, _BARE_ALLOCATIONS) and not op.result.is_used:
            rewriter.erase(op)
            continue
        try:
            buffers.bufferize(op)
        except Refusal as refusal:
            failure = Diagnostic(Severity.ERROR, "failed to bufferize op", op.location)
            raise Refusal.of([*refusal.diagnostics, failure]) from None
    for dim in filter(flow.is_bufferizable, root.walk(tensor.Dim)):  # those with which models sized their allocations
        buffers.bufferize(dim)
    _cancel_conversions(buffers, root)
    if not flow.options.allow_unknown_ops:
        for op in root.walk_post_order():
            if _is_left_over(op, flow):
                raise Refusal(f"op was not bufferized: '{op.name}' has no form on buffers", op.location).advise(
                    "'allow-unknown-ops' leaves such ops on tensors"
                )


def _cancel_conversions(buffers: Buffers, root: Operation) -> None:
    rewriter = buffers.rewriter
    for op in root.walk(bufferization.ToBuffer):
        if isinstance(source := op.tensor.producer, bufferization.ToTensor):
            wanted = op.buffer.type_as(AnyMemRefType)
            actual = source.buffer.type_as(AnyMemRefType)
            if not always_casts(actual, wanted) and _is_only_a_guess(wanted, op.buffer):
                wanted = actual
            rewriter.replace(op, [buffers.converted(rewriter.before(op), source.buffer, wanted)])
    for conversion in root.walk(bufferization.ToTensor):
        if not conversion.result.is_used:
            rewriter.erase(conversion)


def _is_only_a_guess(type: AnyMemRefType, buffer: Value) -> bool:
    """Whether no copy could have the layout, and no user needs it.

    Bufferizing one op alone predicts such a layout for a slice, which is wrong if the slice is copied after all.
    """
    if not isinstance(type, MemRefType) or always_casts(contiguous(type, type.memory_space), type):
        return False
    return all(isinstance(user, _ANY_LAYOUT) for user in buffer.users)


def _is_left_over(op: Operation, flow: TensorFlow) -> bool:
    if isinstance(op, _CONVERSIONS) or not flow.options.allows(op) or flow.is_bufferizable(op):
        return False
    is_dead = not any(result.is_used for result in op.results) and has_no_effects(op)
    return flow.involves_tensors(op) and not is_dead
