"""Kinds of attribute field: which attributes are valid, their Python values, and their short syntax in a format."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from payload_ir.ir import types
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.attributes import (
    UNIT,
    ArrayAttr,
    DenseArrayAttr,
    DictionaryAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    TypedAttr,
    quote,
)
from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader, Type
from payload_ir.schema.enums import EnumAttr, read_case

_Value = TypeVar("_Value")
_Attr = TypeVar("_Attr", bound=Attribute)
_Type = TypeVar("_Type", bound=Type)


class Kind(Generic[_Value]):
    """`decode`, and `print` after it, only ever get attributes that `accepts` has passed."""

    def __init__(
        self,
        description: str,
        accepts: Callable[[Attribute], bool],
        decode: Callable[[Any], _Value],
        encode: Callable[[_Value], Attribute],
        read: Callable[[TermReader], Attribute] = lambda reader: reader.attribute(),
        print: Callable[[Any, NestedPrinter], str] = lambda attr, nested: nested(attr),
    ) -> None:
        self.description = description
        self.accepts = accepts
        self.decode = decode
        self.encode = encode
        self.read = read
        self.print = print

    def where(self, description: str, holds: Callable[[_Value], bool]) -> Kind[_Value]:
        """A narrower kind."""
        return Kind(
            f"{self.description} {description}",
            lambda attr: self.accepts(attr) and holds(self.decode(attr)),
            *(self.decode, self.encode, self.read, self.print),
        )


def attr_of(kind: type[_Attr]) -> Kind[_Attr]:
    """The attribute itself. In a format, one of a dialect goes without its `#dialect.mnemonic`."""
    found = Kind[_Attr](kind.mnemonic or kind.__name__, lambda a: isinstance(a, kind), lambda a: a, lambda a: a)
    if kind.mnemonic:
        found.read = lambda reader: reader.attribute() if reader.peek("#") else kind.read(reader)
        found.print = lambda attr, nested: attr.print_body(nested)
    return found


def enum_of(kind: type[EnumAttr], *, bare: bool = False) -> Kind[str]:
    """The case of an enum attribute. In a format it is `<case>`, or with `bare` just `case`."""
    plain = attr_of(kind)
    found = Kind[str](plain.description, plain.accepts, lambda attr: attr.value, kind, plain.read, plain.print)
    if bare:
        found.read = lambda reader: kind(read_case(reader, kind.cases))
        found.print = lambda attr, _: attr.value
    return found


def numbered_enum(*cases: str, type: types.IntegerType = types.i64, first: int = 0) -> Kind[str]:
    """A keyword that the generic form stores as its number."""

    def encode(case: str) -> Attribute:
        return IntegerAttr(first + cases.index(case), type)

    return Kind(
        f"one of {', '.join(cases)}, numbered from {first}",
        lambda attr: isinstance(attr, IntegerAttr) and attr.type is type and 0 <= attr.value - first < len(cases),
        lambda attr: cases[attr.value - first],
        encode,
        lambda reader: encode(read_case(reader, cases)),
        lambda attr, _: case if (case := cases[attr.value - first]).isidentifier() else f'"{case}"',
    )


def integer_of(type: types.IntegerType | types.IndexType) -> Kind[int]:
    return Kind(
        f"{type} integer attribute",
        lambda attr: isinstance(attr, IntegerAttr) and attr.type is type,
        lambda attr: attr.value,
        lambda value: IntegerAttr(value, type),
        lambda reader: reader.attribute(type),
        lambda attr, nested: attr.print_value(nested),
    )


def dense_array_of(element: types.IntegerType) -> Kind[Sequence[int]]:
    """`array<i64: 1, 2>`, which a format writes `[1, 2]`."""

    def read_number(reader: TermReader) -> int:
        number = reader.attribute(element)
        if not isinstance(number, IntegerAttr):
            raise reader.error("expected integer value")
        return number.value

    return Kind(
        f"{element} dense array attribute",
        lambda attr: isinstance(attr, DenseArrayAttr) and attr.element is element,
        lambda attr: attr.values,
        lambda values: DenseArrayAttr(tuple(map(int, values)), element),
        lambda reader: DenseArrayAttr(tuple(reader.separated(lambda: read_number(reader), "[]")), element),
        lambda attr, _: f"[{attr.print_values()}]",
    )


def array_of(item: Kind[_Value]) -> Kind[Sequence[_Value]]:
    return Kind(
        f"array of {item.description}",
        lambda attr: isinstance(attr, ArrayAttr) and all(map(item.accepts, attr.items)),
        lambda attr: tuple(map(item.decode, attr.items)),
        lambda values: ArrayAttr(tuple(map(item.encode, values))),
    )


def type_attr_of(kind: type[_Type]) -> Kind[_Type]:
    return Kind(
        f"type attribute of {kind.__name__}",
        lambda attr: isinstance(attr, TypeAttr) and isinstance(attr.value, kind),
        lambda attr: attr.value,
        TypeAttr,
    )


ANY_ATTR = attr_of(Attribute)
TYPED_ATTR = attr_of(TypedAttr)
AFFINE_MAP = attr_of(AffineMap)
DICTIONARY = attr_of(DictionaryAttr)
SYMBOL_PATH = attr_of(SymbolRefAttr)
TYPE_ATTR = type_attr_of(Type)
I32, I64, INDEX_ATTR = integer_of(types.i32), integer_of(types.i64), integer_of(types.index)
ALIGNMENT = I64.where("whose value is a power of two", lambda number: number > 0 and number.bit_count() == 1)
NON_NEGATIVE_I64 = I64.where("whose value is non-negative", lambda number: number >= 0)
POSITIVE_I64 = I64.where("whose value is positive", lambda number: number > 0)
DENSE_BOOLS, DENSE_I32S, DENSE_I64S = dense_array_of(types.i1), dense_array_of(types.i32), dense_array_of(types.i64)

FLAG = Kind[bool]("unit attribute", lambda attr: attr is UNIT, lambda _: True, lambda _: UNIT)
"""True when present. Declare it with `flag()`."""

BOOLEAN = Kind[bool](
    "bool attribute", integer_of(types.i1).accepts, lambda a: bool(a.value), lambda v: IntegerAttr(v, types.i1)
)
STRING = Kind[str](
    "string attribute",
    lambda attr: isinstance(attr, StringAttr),
    lambda attr: attr.value,
    StringAttr,
    lambda reader: StringAttr(reader.string()),
    lambda attr, _: quote(attr.value),
)
SYMBOL_NAME = Kind[str](
    *(STRING.description, STRING.accepts, STRING.decode, StringAttr),
    read=lambda reader: StringAttr(reader.symbol_name()),
    print=lambda attr, _: str(SymbolRefAttr(attr.value)),
)
"""The name in a definition: a string that a format writes `@name`."""

SYMBOL = Kind[str](
    "flat symbol reference attribute",
    lambda attr: isinstance(attr, SymbolRefAttr) and not attr.nested,
    lambda attr: attr.root,
    SymbolRefAttr,
    lambda reader: SymbolRefAttr(reader.symbol_name()),
)
