"""What the ops of the index dialect say of their results."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds.facts import VALUE_FACTS, Facts
from payload_ir.dialects import index
from payload_ir.ir.graph import Value


@VALUE_FACTS.of(index.Add)
def _sum(op: index.Add, value: Value, facts: Facts) -> None:
    facts.equal(value, *op.operands)


@VALUE_FACTS.of(index.Sub)
def _difference(op: index.Sub, value: Value, facts: Facts) -> None:
    facts.equal(op.operands[0], value, op.operands[1])


@VALUE_FACTS.of(index.MinS, index.MaxS)
def _extremum(op: index.Binary, value: Value, facts: Facts) -> None:
    facts.extremum(value, op.operands, greatest=isinstance(op, index.MaxS))
