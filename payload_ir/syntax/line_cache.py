"""Most lines of a large file differ from an earlier one only in the names of their values. Such a line is read and
printed from a cache, without going through the syntax of its op again."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from payload_ir.ir.graph import Operation, Value, types_of
from payload_ir.ir.location import Location
from payload_ir.syntax.scanner import GAP
from payload_ir.syntax.scopes import VALUE_NAME

MAX_CACHED_LINES = 10_000
"""Then all are forgotten, so that a file that never repeats itself costs no memory."""

LINE = re.compile(
    rf"""(?:(?P<result>{VALUE_NAME})\ =\ )?
    (?P<op>[a-z"][^\n]{{0,400}}+)(?<!\{{)\n{GAP}
    (?=(?P<follower>[%}}^"]|[\w$.]++|\Z))""",
    re.ASCII | re.VERBOSE,
)
"""A line that may hold one whole op. Where an op ends can depend on the token that follows it."""

_split_at_names = re.compile(f"({VALUE_NAME})", re.ASCII).split
_OPERAND = re.compile("\0v([0-9]+)\0")


def abstract(line: re.Match[str], visible: Mapping[str, Sequence[Value]], dialect: str) -> tuple[Hashable, list[Value]]:
    """All that decides how a line is read, with types in the place of names, and the values that it names.

    The first is None where a name is not defined yet, or is repeated: some syntaxes merge repeated operands.
    """
    result, text, follower = line.groups()
    if "%" not in text:
        return (text, result is None, follower, dialect), []
    pieces: list[Any] = _split_at_names(text)
    values: list[Value] = []
    for at in range(1, len(pieces), 2):
        group = visible.get(pieces[at])
        if group is None or (value := group[0]) in values:
            return None, values
        values.append(value)
        pieces[at] = value.type
    pieces += (result is None, follower, dialect)
    return tuple(pieces), values


class CachedLine:
    """How to make an op from the values that a line names."""

    __slots__ = ("_attributes", "_kind", "_order", "_result_types")

    def __init__(self, op: Operation, named: list[Value]) -> None:
        self._kind = type(op)
        self._order = None if list(op.operands) == named else [named.index(operand) for operand in op.operands]
        self._result_types = types_of(op.results)
        self._attributes = op.attributes.copy()

    def make(self, named: list[Value], location: Location) -> Operation:
        operands = named if self._order is None else [named[index] for index in self._order]
        return self._kind.create(operands, self._result_types, self._attributes.copy(), (), (), location)


def operand_placeholders(op: Operation) -> dict[Value, str]:
    """Names to print an op with, so that `template_of` can find them in the text."""
    return {operand: f"\0v{position}\0" for position, operand in enumerate(op.operands)}


def template_of(text: str) -> str:
    """For `str.format`, which is to get the names of the operands."""
    return _OPERAND.sub(r"{\1}", text.replace("{", "{{").replace("}", "}}"))
