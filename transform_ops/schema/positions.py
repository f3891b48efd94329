"""Lists of positions such as `0, -1`, `except(2)` or `all`, by which ops pick operands, results or dimensions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import DENSE_I64S
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader
from transform_ops.schema.op import TransformOp

POSITIONS_SYNTAX = "`[` custom<position_list>($listed, $is_inverted, $is_all) `]`"


def _read(reader: Reader) -> tuple[list[int], bool, bool]:
    if reader.accept("all"):
        return [], False, True
    is_inverted = reader.accept("except")
    return reader.separated(reader.integer, "()" if is_inverted else ""), is_inverted, False


def _print(printer: Printer, listed: Sequence[int], is_inverted: bool, is_all: bool) -> str:
    text = ", ".join(map(str, listed))
    return "all" if is_all else f"except({text})" if is_inverted else text


class PicksPositions(TransformOp):
    listed: Sequence[int] = attribute(DENSE_I64S, key="raw_position_list")
    is_inverted: bool = flag()
    is_all: bool = flag()

    position_list = Directive(_read, _print)

    @classmethod
    def implied_fields(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"listed": ()} if given.get("is_all") else {}

    def positions_among(self, count: int) -> list[int]:
        """Negative positions count from the end. One out of range is a silenceable failure."""
        positions: list[int] = []
        for listed in self.listed:
            position = listed + count if listed < 0 else listed
            origin = f"{position} (updated from {listed})"
            if position >= count:
                raise self.silenceable(f"position overflow {origin} for maximum {count}")
            if position < 0:
                raise self.silenceable(f"position underflow {origin}")
            if position in positions:
                raise self.silenceable(f"repeated position {origin}")
            positions.append(position)
        return [p for p in range(count) if p not in positions] if self.is_all or self.is_inverted else positions

    def verify(self) -> None:
        if self.is_all and self.is_inverted:
            raise self.error("cannot request both 'all' and 'inverted' values in the list")
        if self.is_all and self.listed:
            raise self.error("cannot both request 'all' and specific values in the list")
        if not self.is_all and not self.listed:
            raise self.error("must request specific values in the list if 'all' is not specified")
        if len(set(self.listed)) != len(self.listed):
            raise self.error("expected the listed values to be unique")
