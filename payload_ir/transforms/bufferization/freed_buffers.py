"""A tensor keeps its contents when the buffer that it came from is freed. After bufferization only a copy does.

%t = bufferization.to_tensor %m          %t = bufferization.to_tensor %m
memref.dealloc %m                  ->    %copy = bufferization.alloc_tensor() copy(%t)
%x = tensor.extract %t[%i]               memref.dealloc %m
                                         %x = tensor.extract %copy[%i]
"""

from __future__ import annotations

from collections.abc import Iterator

from payload_ir.dialects import bufferization, memref, tensor
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.options import Options


def copy_out_of_freed_buffers(rewriter: Rewriter, root: Operation, options: Options) -> None:
    """Before each `memref.dealloc`, copies the tensors that may live in its buffer and are used after it."""
    for free in root.walk(memref.Dealloc):
        copies: dict[Value, Value] = {}
        for use in list(_uses_after(free, TensorFlow(options))):
            if use.value not in copies:
                copy = bufferization.AllocTensor(dynamic_sizes=(), copy=use.value, result_types=[use.value.type])
                copies[use.value] = rewriter.before(free).value(copy)
            rewriter.set_operand(use.op, use.position, copies[use.value])


def _uses_after(free: memref.Dealloc, flow: TensorFlow) -> Iterator[Use]:
    def comes_later(op: Operation) -> bool:
        peer = free.block.ancestor_of(op) if free.block else None
        return peer is not None and free.is_before(peer)

    views = [op for op in free.memref.users if isinstance(op, bufferization.ToTensor)]
    pending = [op.result for op in views if not comes_later(op)]
    seen = set(pending)
    while pending:
        for use in pending.pop().uses:
            if not comes_later(use.op):
                following = [alias.value for alias in flow.aliases(use) if alias.value not in seen]
                seen.update(following)
                pending += following
            elif _needs_buffer(use, flow):
                yield use


def _needs_buffer(use: Use, flow: TensorFlow) -> bool:
    """Whether the op will access the buffer. One that stays on tensors, as a `func.return` may, will not."""
    is_ranked = isinstance(use.value.type, TensorType)
    return is_ranked and flow.is_bufferizable(use.op) and not isinstance(use.op, tensor.Dim)
