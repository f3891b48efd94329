"""What linalg ops say of indices."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds.facts import VALUE_FACTS, Facts, Size
from payload_ir.dialects import linalg
from payload_ir.ir.graph import Value


@VALUE_FACTS.of(linalg.Index)
def _loop_index(op: linalg.Index, value: Value, facts: Facts) -> None:
    facts.at_most(0, value)
    nest = op.parent
    assert isinstance(nest, linalg.Structured)
    for operand, indexing in zip(nest.operands, nest.indexing_maps, strict=True):
        if op.dim in indexing.dim_positions:
            facts.at_most(value, Size(operand, indexing.dim_positions.index(op.dim)), gap=1)
            return
