"""Copies the operands that cannot stay in place, so that every op may work in place: MLIR's `insertTensorCopies`.

%r = tensor.insert %x into %t[%i]    ->    %copy = bufferization.alloc_tensor() copy(%t)
%y = tensor.extract %t[%i]                 %r = tensor.insert %x into %copy[%i]
                                           %y = tensor.extract %t[%i]
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from payload_ir.dialects import bufferization, tensor
from payload_ir.ir.diagnostics import Diagnostic
from payload_ir.ir.graph import Operation, OpResult, Use, Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.bufferization.analysis import OneShotAnalysis
from payload_ir.transforms.bufferization.buffer_types import BufferTypes
from payload_ir.transforms.bufferization.explanations import Reason, copy_remark, explain, name_use, name_value, refuse
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.tensors import tensor_uses
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import as_value


class Copy(NamedTuple):
    use: Use
    place: Operation
    reason: Reason
    keeps_contents: bool = True
    """False where a new buffer is enough."""
    view: Value | None = None
    """A result to copy in place of the operand, since it is no larger."""

    @property
    def subject(self) -> Value:
        return self.view or self.use.value

    def remark(self) -> Diagnostic:
        action = "copied" if self.keeps_contents else "allocated a new buffer for"
        subject = name_value(self.view) if self.view else name_use(self.use)
        return copy_remark(self.use.op.location, f"{action} {subject}", self.reason)


def decided_copies(analysis: OneShotAnalysis) -> Iterator[Copy]:
    flow = analysis.flow
    for op in analysis.root.walk_post_order():
        for use in tensor_uses(op):
            if use in analysis.out_of_place and (place := flow.model(op).place_for_copy(use)):
                is_needed = flow.needs_contents(use) and bool(flow.definitions(use.value))
                yield Copy(use, place, analysis.out_of_place[use], is_needed, _only_view(flow, use))
        for use, reason in flow.model(op).further_copies(analysis):
            yield Copy(use, use.op, reason)


def copies_before_writes(root: Operation, flow: TensorFlow, reason: str) -> Iterator[Copy]:
    """A copy of every operand that is written, which is safe without an analysis."""
    for op in root.walk_post_order():
        if isinstance(op, bufferization.ToBuffer):
            continue  # another run of bufferization made it, and has dealt with the writes to its buffer
        for use in filter(flow.writes, tensor_uses(op)):
            if place := flow.model(op).place_for_copy(use):
                yield Copy(use, place, reason, flow.needs_contents(use))


def _only_view(flow: TensorFlow, use: Use) -> Value | None:
    match flow.aliases(use):
        case [alias] if isinstance(alias.value, OpResult) and isinstance(alias.value.type, TensorType):
            return alias.value if not flow.writes(use) and len(flow.sources(alias.value)) == 1 else None
    return None


def insert_copies(rewriter: Rewriter, root: Operation, flow: TensorFlow, copies: Sequence[Copy]) -> None:
    types = BufferTypes(flow.options, flow.model)
    if not all(copy.keeps_contents for copy in copies):
        types.infer(root)
    # Each copy changes operands, so all that depends on the program as it was analyzed comes first.
    spaces = [None if copy.keeps_contents else types.spelled_space(types[copy.subject]) for copy in copies]
    remarks = [copy.remark() for copy in copies]
    for copy, space, remark in zip(copies, spaces, remarks, strict=True):
        explain(rewriter, flow.options, remark, _insert(rewriter, copy, space))


def _insert(rewriter: Rewriter, copy: Copy, space: Attribute | None) -> Value:
    op, value = copy.use.op, copy.subject
    if not isinstance(value.type, TensorType):
        raise refuse(op, "needs a copy of an unranked tensor").advise("cast the tensor to a ranked type first")
    builder = rewriter.after(op) if copy.view else rewriter.before(copy.place)
    sizes, source = ([], value) if copy.keeps_contents else (dynamic_sizes_of(builder, value), None)
    new = builder.value(
        bufferization.AllocTensor(dynamic_sizes=sizes, copy=source, memory_space=space, result_types=[value.type])
    )
    if copy.view:
        rewriter.replace_uses(value, new, lambda use: _takes_copy(use, new))
    else:
        rewriter.set_operand(op, copy.use.position, new)
    return new


def _takes_copy(use: Use, copy: Value) -> bool:
    return use.op is not copy.producer and not isinstance(use.op, tensor.Dim)


def dynamic_sizes_of(builder: Builder, value: Value) -> list[Value]:
    """A tensor's dynamic sizes: from its producer's operands if possible, so that it need not be computed."""
    dims = value.type_as(TensorType).dynamic_dims
    if dims and value.producer is not None and (known := shapes.result_shapes(builder, value.producer)):
        return [as_value(builder, known[value.position][dim]) for dim in dims]
    return shapes.dynamic_sizes(builder, value)
