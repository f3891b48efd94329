"""Attributes that hold the elements of a tensor or vector."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from payload_ir.ir.attributes import UNIT, ArrayAttr, FloatAttr, IntegerAttr, TypedAttr, print_name, quote, wrap_integer
from payload_ir.ir.terms import Attribute, NestedPrinter, Type
from payload_ir.ir.types import ComplexType, FloatType, IndexType, IntegerType, RankedType, Shape

MAX_LISTED_ELEMENTS = 100
"""A larger constant is printed in hexadecimal."""

NumberType = IntegerType | IndexType | FloatType

HexPrinter = Callable[[bytes], str]
"""Gives the digits of some bytes, or what stands for them until they are written."""


def print_hex(data: bytes) -> str:
    return data.hex().upper()


def number_type(element: Type) -> NumberType | None:
    """The type of a numeric element, or of each half of a complex one."""
    part = element.element if isinstance(element, ComplexType) else element
    return part if isinstance(part, NumberType) else None


def number_size(type: NumberType) -> int:
    """The bytes that a number takes in `DenseElementsAttr.data`."""
    return max((type.width + 7) // 8, 1)


def element_size(element: Type) -> int:
    part = number_type(element)
    assert part is not None, f"{element} is not numeric"
    return number_size(part) * (1 if part is element else 2)


def pack_numbers(numbers: Iterable[int], type: NumberType) -> bytes:
    """Integers, or the bits of floats, as `DenseElementsAttr.data`."""
    size, mask = number_size(type), (1 << type.width) - 1
    return b"".join([(number & mask).to_bytes(size, "little") for number in numbers])


def unpack_numbers(data: bytes, type: NumberType) -> list[int]:
    size, mask = number_size(type), (1 << type.width) - 1
    numbers = [int.from_bytes(data[start : start + size], "little") & mask for start in range(0, len(data), size)]
    return numbers if isinstance(type, FloatType) else [wrap_integer(number, type) for number in numbers]


def _numbers_in(scalar: Attribute) -> list[int]:
    if isinstance(scalar, ArrayAttr):
        return [number for part in scalar.items for number in _numbers_in(part)]
    assert isinstance(scalar, IntegerAttr | FloatAttr), f"{scalar} is not a number"
    return [scalar.bits if isinstance(scalar, FloatAttr) else scalar.value]


def _print_nested(texts: list[str], shape: Shape) -> str:
    """One text stands for every element."""
    if len(texts) <= 1:
        return "".join(texts)
    for size in reversed(shape):
        texts = [f"[{', '.join(texts[start : start + size])}]" for start in range(0, len(texts), size)]
    return texts[0]


class ElementsAttr(TypedAttr):
    """A constant of a static shape."""

    type: RankedType


class DenseElementsAttr(ElementsAttr):
    """Numbers in row-major order, each little-endian in whole bytes (one for an i1). A splat stores one element.

    A single element is an IntegerAttr or FloatAttr, or for a complex type an ArrayAttr of two.
    """

    data: bytes

    is_large = True

    @classmethod
    def _canonical(cls, *values: Any, **_: Any) -> tuple[Any, ...]:
        type, data = values
        size = element_size(type.element)
        return type, data[:size] if data.startswith(memoryview(data)[size:]) else data

    @classmethod
    def splat(cls, scalar: Attribute, type: RankedType) -> DenseElementsAttr:
        return cls.of([scalar], type)

    @classmethod
    def of(cls, scalars: Iterable[Attribute], type: RankedType) -> DenseElementsAttr:
        return cls.of_numbers((number for scalar in scalars for number in _numbers_in(scalar)), type)

    @classmethod
    def of_numbers(cls, numbers: Iterable[int], type: RankedType) -> DenseElementsAttr:
        """From integers, or the bits of floats. A complex element takes two."""
        part = number_type(type.element)
        assert part is not None, f"{type.element} is not numeric"
        return cls(type, pack_numbers(numbers, part))

    @property
    def is_splat(self) -> bool:
        return len(self.data) == element_size(self.type.element)

    @property
    def splat_value(self) -> Attribute | None:
        return self.element_at(0) if self.is_splat else None

    def element_at(self, position: int) -> Attribute:
        """By row-major position."""
        size, part = element_size(self.type.element), self._number_type
        start = 0 if self.is_splat else position * size
        numbers = unpack_numbers(self.data[start : start + size], part)
        scalars = [FloatAttr(n, part) if isinstance(part, FloatType) else IntegerAttr(n, part) for n in numbers]
        return scalars[0] if len(scalars) == 1 else ArrayAttr(tuple(scalars))

    def elements(self) -> Iterator[Attribute]:
        count = self.type.element_count
        return repeat(self.element_at(0), count) if self.is_splat else map(self.element_at, range(count))

    def numbers(self) -> list[int]:
        """Every element as `of_numbers` takes it, with a splat repeated."""
        return unpack_numbers(self.data, self._number_type) * (self.type.element_count if self.is_splat else 1)

    def reshaped(self, type: RankedType) -> DenseElementsAttr:
        """The same data under a type with as many elements, or any number for a splat."""
        return DenseElementsAttr(type, self.data)

    @property
    def _number_type(self) -> NumberType:
        part = number_type(self.type.element)
        assert part is not None
        return part

    def stored_data(self) -> bytes:
        """As hexadecimal text and bytecode hold it: like `data`, but with a bit for an i1."""
        if self.type.element is not self._number_type or self._number_type.width != 1:
            return self.data
        return _pack_bits(self.data * 8 if self.is_splat else self.data) if self.data else b""

    def print_literal(self, allow_hex: bool = True, digits: HexPrinter = print_hex) -> str:
        """The text inside `dense<...>`."""
        part = self._number_type
        if allow_hex and not self.is_splat and self.type.element_count > MAX_LISTED_ELEMENTS:
            return f'"0x{digits(self.stored_data())}"'
        numbers = unpack_numbers(self.data, part)
        if isinstance(part, FloatType):
            texts = list(map(part.format.print, numbers))
        else:
            texts = [("false", "true")[number] if part.width == 1 else str(number) for number in numbers]
        if part is not self.type.element:
            texts = [f"({real},{imaginary})" for real, imaginary in zip(texts[::2], texts[1::2], strict=True)]
        return _print_nested(texts, self.type.shape)

    def print_value(self, nested: NestedPrinter) -> str:
        return f"dense<{self.print_literal()}>"


def _pack_bits(flags: bytes) -> bytes:
    """Eight booleans to a byte."""
    digits = flags[::-1].translate(bytes.maketrans(b"\0\1", b"01"))
    return int(digits, 2).to_bytes((len(flags) + 7) // 8, "little")


def unpack_bits(data: bytes, count: int) -> bytes:
    """The first `count` bits, one to a byte."""
    digits = f"{int.from_bytes(data, 'little'):0{count}b}".encode()
    return digits[::-1][:count].translate(bytes.maketrans(b"01", b"\0\1"))


class DenseStringsAttr(ElementsAttr):
    """The elements of a type that is not numeric. A splat stores one."""

    values: Sequence[str]

    @classmethod
    def _canonical(cls, *values: Any, **_: Any) -> tuple[Any, ...]:
        type, strings = values
        return type, strings[:1] if len(set(strings)) == 1 else strings

    @property
    def is_splat(self) -> bool:
        return len(self.values) == 1

    def print_literal(self) -> str:
        return _print_nested(list(map(quote, self.values)), self.type.shape)

    def print_value(self, nested: NestedPrinter) -> str:
        return f"dense<{self.print_literal()}>"


class SparseElementsAttr(ElementsAttr):
    """Zero everywhere, except for one of `values` at each row of `indices`."""

    indices: DenseElementsAttr
    values: DenseElementsAttr | DenseStringsAttr

    is_large = True

    def print_value(self, nested: NestedPrinter) -> str:
        if not self.indices.type.element_count:
            return "sparse<>"
        return f"sparse<{self.indices.print_literal(allow_hex=False)}, {self.values.print_literal()}>"


@dataclass(eq=False)
class Resource:
    """A named blob. Its data comes at the end of the file, after its uses, or not at all."""

    name: str
    data: bytes | None = None
    alignment: int = 1


class DenseResourceAttr(ElementsAttr):
    resource: Resource

    is_large = True

    def print_value(self, nested: NestedPrinter) -> str:
        return f"dense_resource<{print_name(self.resource.name)}>"


class DistinctAttr(Attribute):
    """Equal only to itself. `identity` is a fresh `object()`; the printer numbers them in order of first use."""

    value: Attribute
    identity: object

    def print_numbered(self, number: str, nested: NestedPrinter) -> str:
        return f"distinct[{number}]<{'' if self.value is UNIT else nested(self.value)}>"

    def print(self, nested: NestedPrinter) -> str:
        return self.print_numbered("0", nested)
