"""Moving allocations out of loops."""

from __future__ import annotations

from payload_ir.ir.graph import Operation
from payload_ir.schema import flag
from payload_ir.transforms.allocation.hoisting import hoist_buffers_from_loops
from transform_ops.schema import Context, EachOp, OpHandle, reads
from transform_ops.schema.signatures import TARGET_ONLY


class BufferLoopHoisting(EachOp, name="transform.bufferization.buffer_loop_hoisting", syntax=TARGET_ONLY):
    """Moves allocations out of the loops inside each target."""

    target: OpHandle = reads()
    bounded: bool = flag()

    reports_lost_handles = False

    def apply_to(self, target: Operation, context: Context) -> None:
        hoist_buffers_from_loops(context.rewriter, target, bounded=self.bounded)
