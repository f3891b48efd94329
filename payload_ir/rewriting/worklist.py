"""The ops that the greedy driver has yet to look at."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from payload_ir.ir.graph import Operation, Region
from payload_ir.rewriting import events
from payload_ir.rewriting.listeners import Listener

_PROMPT_REVISITS = 32
"""A change inside an op makes it worth another look, which can cost as much as its body is long. After this many
it waits until all else is done, so that n changes in one loop don't take n² steps."""

_MANY_OPERANDS = 32
"""An op with more is as costly to look at, and waits in the same way."""


class Worklist(Listener):
    """A stack of the ops inside `scope`, to which each edit adds those that it may have made simpler."""

    def __init__(self, scope: Region, only: Iterable[Operation] | None = None, admit_new: bool = True) -> None:
        self._scope = scope
        self._only = None if only is None else set(only)
        self._admit_new = admit_new
        self._stack: dict[Operation, int] = {}
        self._postponed: dict[Operation, int] = {}
        self.depth = 0
        """The length of the chain of rewrites that led to the op last popped."""
        self.new_ops = 0
        self._revisits = Counter[Operation]()

    def push(self, op: Operation) -> None:
        """Also adds the ops around it. One that is waiting already keeps its place."""
        nest: list[Operation] = []
        member: Operation | None = op
        while member is not None and member.block is not None:
            nest.append(member)
            if member.block.region is self._scope:
                self._push_nest(nest)
                return
            member = member.parent

    def _push_nest(self, nest: list[Operation]) -> None:
        for depth, op in enumerate(nest):
            if op in self._stack or (self._only is not None and op not in self._only):
                continue
            if is_costly := depth > 0 or len(op.operands) > _MANY_OPERANDS:
                self._revisits[op] += 1
            (self._postponed if is_costly and self._revisits[op] > _PROMPT_REVISITS else self._stack)[op] = (
                self.depth + 1
            )

    def pop(self) -> Operation | None:
        while waiting := self._stack or self._postponed:
            op, self.depth = waiting.popitem()
            if not op.erased:
                return op
        return None

    def __len__(self) -> int:
        return len(self._stack) + len(self._postponed)

    def reverse(self) -> None:
        self._stack = dict(reversed(self._stack.items()))

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.OpModified() | events.OpMoved():
                self.push(event.op)
            case events.ReplacingValue():
                for user in reversed(event.old.users):  # so that the first user is the first to be popped
                    self.push(user)
            case events.OpInserted():
                for op in event.op.walk():
                    self.new_ops += 1
                    if self._only is not None and self._admit_new:
                        self._only.add(op)
                    self.push(op)
            case events.OpErased():
                for op in event.op.walk():
                    self._push_producers(op)

    def _push_producers(self, erased: Operation) -> None:
        """Those that are now dead, or have the single user that many patterns ask for."""
        for operand in erased.operands:
            if operand.user_count <= 1 and (producer := operand.producer) is not None:
                self.push(producer)
