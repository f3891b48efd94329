"""What types and attributes share: they are immutable and interned, so `is` compares them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, NoReturn, Protocol, Self, TypeVar, dataclass_transform
from weakref import WeakValueDictionary, ref

from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.runtime import INTERNING

_Item = TypeVar("_Item")

NestedPrinter = Callable[["Term"], str]
"""Gives the text of a nested term: `str`, or a printer that knows aliases."""


_RECENT = 256


class _WeakTable:
    """Forgets dead values in a sweep whenever it has doubled. A callback for each would be slower, and an interrupt
    that struck inside it would be lost."""

    def __init__(self) -> None:
        self._references: dict[tuple[Any, ...], ref[Any]] = {}
        self._limit = _RECENT

    def get(self, key: tuple[Any, ...]) -> Any:
        reference = self._references.get(key)
        return None if reference is None else reference()

    def __setitem__(self, key: tuple[Any, ...], value: object) -> None:
        if len(self._references) >= self._limit:
            self._references = {old: each for old, each in self._references.items() if each() is not None}
            self._limit = max(_RECENT, 2 * len(self._references))
        self._references[key] = ref(value)


def adopt_older_method_names(cls: type, **newer: str) -> None:
    """Lets a plugin's class go on overriding a method under the name that it had in an earlier release."""
    for old, new in newer.items():
        if old in vars(cls) and new not in vars(cls):
            setattr(cls, new, vars(cls)[old])


@dataclass_transform(frozen_default=True, eq_default=False)
class Interned:
    """A frozen record whose annotated fields identify it: equal fields give the same object, on any thread."""

    _fields: ClassVar[tuple[str, ...]] = ()
    _recent: ClassVar[dict[tuple[Any, ...], Any]]
    """Answers most calls without a lock, and keeps short-lived records from being made again and again."""
    _alive: ClassVar[_WeakTable]
    _large: ClassVar[WeakValueDictionary[tuple[Any, ...], Any]]
    is_large: ClassVar[bool] = False
    """Whether the fields may hold so much that they must be freed the moment that the record is unused. It is also
    true of each record that holds a large one. No cache that outlives a module may keep these."""
    _may_hold_large: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        declared = [name for name, kind in cls.__annotations__.items() if "ClassVar" not in str(kind)]
        cls._fields = tuple(dict.fromkeys([*cls._fields, *declared]))
        cls.__match_args__ = cls._fields  # type: ignore[attr-defined, misc]
        cls._recent = {}
        cls._alive, cls._large = _WeakTable(), WeakValueDictionary()

    def __new__(cls, *values: Any, **named: Any) -> Self:
        if named or len(values) != len(cls._fields):
            values += tuple(named.pop(f) if f in named else getattr(cls, f) for f in cls._fields[len(values) :])
            if named:
                raise TypeError(f"{cls.__name__} has no field {next(iter(named))!r}")
        found: Self | None = cls._recent.get(values)
        if found is None:
            found = cls._intern(cls._canonical(*values))
            if not found.is_large:
                if len(cls._recent) >= _RECENT:
                    cls._recent.clear()
                cls._recent[values] = found
        return found

    @classmethod
    def _intern(cls, values: tuple[Any, ...]) -> Self:
        with INTERNING:
            found: Self | None = cls._alive.get(values)
            if found is not None:
                return found
            is_large = cls.is_large or (cls._may_hold_large and _holds_large(values))
            if not is_large or (found := cls._large.get(values)) is None:
                found = object.__new__(cls)
                vars(found).update(zip(cls._fields, values, strict=True))
                if is_large:
                    vars(found)["is_large"] = True
                (cls._large if is_large else cls._alive)[values] = found
            return found

    @classmethod
    def _canonical(cls, *values: Any, **_: Any) -> tuple[Any, ...]:
        """Maps field values that mean the same to one form."""
        return values

    def replace(self, **changes: Any) -> Self:
        """The same record with some fields changed."""
        return type(self)(**{field: getattr(self, field) for field in self._fields} | changes)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), tuple(getattr(self, field) for field in self._fields)


def _holds_large(values: tuple[Any, ...]) -> bool:
    return any(_holds_large(each) if type(each) is tuple else getattr(each, "is_large", False) for each in values)


class Term(Interned):
    """A type or an attribute. A dialect's own term sets `mnemonic` and implements `read` and `print_body`."""

    sigil: ClassVar[str]
    mnemonic: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        adopt_older_method_names(cls, spell="print", spell_body="print_body")

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        """Reads what follows the mnemonic, such as `<fast>`."""
        return cls()

    def print_body(self, nested: NestedPrinter) -> str:
        """What follows the mnemonic."""
        return ""

    def print(self, nested: NestedPrinter) -> str:
        return f"{self.sigil}{self.mnemonic}{self.print_body(nested)}"

    def __str__(self) -> str:
        return self.print(str)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


class Type(Term):
    sigil: ClassVar[str] = "!"


class Attribute(Term):
    sigil: ClassVar[str] = "#"
    _may_hold_large: ClassVar[bool] = True

    def print_short(self, nested: NestedPrinter) -> str:
        """The text where a default type (i64, f64) may be left out, as in an array."""
        return nested(self)


class TermReader(Protocol):
    """The part of the reader that a term needs to read itself. See `payload_ir.syntax.scanner.Scanner`."""

    def peek(self, token: str) -> bool: ...
    def accept(self, token: str) -> bool: ...
    def expect(self, token: str) -> None: ...
    def keyword(self) -> str: ...
    def integer(self) -> int: ...
    def string(self) -> str: ...
    def symbol_name(self) -> str: ...
    def type(self) -> Type: ...
    def attribute(self, type: Type | None = None) -> Attribute: ...
    def separated(self, item: Callable[[], _Item], brackets: str = "") -> list[_Item]: ...
    def error(self, message: str) -> DiagnosticError: ...
