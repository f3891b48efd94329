"""When two ops are the same but for their names and locations."""

from __future__ import annotations

from collections.abc import Hashable

from payload_ir.ir.graph import Operation, UnregisteredOp, types_of


def signature(op: Operation) -> Hashable:
    """All that identifies an op apart from its operands, successors and the contents of its regions."""
    properties = op.properties if isinstance(op, UnregisteredOp) else None
    return op.name, frozenset(op.attributes.items()), properties, types_of(op.results), len(op.regions)
