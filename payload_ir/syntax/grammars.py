"""Parses by the .lark files of this package.

lark turns each into LALR tables, which are kept in the user's cache directory if that can be written. Running the
tables takes a few lines, and importing lark would take a fifth of a short run.
"""

from __future__ import annotations

import marshal
import os
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

END = "$END"

_TABLE_FORMAT = 1

Build = Callable[[str, list[Any]], Any]
"""Gives the value of a rule, from its name and the values of its parts."""


class Tree(NamedTuple):
    data: str
    children: list[Any]


class Mismatch(Exception):
    def __init__(self, offset: int) -> None:
        self.offset = offset


class Grammar(NamedTuple):
    starts: dict[str, tuple[int, int]]
    """The first and the last state for each rule that a text can be."""
    actions: list[dict[str, int]]
    """For each state and symbol: the next state, or `~n` to reduce by rule n."""
    rules: list[tuple[str, str | None, int, list[tuple[int | None, bool]], bool]]
    """The symbol, the name to build by (none for a rule that is spliced into its user), the length, the parts to keep
    (None for one that is absent) and whether to splice each, and whether a single part stands for the whole."""
    terminals: list[tuple[str, str, bool]]
    """In the order to try them: the name, the text, and whether that is a regular expression."""

    def parse(self, text: str, start: str = "start") -> Any:
        """The tree of a text in which white space separates tokens. Raises Mismatch."""
        parser, offset = Parser(self, start, Tree), 0
        while (offset := len(text) - len(text[offset:].lstrip())) < len(text):
            kind, token = self._token_at(text, offset, parser.choices)
            if not parser.feed(kind, token):
                raise Mismatch(offset)
            offset += len(token)
        if not parser.feed(END, ""):
            raise Mismatch(offset)
        return parser.result

    def _token_at(self, text: str, offset: int, choices: Collection[str]) -> tuple[str, str]:
        for kind, pattern, is_regex in self.terminals:
            if kind in choices:
                if not is_regex and text.startswith(pattern, offset):
                    return kind, pattern
                if is_regex and (found := re.compile(pattern).match(text, offset)):
                    return kind, found[0]
        raise Mismatch(offset)


class Parser:
    """Takes one token at a time, so that its user can read whichever of the `choices` comes next."""

    def __init__(self, grammar: Grammar, start: str, build: Build) -> None:
        self._grammar = grammar
        self._build = build
        first, self._last = grammar.starts[start]
        self._states = [first]
        self._values: list[Any] = []

    @property
    def choices(self) -> Collection[str]:
        return self._grammar.actions[self._states[-1]]

    @property
    def result(self) -> Any:
        """Once `END` is fed."""
        return self._values[-1]

    def feed(self, kind: str, value: object) -> bool:
        """Whether the token fits."""
        actions, states = self._grammar.actions, self._states
        while (action := actions[states[-1]].get(kind)) is not None:
            if action >= 0:
                states.append(action)
                self._values.append(value)
                return True
            self._reduce(~action)
            if kind == END and states[-1] == self._last:
                return True
        return False

    def _reduce(self, rule: int) -> None:
        symbol, name, length, kept, may_collapse = self._grammar.rules[rule]
        states, values = self._states, self._values
        first, parts = len(values) - length, []
        for position, is_spliced in kept:
            if is_spliced and position is not None:
                parts += values[first + position]
            else:
                parts.append(None if position is None else values[first + position])
        value = parts if name is None else parts[0] if may_collapse and len(parts) == 1 else self._build(name, parts)
        del states[first + 1 :], values[first:]
        states.append(self._grammar.actions[states[-1]][symbol])
        values.append(value)


@cache
def load_grammar(name: str, starts: Sequence[str] = ("start",)) -> Grammar:
    with open(os.path.join(os.path.dirname(__file__), f"{name}.lark"), encoding="utf-8") as file:
        text = file.read()
    folder = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "transform-opt")
    path = os.path.join(folder, f"{name}-{crc32(repr((_TABLE_FORMAT, starts, text)).encode()):08x}.tables")
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as stored:
        data = stored.read()
        if data[:4] == _checksum(data[4:]):
            return Grammar(*marshal.loads(data[4:]))
    from payload_ir.syntax.grammar_tables import lalr_tables

    tables = lalr_tables(text, starts)
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
        with open(path, "wb") as fresh:
            fresh.write(_checksum(data := marshal.dumps(tables)) + data)
    return Grammar(*tables)


def _checksum(data: bytes) -> bytes:
    """Another process may be halfway through writing the file."""
    return crc32(data).to_bytes(4)
