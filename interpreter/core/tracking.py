"""Keeps handles pointing at payload ops and values as the rewriter replaces them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from interpreter.core.handle_table import HandleTable
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.events import Event, ReplacingOp, ReplacingValue
from payload_ir.rewriting.listeners import Listener
from payload_ir.schema import ConstantLike, FindPayloadReplacement
from transform_ops.schema import Silenceable


class Tracker(Listener):
    """MLIR's `TrackingListener`. An erased op needs no work, since a handle skips it when it is read."""

    def __init__(self, table: HandleTable, is_needed_later: Callable[[Value], bool]) -> None:
        self._table = table
        self._is_needed_later = is_needed_later
        self.losses: list[tuple[Operation, Sequence[Value], Value]] = []
        """Each op whose replacement was not found, the values that replaced it, and a handle that still needs it."""

    def on_event(self, event: Event) -> None:
        if isinstance(event, ReplacingValue):
            self._table.substitute(event.old, event.new)
        elif isinstance(event, ReplacingOp) and self._table.is_held(event.op):
            named = event.by if event.by and (event.is_lowering or event.by.name == event.op.name) else None
            if successor := named or find_successor(event.op, event.values):
                self._table.substitute(event.op, successor)
            elif needed := [b.handle for b in self._table.holding(event.op) if self._is_needed_later(b.handle)]:
                self.losses.append((event.op, event.values, needed[0]))

    def take_failure(self, transform: Operation) -> Silenceable | None:
        """The failure for the handles lost since the last call, if any."""
        losses, self.losses = [loss for loss in self.losses if loss[0].erased], []
        if not losses:
            return None
        failure = Silenceable(
            "tracking listener failed to find replacement op during application of this transform op",
            transform.location,
        )
        for number, (op, values, handle) in enumerate(losses):
            failure.note("ran out of suitable replacement values")
            failure.note("replacement is required because this handle must be updated", handle.location)
            failure.note(f"[{number}] replaced op", op.location)
            for position, value in enumerate(values):
                failure.note(f"[{number}] replacement value {position}", value.location)
        return failure.advise("match the op again after this step, instead of keeping the handle across it")


def find_successor(op: Operation, values: Sequence[Value]) -> Operation | None:
    """The op that takes over the handles of `op`. It defines all the values, and has the same name or is a constant.

    The search looks through casts, reshapes and whatever else is a `FindPayloadReplacement`.
    """
    while values:
        producer = values[0].producer
        if producer is None or any(value.producer is not producer for value in values):
            return None
        if producer.name == op.name or isinstance(producer, ConstantLike):
            return producer
        values = producer.next_operands if isinstance(producer, FindPayloadReplacement) else ()
    return None
