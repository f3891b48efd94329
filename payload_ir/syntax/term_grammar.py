"""Runs the LALR parser of terms.lark at a scanner's position, for as long as the text fits a rule."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any

from payload_ir.syntax.grammars import END, Parser, load_grammar
from payload_ir.syntax.literals import InvalidTerm
from payload_ir.syntax.scanner import Scanner, token_pattern
from payload_ir.syntax.term_rules import RULES

TokenReaders = Mapping[str, tuple[str, Callable[[], object | None]]]
"""For each declared token, in the order to try them: what an error calls it, and what reads it if it comes next."""

_LEXEME: re.Pattern[str] = token_pattern(r"[A-Za-z_][\w$.]*|->|.|\Z")


def _build(rule: str, parts: list[Any]) -> object:
    return RULES[rule](*parts)


class TermGrammar:
    def __init__(self) -> None:
        self._grammar = load_grammar("terms", ("type", "attribute", "location", "bare_map", "subscript"))
        self._literals = {text: kind for kind, text, _ in self._grammar.terminals}

    def read(self, rule: str, scanner: Scanner, readers: TokenReaders) -> Any:
        parser = Parser(self._grammar, rule, _build)
        start, seen = scanner.offset, []
        try:
            while True:
                offset = scanner.offset
                kind, value = self._next_token(scanner, parser.choices, readers)
                if not parser.feed(kind, value):
                    scanner.offset = offset
                    if kind == END or not parser.feed(END, None):
                        raise scanner.expected(self._describe(parser.choices, readers))
                    return parser.result
                if kind == END:
                    return parser.result
                seen.append((value, offset))
        except InvalidTerm as invalid:
            at = next((offset for value, offset in reversed(seen) if value == invalid.culprit), start)
            raise scanner.error(invalid.message, at) from None

    def _next_token(self, scanner: Scanner, choices: Collection[str], readers: TokenReaders) -> tuple[str, object]:
        lexeme = _LEXEME.match(scanner.text, scanner.offset)
        if lexeme and (kind := self._literals.get(lexeme[1], "")) in choices:
            scanner.offset = lexeme.end()
            return kind, lexeme[1]
        for kind, (_, read) in readers.items():
            if kind in choices and (value := read()) is not None:
                return kind, value
        return END, None

    def _describe(self, choices: Collection[str], readers: TokenReaders) -> str:
        described = [description for kind, (description, _) in readers.items() if kind in choices and description]
        return " or ".join(described or sorted(f"'{text}'" for text, kind in self._literals.items() if kind in choices))


@cache
def term_grammar() -> TermGrammar:
    return TermGrammar()
