"""When two ops are the same but for their names and locations."""

from __future__ import annotations

from collections.abc import Hashable

from payload_ir.ir.graph import Operation, UnregisteredOp, types_of


def signature(op: Operation) -> Hashable:
    """All that identifies an op apart from its operands, successors and the contents of its regions."""
    properties = op.properties if isinstance(op, UnregisteredOp) else None
    return op.name, frozenset(op.attributes.items()), properties, types_of(op.results), len(op.regions)


def outline(op: Operation) -> Hashable:
    """A declared op with types in the place of its values. What follows from that alone can be remembered under it."""
    operands, attributes = op.operands, op.attributes
    parts: list[object] = [type(op), len(operands), len(op.regions), len(op.successors)]
    for operand in operands:
        parts.append(operand.type)
    for result in op.results:
        parts.append(result.type)
    if attributes:
        parts += attributes.items()
    return tuple(parts)
