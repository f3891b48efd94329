"""The builtin attributes, apart from dense and sparse elements (see `elements`) and affine maps (see `affine`)."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from payload_ir.ir.location import UNKNOWN, CallSiteLocation, FileLocation, FusedLocation, Location, NamedLocation
from payload_ir.ir.terms import Attribute, NestedPrinter, Type
from payload_ir.ir.types import FloatType, IndexType, IntegerType, f64, i1, i64
from payload_ir.lazy import lazy_pattern

_BARE_NAME = lazy_pattern(r"[A-Za-z_][\w$.]*", re.ASCII)
_NEEDS_ESCAPE = lazy_pattern(rb'[^ -~]|["\\]')


def quote(text: str) -> str:
    """A string literal. Bytes that are not UTF-8 travel through `str` as surrogates."""
    raw = text.encode("utf-8", "surrogateescape")
    escaped = _NEEDS_ESCAPE.sub(lambda byte: b"\\\\" if byte[0] == b"\\" else b"\\%02X" % byte[0][0], raw)
    return f'"{escaped.decode()}"'


def print_name(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else quote(name)


def print_entries(entries: Iterable[tuple[str, Attribute]], nested: NestedPrinter) -> str:
    """An attribute dictionary, in the order given."""
    items = (print_name(key) if value is UNIT else f"{print_name(key)} = {nested(value)}" for key, value in entries)
    return f"{{{', '.join(items)}}}"


def wrap_integer(value: int, type: IntegerType | IndexType) -> int:
    """The number with the same low bits that the type holds: unsigned for `uiN` and `i1`, otherwise signed."""
    value &= (1 << type.width) - 1
    if type.width and value >> (type.width - 1) and type.signedness != "u" and type is not i1:
        return value - (1 << type.width)
    return value


class TypedAttr(Attribute):
    """An attribute that can be the value of a constant."""

    if TYPE_CHECKING:  # each subclass declares the field

        @property
        def type(self) -> Type: ...

    def print_value(self, nested: NestedPrinter) -> str:
        """The text without the type."""
        raise NotImplementedError

    def print(self, nested: NestedPrinter) -> str:
        return f"{self.print_value(nested)} : {nested(self.type)}"


class IntegerAttr(TypedAttr):
    value: int
    type: IntegerType | IndexType = i64

    @classmethod
    def _canonical(cls, *values: Any, **_: Any) -> tuple[Any, ...]:
        value, type = values
        return wrap_integer(int(value), type), type

    def print_value(self, nested: NestedPrinter) -> str:
        return ("false", "true")[self.value] if self.type is i1 else str(self.value)

    def print(self, nested: NestedPrinter) -> str:
        return self.print_value(nested) if self.type is i1 else super().print(nested)

    def print_short(self, nested: NestedPrinter) -> str:
        return self.print_value(nested) if self.type is i64 else nested(self)


class FloatAttr(TypedAttr):
    """Held as bits, so that every NaN and both zeros survive."""

    bits: int
    type: FloatType = f64

    @classmethod
    def of(cls, value: float, type: FloatType = f64) -> FloatAttr:
        return cls(type.format.encode(value), type)

    @property
    def value(self) -> float:
        return self.type.format.decode(self.bits)

    def print_value(self, nested: NestedPrinter) -> str:
        return self.type.format.print(self.bits)

    def print_short(self, nested: NestedPrinter) -> str:
        text = self.print_value(nested)
        return text if self.type is f64 and not text.startswith("0x") else nested(self)


class StringAttr(Attribute):
    value: str
    type: Type | None = None

    def print(self, nested: NestedPrinter) -> str:
        return quote(self.value) + (f" : {nested(self.type)}" if self.type is not None else "")


class UnitAttr(Attribute):
    def print(self, nested: NestedPrinter) -> str:
        return "unit"


class TypeAttr(Attribute):
    value: Type

    def print(self, nested: NestedPrinter) -> str:
        return nested(self.value)


class ArrayAttr(Attribute):
    items: tuple[Attribute, ...]

    def print(self, nested: NestedPrinter) -> str:
        return f"[{', '.join(item.print_short(nested) for item in self.items)}]"


class DenseArrayAttr(Attribute):
    """`array<i64: 1, 2>`. Floats are held as their bits."""

    values: tuple[int, ...]
    element: IntegerType | FloatType = i64

    def print_values(self) -> str:
        if isinstance(self.element, FloatType):
            return ", ".join(map(self.element.format.print, self.values))
        return ", ".join(("false", "true")[value] if self.element is i1 else str(value) for value in self.values)

    def print(self, nested: NestedPrinter) -> str:
        return f"array<{self.element}: {self.print_values()}>" if self.values else f"array<{self.element}>"


class DictionaryAttr(Attribute):
    entries: tuple[tuple[str, Attribute], ...] = ()

    @classmethod
    def of(cls, mapping: Mapping[str, Attribute]) -> DictionaryAttr:
        return cls(tuple(sorted(mapping.items())))

    def as_dict(self) -> dict[str, Attribute]:
        return dict(self.entries)

    def print(self, nested: NestedPrinter) -> str:
        return print_entries(self.entries, nested)


class SymbolRefAttr(Attribute):
    root: str
    nested: tuple[str, ...] = ()

    def print(self, nested: NestedPrinter) -> str:
        return "::".join(f"@{print_name(name)}" for name in (self.root, *self.nested))


class LocationAttr(Attribute):
    value: Location

    def print(self, nested: NestedPrinter) -> str:
        def inline(location: Location) -> str:
            return print_location(location, inline, nested)

        return f"loc({inline(self.value)})"


def print_location(location: Location, part: Callable[[Location], str], nested: NestedPrinter) -> str:
    """The text inside `loc(...)`. `part` gives that of a location inside this one."""
    match location:
        case FileLocation(line=line, end=end):
            until = f" to {end[0] if end[0] != line else ''}:{end[1]}" if end else ""
            return f"{quote(location.file)}:{line}:{location.column}{until}"
        case NamedLocation(name, child):
            return quote(name) + (f"({part(child)})" if child != UNKNOWN else "")
        case CallSiteLocation(callee, caller):
            return f"callsite({part(callee)} at {part(caller)})"
        case FusedLocation(parts, metadata):
            label = f"<{nested(metadata)}>" if isinstance(metadata, Attribute) else ""
            return f"fused{label}[{', '.join(map(part, parts))}]"
    return "unknown"


class OpaqueAttr(Attribute):
    """An attribute of an unknown dialect, kept as written."""

    text: str
    type: Type | None = None

    def print(self, nested: NestedPrinter) -> str:
        return self.text + (f" : {nested(self.type)}" if self.type is not None else "")


UNIT = UnitAttr()
TRUE, FALSE = IntegerAttr(1, i1), IntegerAttr(0, i1)
