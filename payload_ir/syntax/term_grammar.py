"""Runs the LALR parser of terms.lark at a scanner's position, for as long as the text fits a rule."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from payload_ir.syntax.grammars import load_grammar
from payload_ir.syntax.literals import InvalidTerm
from payload_ir.syntax.scanner import Scanner, token_pattern
from payload_ir.syntax.term_rules import RULES

TokenReaders = Mapping[str, tuple[str, Callable[[], object | None]]]
"""For each declared token, in the order to try them: what an error calls it, and what reads it if it comes next."""

_LEXEME: re.Pattern[str] = token_pattern(r"[A-Za-z_][\w$.]*|->|.|\Z")
_END = "$END"


class _Callbacks:
    """The rules' builders in the form that lark calls them."""

    def __getattr__(self, rule: str) -> Callable[[list[Any]], object]:
        if rule not in RULES:
            raise AttributeError(rule)
        build = RULES[rule]
        # Every `str` here is a lark token, which carries the value that was read.
        return lambda children: build(*[child.value if isinstance(child, str) else child for child in children])  # type: ignore[attr-defined]


class TermGrammar:
    def __init__(self) -> None:
        from lark import Token, UnexpectedToken

        self._token, self._rejection = Token, UnexpectedToken
        starts = ("type", "attribute", "location", "bare_map", "subscript")
        self._lark = load_grammar("terms", start=starts, lexer="basic", transformer=_Callbacks())
        self._literals = {terminal.pattern.value: terminal.name for terminal in self._lark.terminals}

    def read(self, rule: str, scanner: Scanner, readers: TokenReaders) -> Any:
        parser = self._lark.parse_interactive("", start=rule)
        choices: Callable[[], Mapping[str, object]] = parser.choices
        start, seen = scanner.offset, []
        try:
            while True:
                offset = scanner.offset
                kind, value = self._next_token(scanner, choices(), readers)
                token = self._token(kind, "")
                token.value = value
                try:
                    result = parser.feed_token(token)
                except self._rejection:
                    scanner.offset = offset
                    if _END not in choices() or kind == _END:
                        raise scanner.expected(self._describe(choices(), readers)) from None
                    return parser.feed_token(self._token(_END, ""))
                if kind == _END:
                    return result
                seen.append((value, offset))
        except InvalidTerm as invalid:
            at = next((offset for value, offset in reversed(seen) if value == invalid.culprit), start)
            raise scanner.error(invalid.message, at) from None

    def _next_token(self, scanner: Scanner, choices: Mapping[str, object], readers: TokenReaders) -> tuple[str, object]:
        lexeme = _LEXEME.match(scanner.text, scanner.offset)
        if lexeme and (kind := self._literals.get(lexeme[1], "")) in choices:
            scanner.offset = lexeme.end()
            return kind, lexeme[1]
        for kind, (_, read) in readers.items():
            if kind in choices and (value := read()) is not None:
                return kind, value
        return _END, None

    def _describe(self, choices: Mapping[str, object], readers: TokenReaders) -> str:
        described = [description for kind, (description, _) in readers.items() if kind in choices and description]
        return " or ".join(described or sorted(f"'{text}'" for text, kind in self._literals.items() if kind in choices))


@cache
def term_grammar() -> TermGrammar:
    return TermGrammar()
