"""What memref ops say of sizes."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds import shaped
from payload_ir.analysis.indices.bounds.facts import SIZE_FACTS, Facts, Size
from payload_ir.dialects import memref

__all__ = ["shaped"]


@SIZE_FACTS.of(memref.ReinterpretCast)
def _stated_size(op: memref.ReinterpretCast, size: Size, facts: Facts) -> None:
    facts.equal(size, op.sizes[size.dimension])
