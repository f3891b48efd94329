"""Analyses that outlive one transform, because the rewriter tells them of its edits."""

from __future__ import annotations

from typing import Any, TypeVar

from payload_ir.ir.graph import Operation, children_of
from payload_ir.rewriting.events import (
    ArgumentsChanged,
    BlockMoved,
    Edit,
    OpErased,
    OpModified,
    OpMoved,
    TypeChanged,
)
from payload_ir.schema.symbols import Symbols, symbol_name


class CachedAnalysis:
    """Starts empty, works out what it is asked, and keeps that until an edit outdates it."""

    def follow(self, edit: Edit) -> None:
        """Takes an edit that was just made. Undoing one counts as making its inverse."""
        raise NotImplementedError

    def catch_up(self) -> None:
        """Called as the analysis is handed out, for one that must not change while a transform holds it."""


_Analysis = TypeVar("_Analysis", bound=CachedAnalysis)


class AnalysisManager:
    """One analysis of each kind, made on first use: `rewriter.analyses[Dominance]`."""

    def __init__(self) -> None:
        self.cached: dict[type, Any] = {}

    def __getitem__(self, kind: type[_Analysis]) -> _Analysis:
        if kind not in self.cached:
            self.cached[kind] = kind()
        analysis: _Analysis = self.cached[kind]
        analysis.catch_up()
        return analysis

    def follow(self, edit: Edit) -> None:
        for analysis in self.cached.values():
            analysis.follow(edit)


def edited_ops(edit: Edit) -> list[Operation]:
    """The innermost ops that were there before an edit and are not the same after it. A move has two."""
    if isinstance(edit, OpModified):
        return [edit.op]
    if isinstance(edit, TypeChanged):
        found = [edit.value.definer]
    elif isinstance(edit, ArgumentsChanged):
        found = [edit.block.parent]
    elif isinstance(edit, BlockMoved):
        found = [edit.block.parent, edit.old_region.op if edit.old_region else None]
    else:
        found = [edit.op.parent, edit.old_block.parent if isinstance(edit, OpErased | OpMoved) else None]
    return [op for op in found if op is not None]


class CachedSymbols(Symbols, CachedAnalysis):
    """Stays true as symbols are added, renamed and erased."""

    def __init__(self) -> None:
        super().__init__()
        self._entries: dict[Operation, tuple[Operation, str]] = {}
        self._namesakes: dict[tuple[Operation, str], list[Operation]] = {}
        """While an op is being replaced, the old and the new one have the same name."""

    def members(self, table: Operation) -> dict[str, Operation]:
        if table not in self._tables:
            self._tables[table] = {}
            for op in children_of(table):
                self._update(op)
        return self._tables[table]

    def follow(self, edit: Edit) -> None:
        if isinstance(edit, BlockMoved):
            if any(op in self._tables for op in edited_ops(edit)):
                for op in edit.block.ops:
                    self._update(op)
        elif not isinstance(edit, (TypeChanged, ArgumentsChanged)) and (
            "sym_name" in edit.op.attributes or edit.op in self._entries
        ):
            self._update(edit.op)

    def _update(self, op: Operation) -> None:
        table, name = op.parent, symbol_name(op)
        entry = (table, name) if table is not None and table in self._tables and name is not None else None
        if entry == self._entries.get(op):
            return
        if old := self._entries.pop(op, None):
            self._namesakes[old].remove(op)
            self._publish(*old)
        if entry:
            self._entries[op] = entry
            self._namesakes.setdefault(entry, []).append(op)
            self._publish(*entry)

    def _publish(self, table: Operation, name: str) -> None:
        if holders := self._namesakes[table, name]:
            self._tables[table][name] = holders[-1]
        else:
            del self._tables[table][name]
            self._first_free_suffix.clear()
