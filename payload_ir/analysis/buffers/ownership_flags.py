"""Ownership flags that are false on every path, though no single op shows it."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.control_flow.junctions import ValueFlow
from payload_ir.dialects import arith
from payload_ir.ir.graph import Value
from payload_ir.ir.reachability import explore
from payload_ir.schema.mixed import constant_int


def is_never_true(flag: Value, flow: ValueFlow) -> bool:
    """Spreads truth forward from all that may be true, so that a flag which only goes round a loop stays false."""

    def inputs(value: Value) -> Sequence[Value]:
        if slot := flow.slot_of.get(value):
            return list(flow.inputs(slot))
        op = value.producer
        if isinstance(op, arith.Select):
            return [op.true_value, op.false_value]
        return op.operands if isinstance(op, arith.AndI | arith.OrI) else ()

    followers: dict[Value, list[Value]] = {}
    pending = []
    for value in explore([flag], inputs):
        for earlier in inputs(value):
            followers.setdefault(earlier, []).append(value)
        if not inputs(value) and constant_int(value) != 0:
            pending.append(value)
    possible = set(pending)
    while pending:
        for value in followers.get(pending.pop(), ()):
            needed = inputs(value) if isinstance(value.producer, arith.AndI) else ()
            if value not in possible and possible.issuperset(needed):
                possible.add(value)
                pending.append(value)
    return flag not in possible
