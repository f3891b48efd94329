"""How vector ops on tensors bufferize."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import vector
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.ir.types import DYNAMIC, MemRefType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.model import MODELS, Alias, DestinationModel, Model, ReaderModel
from payload_ir.transforms.bufferization.models.scf import Yielding
from payload_ir.transforms.bufferization.tensors import is_tensor

MODELS.of(vector.TransferRead)(ReaderModel)


def _without_gaps(buffers: Buffers, builder: Builder, buffer: Value) -> Value:
    """A lane's index counts the elements of a tensor, but the addresses in a buffer. So a slice may need a copy."""
    type = buffer.type_as(MemRefType)
    if type.layout is None or _is_row_major(type):
        return buffer
    return buffers.reallocated(
        builder, buffer, type.replace(layout=None), "a gather or scatter needs rows without gaps"
    )


def _is_row_major(type: MemRefType) -> bool:
    if type.strided is None:
        return False
    span = 1
    for size, stride in zip(type.shape[::-1], type.strided.strides[::-1], strict=True):
        if (size != 1 or span == 1) and (stride != span or span == DYNAMIC):
            return False
        span = DYNAMIC if DYNAMIC in (size, span) else span * size
    return True


@MODELS.of(vector.Gather)
class Gather(Model[vector.Gather]):
    def bufferize(self, buffers: Buffers, builder: Builder) -> None:
        if isinstance(self.op.parent, vector.Mask):
            builder = builder.rewriter.before(self.op.parent)
        builder.rewriter.update(self.op, base=_without_gaps(buffers, builder, buffers.of(self.op.base)))


@MODELS.of(vector.TransferWrite)
class TransferWrite(DestinationModel[vector.TransferWrite]):
    def reads(self, use: Use) -> bool:
        """It keeps whatever it does not overwrite."""
        op = self.op
        if op.is_masked or any(constant_int(index) != 0 for index in op.indices):
            return True
        extents = zip(op.base_type.shape, op.window, strict=True)
        return any(size == DYNAMIC or size > reach.size for size, reach in extents)

    def place_for_copy(self, use: Use) -> Operation:
        return self.op.parent if isinstance(self.op.parent, vector.Mask) else self.op


@MODELS.of(vector.Scatter)
class Scatter(Model[vector.Scatter]):
    def writes(self, use: Use) -> bool:
        return True

    def aliases(self, use: Use) -> Sequence[Alias]:
        return [Alias(use, result) for result in self.op.results]

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        base, *others = buffers.of_each(self.op.operands)
        dense = _without_gaps(buffers, builder, base)
        builder.insert(self.op.like(operands=[dense, *others], result_types=()))
        if dense is not base:
            buffers.copy(builder, dense, base)
        return [base for _ in self.op.results]


@MODELS.of(vector.Mask)
class Mask(Yielding[vector.Mask]):
    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        """The masked op no longer yields its tensors, and all that its rewrite added moves out of the mask."""
        op, rewriter = self.op, buffers.rewriter
        *body, terminator = op.body.entry.ops
        if any(not self.flow.is_bufferizable(inner) and self.flow.involves_tensors(inner) for inner in body):
            raise refuse(op, "masks an op that has no form on buffers")
        yielded = terminator.operands
        kept = [value for value in yielded if not is_tensor(value)]
        rewriter.modify(terminator, operands=kept)
        for inner in body:
            if inner.dialect != "vector":
                builder.move(inner)
        results = iter(rewriter.rebuild(op, [value.type for value in kept]).results)
        replacements = [buffers.of(value) if is_tensor(value) else next(results) for value in yielded]
        for value in yielded:
            if is_tensor(value) and value.producer in body and not value.is_used:
                rewriter.erase(value.producer)
        return replacements


@MODELS.of(vector.Yield)
class Yield(Model[vector.Yield]):
    """The mask rewrites it."""

    def aliases(self, use: Use) -> Sequence[Alias]:
        return [Alias(use, self.op.parent.results[use.position])] if self.op.parent else ()

    def must_stay_in_place(self, use: Use) -> bool:
        return True
