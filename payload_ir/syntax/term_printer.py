"""Prints types, attributes and locations, and gives aliases to those that mlir-opt does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeGuard

from payload_ir.ir.affine import AffineMap, IntegerSet
from payload_ir.ir.attributes import UNIT, LocationAttr, print_location
from payload_ir.ir.caching import cached_property
from payload_ir.ir.elements import (
    DenseElementsAttr,
    DenseResourceAttr,
    DenseStringsAttr,
    DistinctAttr,
    ElementsAttr,
    Resource,
    SparseElementsAttr,
    print_hex,
)
from payload_ir.ir.location import Location
from payload_ir.ir.terms import Term
from payload_ir.ir.types import TupleType
from payload_ir.syntax.resources import ExternalResources, print_resources

_MAX_INLINE_TUPLE = 16
_PLACEHOLDER = re.compile("\0([adu])([0-9]+)\0")
"""The number of an alias, of a distinct attribute, or of a term for which an alias is undecided."""
_DIGITS = re.compile("\0h([0-9]+)\0")
_MIN_DEFERRED_BYTES = 1024
_BYTES_IN_A_PIECE = 2**15


class Elision(NamedTuple):
    """Limits above which data is left out of the text."""

    elements: int | None = None
    """Of a constant, unless it is a splat."""
    resource_characters: int | None = None

    def hides(self, term: Term) -> TypeGuard[ElementsAttr]:
        if self.elements is None:
            return False
        if isinstance(term, SparseElementsAttr):
            return self.hides(term.indices) or self.hides(term.values)
        if isinstance(term, DenseElementsAttr | DenseStringsAttr):
            return term.type.element_count > self.elements and not term.is_splat
        return False


NO_ELISION = Elision()


@dataclass(eq=False)
class _Spelling:
    text: str = ""
    reference: str = ""
    """What stands for it inside other text."""
    alias: str | None = None
    """Without its number."""
    depth: int = 0
    """How far down its deepest alias lies, counting its own."""
    parts: list[_Spelling] = field(default_factory=list)


def _alias_of(term: Term) -> str | None:
    match term:
        case AffineMap():
            return "#map"
        case IntegerSet():
            return "#set"
        case LocationAttr():
            return "#loc"
        case TupleType(members) if len(members) > _MAX_INLINE_TUPLE:
            return "!tuple"
        case DistinctAttr() if term.value is not UNIT:
            return "#distinct"
    return None


class TermPrinter:
    """Aliases are numbered by how deeply they nest, then by first use, which is known only at the end. So with
    `use_aliases` the text holds placeholders, and the whole of it, header and footer too, goes through `resolve`.
    With `defer_digits`, so it does for the digits of large constants, which `with_digits` then gives piece by piece.
    """

    def __init__(self, use_aliases: bool, elision: Elision = NO_ELISION) -> None:
        self.defer_digits = False
        self._deferred: list[bytes] = []
        self._elision = elision
        self._use_aliases = use_aliases
        self._spellings: dict[Term, _Spelling] = {}
        self._aliased: list[_Spelling] = []
        self._undecided: list[Term] = []
        self._needed_early: dict[Term, str] = {}
        self._blobs: dict[Resource, None] = {}
        self._distinct_count = 0

    def __call__(self, term: Term) -> str:
        text = self._needed_early.get(term)
        if text is None:
            text = self._needed_early[term] = self._spelling(term).reference
        return text

    def location(self, location: Location, allow_alias: bool) -> str:
        """`loc(...)`. An op's location may be an alias that is defined in the footer; an argument's may not."""
        term = LocationAttr(location)
        if allow_alias and self._use_aliases:
            return f"loc({self._spelling(term).reference})"
        self(term)
        return self._spellings[term].text

    def without_new_aliases(self, term: Term) -> str:
        """For the attributes of arguments and the properties of unknown ops. A map or set in these goes by an alias
        only if some other use, earlier or later, gives it one."""
        if self._use_aliases and isinstance(term, AffineMap | IntegerSet):
            self._undecided.append(term)
            return f"\0u{len(self._undecided) - 1}\0"
        return (
            self(term)
            if _alias_of(term) or isinstance(term, DistinctAttr)
            else self._print(term, self.without_new_aliases)
        )

    def header(self) -> str:
        """The alias definitions that go before the IR."""
        return self._definitions(lambda spelling: spelling in self._early)

    def footer(self, resources: ExternalResources | None = None) -> str:
        """The aliases that only the locations of ops use, and the resources."""
        late = self._definitions(lambda spelling: spelling not in self._early)
        return late + print_resources(self._blobs, resources or {}, self._digits, self._elision.resource_characters)

    def resolve(self, text: str) -> str:
        distinct: dict[str, int] = {}

        def fill(placeholder: re.Match[str]) -> str:
            if placeholder[1] == "d":
                return str(distinct.setdefault(placeholder[2], len(distinct)))
            if placeholder[1] == "u":
                term = self._undecided[int(placeholder[2])]
                return self._names[self._spellings[term]] if term in self._spellings else str(term)
            return self._names[self._aliased[int(placeholder[2])]]

        return _PLACEHOLDER.sub(fill, text) if self._use_aliases else text

    def with_digits(self, text: str) -> Iterator[str]:
        for position, piece in enumerate(_DIGITS.split(text) if self._deferred else [text]):
            if position % 2 == 0:
                yield piece
                continue
            data = self._deferred[int(piece)]
            for start in range(0, len(data), _BYTES_IN_A_PIECE):
                yield print_hex(data[start : start + _BYTES_IN_A_PIECE])

    def _digits(self, data: bytes) -> str:
        if not self.defer_digits or len(data) < _MIN_DEFERRED_BYTES:
            return print_hex(data)
        self._deferred.append(data)
        return f"\0h{len(self._deferred) - 1}\0"

    def _spelling(self, term: Term) -> _Spelling:
        if term in self._spellings:
            return self._spellings[term]
        spelling = self._spellings[term] = _Spelling(alias=_alias_of(term) if self._use_aliases else None)
        if spelling.alias:
            spelling.reference = f"\0a{len(self._aliased)}\0"
            self._aliased.append(spelling)

        def nested(part: Term) -> str:
            spelling.parts.append(self._spelling(part))
            return spelling.parts[-1].reference

        spelling.text = self._print(term, nested)
        spelling.reference = spelling.reference or spelling.text
        below = max([part.depth for part in spelling.parts]) if spelling.parts else 0
        spelling.depth = below + 1 if below or spelling.alias else 0
        return spelling

    def _print(self, term: Term, nested: Callable[[Term], str]) -> str:
        if isinstance(term, DistinctAttr):
            number, self._distinct_count = self._distinct_count, self._distinct_count + 1
            return term.print_numbered(f"\0d{number}\0" if self._use_aliases else str(number), nested)
        if isinstance(term, LocationAttr) and self._use_aliases:
            return f"loc({print_location(term.value, lambda part: nested(LocationAttr(part)), nested)})"
        if self._elision.hides(term):
            term = DenseResourceAttr(term.type, Resource("__elided__"))
        if isinstance(term, DenseResourceAttr):
            self._blobs[term.resource] = None
        if isinstance(term, DenseElementsAttr):
            return f"dense<{term.print_literal(digits=self._digits)}> : {nested(term.type)}"
        return term.print(nested)

    @cached_property
    def _names(self) -> dict[_Spelling, str]:
        """In the order of their definitions. `!` sorts before `#`, which puts types first."""
        counts: Counter[str | None] = Counter()
        names = {}
        for spelling in sorted(self._aliased, key=lambda spelling: (spelling.depth, spelling.alias)):
            names[spelling] = f"{spelling.alias}{counts[spelling.alias] or ''}"
            counts[spelling.alias] += 1
        return names

    @cached_property
    def _early(self) -> set[_Spelling]:
        return _with_all_parts(self._spellings[term] for term in self._needed_early)

    def _definitions(self, wanted: Callable[[_Spelling], bool]) -> str:
        return "".join(f"{name} = {spelling.text}\n" for spelling, name in self._names.items() if wanted(spelling))


def _with_all_parts(spellings: Iterable[_Spelling]) -> set[_Spelling]:
    pending, found = list(spellings), set()
    while pending:
        if (spelling := pending.pop()) not in found:
            found.add(spelling)
            pending += spelling.parts
    return found
