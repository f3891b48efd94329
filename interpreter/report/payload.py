"""Follows the edits to a payload, and turns them into its history."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from interpreter.report.buffers import BufferHistory
from interpreter.report.layout import Layout
from interpreter.report.origins import Origins
from interpreter.report.places import Places, shortened
from interpreter.report.trace import Target
from interpreter.report.weave import Weave
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.rewriting import events
from payload_ir.rewriting.listeners import Listener
from transform_ops.schema.handles import Entity


class PayloadHistory(Listener):
    """An event only marks ops. They are spelled again at the next moment, once, however often they were edited."""

    def __init__(self, root: Operation, places: Places, running_step: Callable[[], int | None]) -> None:
        self.origins = Origins(places)
        self.weave = Weave(self.origins.number_of)
        self._layout = Layout(root)
        self.buffers = BufferHistory(self.origins.number_of, self._layout.names)
        self._running_step = running_step
        self._edited: dict[Operation, None] = dict.fromkeys(root.walk())
        self._moved: set[Operation] = set()
        self._destinations: dict[Operation | Block, list[Operation | None]] = defaultdict(list)
        """The parents that edits gave an op or a block. An undone edit no longer shows where it had put it."""
        self._targets: dict[Entity, Target] = {}
        self.advance(0)

    def on_event(self, event: events.Event) -> None:
        self.origins.note(event, self._running_step())
        undone = isinstance(event, events.Undone)
        match event.edit if isinstance(event, events.Undone) else event:
            case events.OpInserted(op):
                self._mark(self._destination(op, undone), *op.walk())
            case events.OpErased(op, old_block):
                self._mark(old_block.parent, *(op.walk() if undone else ()))
            case events.OpMoved(op, old_block):
                self._mark(self._destination(op, undone), old_block.parent, op)
                self._moved.update(op.walk())
            case events.OpModified(op):
                self._mark(op)
            case events.TypeChanged(value):
                self._mark(value.definer, *value.users)
            case events.ArgumentsChanged(block):
                self._mark(block.parent)
            case events.BlockMoved(block, Region(op=old_parent)):
                self._mark(self._destination(block, undone), old_parent)
            case events.BlockMoved(block):
                self._mark(self._destination(block, undone))

    def _destination(self, subject: Operation | Block, undone: bool) -> Operation | None:
        parents = self._destinations[subject]
        if undone:
            return parents.pop()
        parents.append(subject.parent)
        return subject.parent

    def _mark(self, *ops: Operation | None) -> None:
        self._edited.update(dict.fromkeys(filter(None, ops)))

    def advance(self, moment: int) -> None:
        """Records what has changed since the last moment."""
        if self._edited:
            for op in self._edited:
                self._layout.outdate(op)
            self.weave.add_version(self._layout.rows(), moment, self._moved)
            self.origins.settle(moment)
            with suppress(Exception):  # the analyses rely on valid IR, which a failed step need not leave
                self.buffers.update(self._edited, moment)
            self._edited, self._moved = {}, set()

    def target(self, entity: Entity) -> Target:
        if entity not in self._targets:
            if isinstance(entity, Operation):
                target = Target(op=self._number_of(entity))
            elif isinstance(entity, Value):
                definer = entity.definer
                target = Target(op=self._number_of(definer) if definer else None, text=self._layout.names.of(entity))
            else:
                target = Target(text=shortened(str(entity)))
            self._targets[entity] = target
        return self._targets[entity]

    def _number_of(self, op: Operation) -> int:
        origins = self.origins
        if op not in origins.numbers:
            record = origins.records[origins.number_of(op)]
            outer = (origins.numbers[each] for each in op.ancestors() if each in origins.numbers)
            record.shown_by = next((number for number in outer if origins.records[number].shown_by is None), None)
        return origins.numbers[op]
