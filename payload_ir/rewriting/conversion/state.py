"""What the patterns of one running conversion share."""

from __future__ import annotations

from typing import Any, TypeVar

from payload_ir.rewriting.conversion.casts import Casts
from payload_ir.rewriting.conversion.target import ConversionTarget
from payload_ir.rewriting.rewriter import Rewriter

_Memo = TypeVar("_Memo")


class ConversionState:
    def __init__(self, rewriter: Rewriter, target: ConversionTarget) -> None:
        self.target = target
        self.casts = Casts(rewriter)
        self._memos: dict[type, Any] = {}

    def memo(self, kind: type[_Memo]) -> _Memo:
        """Like `Rewriter.memo`, but it ends with the conversion."""
        if kind not in self._memos:
            self._memos[kind] = kind()
        memo: _Memo = self._memos[kind]
        return memo
