"""How vector ops on tensors bufferize."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import vector
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.ir.types import DYNAMIC
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.model import MODELS, Alias, DestinationModel, Model, ReaderModel
from payload_ir.transforms.bufferization.models.scf import Yielding
from payload_ir.transforms.bufferization.tensors import is_tensor

MODELS.of(vector.TransferRead, vector.Gather)(ReaderModel)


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
        scatter = builder.insert(self.op.like(operands=buffers.of_each(self.op.operands), result_types=()))
        return [scatter.base for _ in self.op.results]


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
