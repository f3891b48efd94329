"""The op that gives single ops a buffer of their own."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.terms import Attribute
from payload_ir.rewriting.listeners import NewOps
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import ANY_ATTR, STRING
from payload_ir.transforms.bufferization.to_allocation import ALLOC_OPS, MEMCPY_OPS, Allocation, bufferize_to_allocation
from transform_ops.schema import Context, OpHandle, TransformOp, ValueHandle, consumes, produces


class BufferizeToAllocation(
    TransformOp, name="transform.structured.bufferize_to_allocation", syntax="$target attr-dict `:` type($target)"
):
    """Makes each target write to a new buffer. Gives the buffers, and all new ops in the order of their creation."""

    target: OpHandle = consumes()
    memory_space: Attribute | None = attribute(ANY_ATTR, default=None)
    memcpy_op: str = attribute(STRING, default=MEMCPY_OPS[0])
    alloc_op: str = attribute(STRING, default="memref.alloc")
    bufferize_destination_only: bool = flag()
    emit_dealloc: bool = flag()
    allocated_buffer: ValueHandle = produces(hint="allocated_buffer")
    new_ops: OpHandle = produces(hint="new_ops")

    failure = "failed to bufferize operation"

    def consumed_positions(self) -> Sequence[int]:
        return () if self.bufferize_destination_only else (0,)

    def verify(self) -> None:
        for noun, chosen, known in (("memcpy", self.memcpy_op, MEMCPY_OPS), ("alloc", self.alloc_op, ALLOC_OPS)):
            if chosen not in known:
                raise self.error(f"unsupported {noun} op").advise(f"use one of {', '.join(known)}")

    def apply(self, context: Context) -> None:
        emit_dealloc = self.emit_dealloc or context.is_mlir_17
        allocation = Allocation(
            self.memory_space, self.memcpy_op, self.alloc_op, self.bufferize_destination_only, emit_dealloc
        )
        with context.rewriter.listening(NewOps()) as created:
            buffers = [
                bufferize_to_allocation(context.rewriter, op, allocation)
                for op in context[self.target]
                if not op.erased
            ]
        self.set_results(context, [buffers, created.ops])
