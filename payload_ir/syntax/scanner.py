"""A cursor over MLIR text that reads tokens on demand."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.location import FileLocation, Source
from payload_ir.lazy import lazy_pattern
from payload_ir.syntax.abridging import SourceWithStrings

_Item = TypeVar("_Item")

GAP = r"\s*+(?://[^\n\r]*+\s*+)*+"
"""White space and comments."""
STRING = r'"(?:[^"\\\n]++|\\.)*+"'


def token_pattern(pattern: str) -> re.Pattern[str]:
    """A pattern that also takes the gap after the token. Group 1 is the token."""
    return lazy_pattern(f"({pattern}){GAP}", re.ASCII)


_GAP = lazy_pattern(GAP, re.ASCII)
_KEYWORD = token_pattern(r"[A-Za-z_][\w$.]*")
_INTEGER = token_pattern(r"-?(?:0x[0-9A-Fa-f]{1,4000}|[0-9]{1,4000})")
_STRING = token_pattern(STRING)
_ESCAPE = lazy_pattern(rb"\\([0-9A-Fa-f]{2}|.)")
_ESCAPED = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}
_NEXT_TOKEN = lazy_pattern(r"[%^@#!]?[\w$.]{1,40}|.")


class _Literals(dict[str, re.Pattern[str]]):
    def __missing__(self, token: str) -> re.Pattern[str]:
        boundary = r"(?![\w$.])" if token[-1].isalnum() else ""
        pattern = self[token] = token_pattern(re.escape(token) + boundary)
        return pattern


_LITERALS = _Literals()


class Scanner:
    """`offset` always rests on the start of a token, or on the end of the text."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.offset = 0
        self.seek(0)

    def seek(self, offset: int) -> None:
        """Moves to the first token at or after `offset`."""
        gap = _GAP.match(self.text, offset)
        assert gap is not None
        self.offset = gap.end()

    @property
    def at_end(self) -> bool:
        return self.offset >= len(self.text)

    def match(self, pattern: re.Pattern[str]) -> str | None:
        """Takes the token that a `token_pattern` describes, if it comes next."""
        found = pattern.match(self.text, self.offset)
        if found is None:
            return None
        self.offset = found.end()
        return found[1]

    def peek(self, token: str) -> bool:
        """Whether a punctuation mark or a whole keyword comes next."""
        if not self.text.startswith(token, self.offset):
            return False
        return not token[-1].isalnum() or _LITERALS[token].match(self.text, self.offset) is not None

    def accept(self, token: str) -> bool:
        if not self.text.startswith(token, self.offset):
            return False
        found = _LITERALS[token].match(self.text, self.offset)
        if found is None:
            return False
        self.offset = found.end()
        return True

    def expect(self, token: str) -> None:
        found = _LITERALS[token].match(self.text, self.offset)
        if found is None:
            raise self.expected(f"'{token}'")
        self.offset = found.end()

    def optional_keyword(self) -> str | None:
        return self.match(_KEYWORD)

    def keyword(self) -> str:
        word = self.match(_KEYWORD)
        if word is None:
            raise self.expected("a keyword")
        return word

    def optional_integer(self) -> int | None:
        digits = self.match(_INTEGER)
        return None if digits is None else int(digits, 16 if "x" in digits else 10)

    def integer(self) -> int:
        number = self.optional_integer()
        if number is None:
            raise self.expected("integer value")
        return number

    def string(self) -> str:
        start = self.offset
        found = _STRING.match(self.text, start)
        if found is None:
            raise self.expected("'\"' in string literal" if self.peek('"') else "string")
        self.offset = found.end()
        return self.unquote(self.source.written(*found.span(1)), start)

    def cut_string(self) -> bytes | None:
        """Takes a long hexadecimal string that is bytes already, if one comes next."""
        if isinstance(self.source, SourceWithStrings) and (found := self.source.cut_string(self.offset)):
            self.seek(found[1])
            return found[0]
        return None

    def unquote(self, literal: str, offset: int) -> str:
        def unescape(escape: re.Match[bytes]) -> bytes:
            if len(escape[1]) == 2:
                return bytes.fromhex(escape[1].decode())
            if escape[1] not in _ESCAPED:
                raise self.error("unknown escape in string literal", offset)
            return _ESCAPED[escape[1]]

        if "\\" not in literal:
            return literal[1:-1]
        return _ESCAPE.sub(unescape, literal[1:-1].encode()).decode("utf-8", "surrogateescape")

    def name(self) -> str:
        """A keyword or a string."""
        return self.string() if self.peek('"') else self.keyword()

    def symbol_name(self) -> str:
        if not self.peek("@"):
            raise self.expected("valid '@'-identifier for symbol name")
        self.offset += 1
        return self.name()

    def separated(self, item: Callable[[], _Item], brackets: str = "") -> list[_Item]:
        """Comma-separated items: one or more, or any number between `brackets` such as "()"."""
        if brackets:
            self.expect(brackets[0])
            if self.accept(brackets[1]):
                return []
        items = [item()]
        while self.accept(","):
            items.append(item())
        if brackets:
            self.expect(brackets[1])
        return items

    def location(self) -> FileLocation:
        return self.source.locate(self.offset)

    def error(self, message: str, offset: int | None = None) -> DiagnosticError:
        return DiagnosticError(message, self.source.locate(self.offset if offset is None else offset))

    def expected(self, what: str) -> DiagnosticError:
        """An error about the next token. If that starts a line, the fault is more likely at the end of the last."""
        found = _NEXT_TOKEN.match(self.text, self.offset)
        message = f"expected {what}, found {repr(found[0]) if found else 'the end of the input'}"
        line_start = self.text.rfind("\n", 0, self.offset) + 1
        if self.text[line_start : self.offset].strip():
            return self.error(message)
        while line_start:
            line_end, line_start = line_start - 1, self.text.rfind("\n", 0, line_start - 1) + 1
            if code := self.text[line_start:line_end].partition("//")[0].rstrip():
                return self.error(message, line_start + len(code))
        return self.error(message)
