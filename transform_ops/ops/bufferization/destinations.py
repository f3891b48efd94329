"""Ops that decide, before bufferization, where tensors will be stored."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import tensor
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Attribute, Type
from payload_ir.schema import attribute
from payload_ir.schema.kinds import ANY_ATTR
from payload_ir.transforms.destinations.allocation import allocate_empty, promote_tensor
from payload_ir.transforms.destinations.empty_elimination import eliminate_empty_tensors, reuse_ignored_inits
from transform_ops.schema import (
    Context,
    EachOp,
    OpHandle,
    Produced,
    TransformOp,
    ValueHandle,
    consumes,
    produces,
    reads,
)
from transform_ops.schema.handles import handle_to
from transform_ops.schema.signatures import FUNCTIONAL, TARGET_ONLY


class _Elimination(EachOp, syntax=TARGET_ONLY):
    target: OpHandle = reads()

    failure = "empty tensor elimination failed"
    reports_lost_handles = False


class EliminateEmptyTensors(_Elimination, name="transform.bufferization.eliminate_empty_tensors"):
    """Replaces each `tensor.empty` whose buffer would be copied into a destination by that destination."""

    def apply_to(self, target: Operation, context: Context) -> None:
        eliminate_empty_tensors(context.rewriter, target)


class ReuseIgnoredInits(_Elimination, name="transform.structured.eliminate_empty_tensors"):
    """Replaces each `tensor.empty` behind an input of an elementwise op by an init that the op ignores."""

    def apply_to(self, target: Operation, context: Context) -> None:
        reuse_ignored_inits(context.rewriter, target)


class EmptyToAllocTensor(
    EachOp,
    name="transform.bufferization.empty_tensor_to_alloc_tensor",
    syntax=f"$target {FUNCTIONAL}",
):
    """Turns each `tensor.empty` into a `bufferization.alloc_tensor`."""

    target: OpHandle = consumes(handle_to("tensor.empty"))
    transformed: OpHandle = produces(handle_to("bufferization.alloc_tensor"))

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return [allocate_empty(context.rewriter, self.expect(target, tensor.Empty))]


class PromoteTensor(
    TransformOp,
    name="transform.structured.promote_tensor",
    syntax="(`to` $memory_space^)? $tensor attr-dict `:` type($tensor)",
):
    """Gives each tensor a buffer of its own in a memory space, and gives the tensor that replaces it."""

    tensor: ValueHandle = reads()
    memory_space: Attribute | None = attribute(ANY_ATTR, default=None)
    promoted: ValueHandle = produces()

    failure = "failed to promote"

    def infer_result_types(self) -> Sequence[Type]:
        return [self.tensor.type]

    def apply(self, context: Context) -> None:
        context[self.promoted] = [promote_tensor(context.rewriter, v, self.memory_space) for v in context[self.tensor]]
