"""The ops that hoist vector transfers and broadcasts out of loops."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import func
from payload_ir.ir.graph import Operation
from payload_ir.schema import flag
from payload_ir.transforms.vector.broadcast_hoisting import hoist_redundant_broadcasts
from payload_ir.transforms.vector.transfer_hoisting import hoist_redundant_transfers
from transform_ops.schema import Context, EachOp, OpHandle, consumes, produces
from transform_ops.schema.signatures import FUNCTIONAL


class HoistRedundantVectorTransfers(
    EachOp,
    name="transform.structured.hoist_redundant_vector_transfers",
    syntax=f"$target {FUNCTIONAL}",
):
    """In each function, moves transfers out of the loops in which nothing else can touch the same elements.

    A loop that may not run is guarded by an `scf.if` if they may fault. With `verify_non_zero_trip` it is left alone.
    """

    target: OpHandle = consumes()
    verify_non_zero_trip: bool = flag()
    transformed: OpHandle = produces()

    def apply_to(self, target: Operation, context: Context) -> Sequence[Operation]:
        function = self.expect(target, func.Func)
        hoist_redundant_transfers(context.rewriter, function, only_if_loop_runs=self.verify_non_zero_trip)
        return [function]


class HoistRedundantVectorBroadcasts(
    EachOp,
    name="transform.structured.hoist_redundant_vector_broadcasts",
    syntax=f"$target {FUNCTIONAL}",
):
    """In each target, makes a loop that yields a broadcast, only to extract from it again, carry its source."""

    target: OpHandle = consumes()
    transformed: OpHandle = produces()

    def apply_to(self, target: Operation, context: Context) -> Sequence[Operation]:
        hoist_redundant_broadcasts(context.rewriter, target)
        return [target]
