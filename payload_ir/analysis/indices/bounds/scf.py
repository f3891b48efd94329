"""What scf ops say of their results."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds.facts import SIZE_FACTS, VALUE_FACTS, Facts, Size
from payload_ir.dialects import scf
from payload_ir.ir.graph import Value


def _options(op: scf.RunsOneRegion, result: Value) -> list[Value]:
    return [flow.passed[result.position] for flow in op.flows() if flow.target is None]


@VALUE_FACTS.of(scf.If, scf.IndexSwitch)
def _chosen_value(op: scf.RunsOneRegion, value: Value, facts: Facts) -> None:
    facts.one_of(value, _options(op, value))


@SIZE_FACTS.of(scf.If, scf.IndexSwitch)
def _chosen_size(op: scf.RunsOneRegion, size: Size, facts: Facts) -> None:
    facts.one_of(size, [Size(option, size.dimension) for option in _options(op, size.shaped)])
