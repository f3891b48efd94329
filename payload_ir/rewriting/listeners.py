"""Observers of a rewriter."""

from __future__ import annotations

from payload_ir.ir.graph import Operation
from payload_ir.rewriting.events import Event, OpInserted


class Listener:
    """A link in a rewriter's chain. Override `on_event`; every event then goes on to the next listener."""

    next: Listener | None = None

    def on_event(self, event: Event) -> None:
        """Must not change the IR."""

    def notify(self, event: Event) -> None:
        self.on_event(event)
        if self.next is not None:
            self.next.notify(event)


class NewOps(Listener):
    """Collects the ops that are created while it listens."""

    def __init__(self) -> None:
        self._created: dict[Operation, None] = {}

    def on_event(self, event: Event) -> None:
        if isinstance(event, OpInserted):
            self._created.update(dict.fromkeys(event.op.walk()))

    @property
    def ops(self) -> list[Operation]:
        """In order of creation, without those that were erased again, by themselves or with an ancestor."""
        return [op for op in self._created if not op.erased]
