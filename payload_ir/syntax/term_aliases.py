"""The aliases of one file, and the guards that keep terms from growing without bound through them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from payload_ir.ir.caching import cached_property
from payload_ir.ir.diagnostics import did_you_mean
from payload_ir.ir.terms import Term
from payload_ir.lazy import lazy_pattern
from payload_ir.syntax.limits import ALIAS_EXPANSION_FACTOR, MAX_ALIAS_EXPANSION, MAX_TERM_DEPTH
from payload_ir.syntax.scanner import GAP, STRING, Scanner, token_pattern

_Read = TypeVar("_Read")

SIGIL_NAME = r"[#!](?:[0-9]++|[A-Za-z_$.-][\w$.-]*+)"
_SIGIL_NAME = token_pattern(SIGIL_NAME)
_DEFINITION = lazy_pattern(rf"{STRING}|//[^\n\r]*+|({SIGIL_NAME}){GAP}=", re.ASCII)


class _Alias(NamedTuple):
    term: Term
    depth: int
    length: int
    """Of its text with the aliases inside it written out."""


class Aliases:
    """Names include their sigil. `read_term(sigil)` reads the right-hand side of a definition."""

    def __init__(self, scanner: Scanner, read_term: Callable[[str], Term]) -> None:
        self._scanner = scanner
        self._read_term = read_term
        self._known: dict[str, _Alias] = {}
        self._passed: set[str] = set()
        self._reading_ahead = False
        self._depth = self._deepest = 0
        length = scanner.source.written_length(0, len(scanner.text))
        self._expansion_limit = max(MAX_ALIAS_EXPANSION, ALIAS_EXPANSION_FACTOR * length)
        self.defining = False
        """Whether a definition is being measured, for which every part of it must be read afresh."""
        self.expansion = 0
        """The characters that the uses so far stand for."""

    def __contains__(self, name: str) -> bool:
        return name in self._known

    def nested(self, read: Callable[[], _Read]) -> _Read:
        """Reads a term that holds others."""
        self._depth += 1
        try:
            self._reach(self._depth, self._scanner.offset)
            return read()
        finally:
            self._depth -= 1

    def _reach(self, depth: int, offset: int) -> None:
        if depth > MAX_TERM_DEPTH:
            raise self._scanner.error(f"types and attributes are nested more than {MAX_TERM_DEPTH} levels deep", offset)
        self._deepest = max(self._deepest, depth)

    def read_definition(self) -> bool:
        """Takes `#name = attribute` or `!name = type`, if one comes next."""
        scanner = self._scanner
        start, name = scanner.offset, scanner.match(_SIGIL_NAME)
        if name is None:
            return False
        kind = "attribute" if name[0] == "#" else "type"
        if name in self._passed:
            raise scanner.error(f"redefinition of {kind} alias id '{name[1:]}'", start)
        if "." in name:
            raise scanner.error(f"{kind} names with a '.' are reserved for dialect-defined names", start)
        if not scanner.accept("="):
            raise scanner.expected(f"'=' in {kind} alias definition")
        self._define(name)
        self._passed.add(name)
        return True

    def _define(self, name: str) -> None:
        start, expansion, outer_deepest = self._scanner.offset, self.expansion, self._deepest
        self._deepest, was_defining, self.defining = self._depth, self.defining, True
        try:
            term = self._read_term(name[0])
        finally:
            self.defining = was_defining
        length = self._scanner.source.written_length(start, self._scanner.offset) + self.expansion - expansion
        self._known[name] = _Alias(term, self._deepest - self._depth, length)
        self._deepest, self.expansion = outer_deepest, expansion

    def use(self, name: str, offset: int) -> Term:
        if name not in self._known and not (self._reading_ahead and self._read_ahead(name, before=offset)):
            error = self._scanner.error(f"undefined symbol alias id '{name[1:]}'", offset)
            raise error.advise(did_you_mean(name, self._known))
        alias = self._known[name]
        self._reach(self._depth + alias.depth, offset)
        self.expansion += alias.length
        if self.expansion > self._expansion_limit:
            raise self._scanner.error(f"aliases expand to more than {self._expansion_limit} characters", offset)
        return alias.term

    def use_deferred(self, name: str) -> Term | None:
        """An alias that may be defined further on, as those of the locations of ops are."""
        known = name in self._known or self._read_ahead(name, before=len(self._scanner.text))
        return self._known[name].term if known else None

    @cached_property
    def _definitions(self) -> dict[str, int]:
        """Where the right-hand side of each definition starts."""
        return {found[1]: found.end() for found in _DEFINITION.finditer(self._scanner.text) if found[1]}

    def _read_ahead(self, name: str, before: int) -> bool:
        if self._definitions.get(name, before) >= before:
            return False
        resume, was_ahead = self._scanner.offset, self._reading_ahead
        self._scanner.seek(self._definitions[name])
        self._reading_ahead = True
        try:
            self.nested(lambda: self._define(name))
        finally:
            self._scanner.offset, self._reading_ahead = resume, was_ahead
        return True
