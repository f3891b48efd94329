"""What tensor ops say of sizes."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds import shaped
from payload_ir.analysis.indices.bounds.facts import SIZE_FACTS, Facts, Size
from payload_ir.dialects import tensor

__all__ = ["shaped"]


@SIZE_FACTS.of(tensor.Pad)
def _padded_size(op: tensor.Pad, size: Size, facts: Facts) -> None:
    facts.equal(size, op.low[size.dimension], Size(op.source, size.dimension), op.high[size.dimension])


@SIZE_FACTS.of(tensor.Concat)
def _joined_size(op: tensor.Concat, size: Size, facts: Facts) -> None:
    parts = [Size(part, size.dimension) for part in op.inputs]
    facts.equal(size, *(parts if size.dimension == op.dim else parts[:1]))
