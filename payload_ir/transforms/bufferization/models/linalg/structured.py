"""How structured ops and softmax bufferize: each runs on buffers as it does on tensors."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg
from payload_ir.ir.graph import Use, Value
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.model import MODELS, DestinationModel


@MODELS.of(linalg.Structured)
class Structured(DestinationModel[linalg.Structured]):
    def reads(self, use: Use) -> bool:
        if self.op.body_reads(use.position):
            return True
        # An init whose map skips elements, such as all off the diagonal, keeps those.
        return self.writes(use) and not self.op.indexing_maps[use.position].is_projected_permutation_with_zeros

    def is_elementwise(self, read: Use, write: Use) -> bool:
        maps = self.op.indexing_maps
        return not self.op.reduction_dims and maps[read.position].is_identity and maps[write.position].is_identity

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value] | None:
        if not self.op.on_tensors:
            raise refuse(self.op, "does not have pure tensor semantics")
        return super().bufferize(buffers, builder)


@MODELS.of(linalg.Softmax)
class Softmax(DestinationModel[linalg.Softmax]):
    def reads(self, use: Use) -> bool:
        return not self.writes(use)
