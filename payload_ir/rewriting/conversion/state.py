"""What the patterns of one running conversion share."""

from __future__ import annotations

from collections import Counter
from typing import Any, TypeVar

from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.conversion.casts import Casts
from payload_ir.rewriting.conversion.target import ConversionTarget
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.symbols import Symbols, SymbolTable, resolve_once, symbol_name

_Memo = TypeVar("_Memo")


class ConversionState:
    def __init__(self, rewriter: Rewriter, target: ConversionTarget) -> None:
        self.target = target
        self.casts = Casts(rewriter)
        self._symbols = Symbols()
        self._suffixes: Counter[tuple[Operation, str]] = Counter()
        self._memos: dict[type, Any] = {}

    def memo(self, kind: type[_Memo]) -> _Memo:
        """Like `Rewriter.memo`, but it ends with the conversion."""
        if kind not in self._memos:
            self._memos[kind] = kind()
        memo: _Memo = self._memos[kind]
        return memo

    def note_symbol(self, op: Operation) -> None:
        """The driver tells of each that a pattern inserts."""
        if isinstance(op.parent, SymbolTable) and (name := symbol_name(op)) is not None:
            self._symbols.members(op.parent)[name] = op

    def find_symbol(self, user: Operation, name: str) -> Operation | None:
        found = self._symbols.resolve(user, name)
        return resolve_once(user, SymbolRefAttr(name)) if found and found.erased else found  # a pattern was undone

    def fresh_name(self, table: Operation, wanted: str) -> str:
        """Like `Symbols.fresh_name`, but it goes on from the last suffix."""
        taken, name = self._symbols.members(table), wanted
        while name in taken and not taken[name].erased:
            name = f"{wanted}_{self._suffixes[table, wanted]}"
            self._suffixes[table, wanted] += 1
        return name
