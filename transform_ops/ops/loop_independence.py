"""Ops that give what is made inside loops one size for all iterations."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import scf
from payload_ir.ir.graph import Operation
from payload_ir.schema import attribute
from payload_ir.schema.kinds import NON_NEGATIVE_I64
from payload_ir.transforms.loops.independence import make_buffer_independent, make_tensor_independent
from transform_ops.schema import Context, EachOp, OpHandle, Produced, consumes, produces
from transform_ops.schema.signatures import FUNCTIONAL


class _MakeLoopIndependent(EachOp, syntax=f"$target {FUNCTIONAL}"):
    target: OpHandle = consumes()
    num_loops: int = attribute(NON_NEGATIVE_I64)
    transformed: OpHandle = produces()

    failure = "could not make target op loop-independent"
    target_note = "target op"

    def outermost_loop(self, target: Operation) -> Operation:
        """With no loops it is the target itself, on which none of its operands depend."""
        loops = [op for op in target.ancestors() if isinstance(op, scf.For)]
        if len(loops) < self.num_loops:
            raise self.silenceable(f"could not find {len(loops)}-th enclosing loop").note("target op", target.location)
        return [target, *loops][self.num_loops]


class MakeTensorLoopIndependent(_MakeLoopIndependent, name="transform.tensor.make_loop_independent"):
    """Replaces a `tensor.empty` or `tensor.pad` by a slice of one that has one size throughout `num_loops` loops."""

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [make_tensor_independent(context.rewriter, target, self.outermost_loop(target))]


class MakeBufferLoopIndependent(_MakeLoopIndependent, name="transform.memref.make_loop_independent"):
    """Replaces a `memref.alloca` by a subview of one that has one size throughout `num_loops` loops."""

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [make_buffer_independent(context.rewriter, target, self.outermost_loop(target))]
