"""What each handle pointed at, and when and why it went stale."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from interpreter.core.handle_table import Binding, Invalidation
from interpreter.report.trace import HandleRecord, Retargeting, Staleness, Target
from payload_ir.ir.graph import Operation, Value
from transform_ops.schema.handles import Entity, HandleType

_KINDS: dict[type, Literal["ops", "values"]] = {Operation: "ops", Value: "values"}


@dataclass(slots=True)
class _Seen:
    number: int
    entries: list[Entity]
    invalidation: Invalidation | None = None


class HandleHistory:
    def __init__(
        self, name_of: Callable[[Value], str], target: Callable[[Entity], Target], steps: Mapping[Operation, int]
    ) -> None:
        """`steps` has the latest step of each transform op."""
        self._name_of = name_of
        self._target = target
        self._steps = steps
        self.records: list[HandleRecord] = []
        self._live: dict[Binding, _Seen] = {}

    def number_of(self, binding: Binding) -> int:
        return self._live[binding].number

    def advance(self, bindings: Mapping[Value, Binding], moment: int) -> None:
        """Records how the handles differ from those of the last moment."""
        for binding in bindings.values():
            seen = self._live.get(binding) or self._add(binding, moment)
            if binding.entries != seen.entries:
                self._retarget(seen, binding.entries, moment)
            if binding.invalidation is not seen.invalidation:
                self._invalidate(seen, binding.invalidation, moment)
        if len(self._live) > len(bindings):
            for binding in self._live.keys() - bindings.values():
                self.records[self._live.pop(binding).number].until = moment

    def _add(self, binding: Binding, moment: int) -> _Seen:
        handle = binding.handle
        seen = self._live[binding] = _Seen(len(self.records), list(binding.entries))
        self.records.append(
            HandleRecord(
                since=moment,
                name=self._name_of(handle),
                kind=_KINDS.get(handle.type_as(HandleType).holds, "parameters"),
                step=self._steps.get(handle.producer) if handle.producer else None,
                targets=[self._target(entity) for entity in binding.entries],
            )
        )
        return seen

    def _retarget(self, seen: _Seen, entries: list[Entity], moment: int) -> None:
        self.records[seen.number].retargetings += [
            Retargeting(moment=moment, position=position, target=self._target(new))
            for position, (old, new) in enumerate(zip(seen.entries, entries, strict=True))
            if old is not new
        ]
        seen.entries = list(entries)

    def _invalidate(self, seen: _Seen, reason: Invalidation | None, moment: int) -> None:
        stale = self.records[seen.number].stale
        if seen.invalidation is not None:
            stale[-1].until = moment
        if reason is not None:
            consumed, lost = (self._target(each) if each else None for each in (reason.consumed, reason.lost))
            step = self._steps[reason.consumer]
            stale.append(Staleness(since=moment, step=step, operand=reason.operand, consumed=consumed, lost=lost))
        seen.invalidation = reason
