"""What each handle points at, with an index from the payload back to the handles."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from payload_ir.ir.graph import BlockArgument, Operation, Value
from payload_ir.ir.terms import Attribute
from payload_ir.rewriting.rewriter import Rewriter
from transform_ops.schema.handles import Entity


class Invalidation(NamedTuple):
    """Why a handle is stale."""

    consumer: Operation
    operand: int
    consumed: Operation | Value | None = None
    """The consumed payload op or value that holds, or is, `lost`. None if the consumed handle was empty."""
    lost: Operation | Value | None = None
    """What the stale handle pointed at."""
    through: Value | None = None
    """The consumed payload value, where it took `consumed` with it."""


def _exists(entity: Entity) -> bool:
    if isinstance(entity, Operation):
        return not entity.erased
    if isinstance(entity, BlockArgument):
        owner = entity.block.parent
        return owner is not None and not owner.erased and entity in entity.block.arguments
    return isinstance(entity, Attribute) or entity.producer is None or not entity.producer.erased


class Binding:
    """One assignment of a payload to a handle. A loop's argument gets a new one in each iteration."""

    __slots__ = ("entries", "handle", "invalidation")

    def __init__(self, handle: Value, entries: Iterable[Entity]) -> None:
        self.handle = handle
        self.entries = list(entries)
        self.invalidation: Invalidation | None = None

    @property
    def payload(self) -> list[Entity]:
        """What is erased is skipped here rather than removed, so erasing costs nothing and undo restores it."""
        return [entity for entity in self.entries if _exists(entity)]


class HandleTable:
    """Every change goes into the rewriter's journal, so a rollback restores handles along with the payload."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self.bindings: dict[Value, Binding] = {}
        self._index: dict[Entity, dict[Binding, set[int]]] = {}
        """Where each payload op and value stands in the valid bindings."""

    def bind(self, handle: Value, payload: Iterable[Entity]) -> None:
        self._swap(handle, Binding(handle, payload))

    def release(self, handle: Value) -> None:
        if handle in self.bindings:
            self._swap(handle, None)

    def holding(self, entity: Operation | Value) -> list[Binding]:
        return list(self._index.get(entity, ()))

    def is_held(self, entity: Operation | Value) -> bool:
        return entity in self._index

    def invalidate(self, binding: Binding, reason: Invalidation) -> None:
        """The first reason stands."""
        if binding.invalidation is None:
            self._rewriter.on_roll_back(lambda: self._set_invalidation(binding, None))
            self._set_invalidation(binding, reason)

    def substitute(self, old: Operation | Value, new: Operation | Value) -> None:
        """Points the valid handles to `old` at `new`."""
        for binding, positions in list(self._index.get(old, {}).items()):
            self._rewriter.on_roll_back(partial(self._overwrite, binding, tuple(positions), new, old))
            self._overwrite(binding, tuple(positions), old, new)

    def _overwrite(self, binding: Binding, positions: tuple[int, ...], old: Entity, new: Entity) -> None:
        for position in positions:
            binding.entries[position] = new
            self._remember(new, binding, position)
        kept = self._index.get(old, {}).get(binding, set())
        kept.difference_update(() if old is new else positions)
        if not kept:
            self._forget(old, binding)

    def _swap(self, handle: Value, new: Binding | None) -> None:
        self._rewriter.on_roll_back(partial(self._install, handle, self.bindings.get(handle)))
        self._install(handle, new)

    def _install(self, handle: Value, binding: Binding | None) -> None:
        if (old := self.bindings.get(handle)) and old.invalidation is None:
            self._unindex(old)
        if binding is None:
            self.bindings.pop(handle, None)
        else:
            self.bindings[handle] = binding
            if binding.invalidation is None:
                self._reindex(binding)

    def _set_invalidation(self, binding: Binding, reason: Invalidation | None) -> None:
        binding.invalidation = reason
        if reason is None:
            self._reindex(binding)
        else:
            self._unindex(binding)

    def _reindex(self, binding: Binding) -> None:
        for position, entity in enumerate(binding.entries):
            if not isinstance(entity, Attribute):
                self._remember(entity, binding, position)

    def _unindex(self, binding: Binding) -> None:
        for entity in binding.entries:
            self._forget(entity, binding)

    def _remember(self, entity: Entity, binding: Binding, position: int) -> None:
        self._index.setdefault(entity, {}).setdefault(binding, set()).add(position)

    def _forget(self, entity: Entity, binding: Binding) -> None:
        if (holders := self._index.get(entity)) is not None:
            holders.pop(binding, None)
            if not holders:
                del self._index[entity]
