"""Moves the ops that compute values to where those are needed."""

from __future__ import annotations

from collections.abc import Iterable

from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.dialects import scf
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.traits import Wrapper, is_pure


def captured_uses(op: Operation) -> list[Use]:
    """The uses, by the op and all inside it, of values from outside. Inner ops come first."""
    uses = (Use(member, position) for member in op.walk_post_order() for position in range(len(member.operands)))
    return [use for use in uses if not op.contains(use.value)]


def place_before(user: Operation) -> Operation:
    """Where to put what an op needs. No op may join it inside a mask, or inside `scf.forall.in_parallel`."""
    parent = user.parent
    return parent if isinstance(parent, Wrapper | scf.InParallel) else user


def make_available(rewriter: Rewriter, values: Iterable[Value], place: Operation) -> bool:
    """Moves before `place` the later ops of its block that compute the values. Does nothing unless all are pure."""
    dominance, pending, moved = rewriter.analyses[Dominance], list(values), set[Operation]()
    while pending:
        value = pending.pop()
        op = value.producer
        if op in moved or dominance.is_available(value, place):
            continue
        if op is None or op is place or op.block is not place.block or not is_pure(op):
            return False
        moved.add(op)
        pending += (use.value for use in captured_uses(op))
    for op in place.block.ops if moved and place.block else ():
        if op in moved:
            rewriter.before(place).move(op)
    return True
