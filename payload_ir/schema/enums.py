"""Dialect attributes that hold one keyword, or a set of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader

RENAMED_CASES: dict[str, str] = {}
"""Today's word for each older one."""


def read_case(reader: TermReader, cases: Sequence[str]) -> str:
    for case in cases:
        if reader.accept(case):
            return case
    word = reader.string() if reader.peek('"') else next(filter(reader.accept, RENAMED_CASES), None)
    word = word and RENAMED_CASES.get(word, word)
    if word is None or word not in cases:
        raise reader.error(f"expected one of: {', '.join(cases)}")
    return word


class EnumAttr(Attribute):
    """`#dialect.mnemonic<case>`. A subclass sets `mnemonic` and `cases`."""

    cases: ClassVar[tuple[str, ...]]
    value: str

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        reader.expect("<")
        case = read_case(reader, cls.cases)
        reader.expect(">")
        return cls(case)

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{self.value}>"


class FlagsAttr(Attribute):
    """`#dialect.mnemonic<a, b>`, or `<none>`. A subclass sets `mnemonic` and `cases`."""

    cases: ClassVar[tuple[str, ...]]
    word_for_all: ClassVar[str | None] = None
    separator: ClassVar[str] = ", "
    flags: frozenset[str] = frozenset()

    @classmethod
    def _canonical(cls, *values: Any, **_: Any) -> tuple[Any, ...]:
        return (frozenset(cls.cases) if cls.word_for_all in values[0] else values[0] - {"none"},)

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        words = ["none", *cls.cases, *filter(None, [cls.word_for_all])]
        reader.expect("<")
        flags = reader.separated(lambda: read_case(reader, words))
        reader.expect(">")
        return cls(frozenset(flags))

    def print_body(self, nested: NestedPrinter) -> str:
        if self.word_for_all and len(self.flags) == len(self.cases):
            return f"<{self.word_for_all}>"
        return f"<{self.separator.join(case for case in self.cases if case in self.flags) or 'none'}>"
