"""Reads the literals of `dense<...>` and `sparse<...>`, whose meaning depends on the type that follows them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from payload_ir.ir.elements import (
    DenseElementsAttr,
    DenseStringsAttr,
    SparseElementsAttr,
    element_size,
    number_type,
    pack_numbers,
    unpack_bits,
)
from payload_ir.ir.types import RankedType, Shape, TensorType, i64
from payload_ir.lazy import lazy_pattern
from payload_ir.syntax.limits import MAX_LISTED_BYTES, MAX_LISTED_NUMBERS, MAX_TERM_DEPTH
from payload_ir.syntax.literals import NUMBER_OR_BOOLEAN, InvalidTerm, check_literal_width, element_number
from payload_ir.syntax.scanner import Scanner, token_pattern

_SCALAR = token_pattern(NUMBER_OR_BOOLEAN)
_ROW = token_pattern(rf"\[\s*+{NUMBER_OR_BOOLEAN}(?:\s*+,\s*+{NUMBER_OR_BOOLEAN})*+\s*+\]")
_HEX = lazy_pattern(r"0x[0-9A-Fa-f]*+")


def hex_bytes(text: str) -> bytes | None:
    return bytes.fromhex(text[2:]) if len(text) % 2 == 0 and _HEX.fullmatch(text) else None


@dataclass
class ElementLiteral:
    shape: Shape = ()
    """Empty for a lone element."""
    numbers: list[str] = field(default_factory=list)
    strings: list[str] = field(default_factory=list)
    pairs: int = 0
    """How many elements were written as complex numbers."""

    @classmethod
    def read(cls, scanner: Scanner) -> ElementLiteral:
        literal = cls()
        literal.shape = literal._read_level(scanner, 0)
        return literal

    def _read_level(self, scanner: Scanner, depth: int) -> Shape:
        row = scanner.match(_ROW) or ""
        if len(self.numbers) + row.count(",") >= MAX_LISTED_NUMBERS:
            raise InvalidTerm(f"a constant lists more than {MAX_LISTED_NUMBERS} numbers; write it in hexadecimal")
        if row:
            items = row[1:-1].split(",")
            self.numbers += map(str.strip, items)
            return (len(items),)
        if not scanner.peek("["):
            self._read_element(scanner)
            return ()
        if depth >= MAX_TERM_DEPTH:
            raise scanner.error(f"elements are nested more than {MAX_TERM_DEPTH} levels deep")
        shapes: list[Shape] = []

        def read_item() -> None:
            start = scanner.offset
            shapes.append(self._read_level(scanner, depth + 1))
            if shapes[-1] != shapes[0]:
                raise scanner.error("tensor literal is invalid; ranks are not consistent between elements", start)

        scanner.separated(read_item, "[]")
        return (len(shapes), *shapes[0]) if shapes else (0,)

    def _read_element(self, scanner: Scanner) -> None:
        if scanner.peek('"'):
            self.strings.append(scanner.string())
        elif scanner.accept("("):
            for closer in ",)":
                self._read_number(scanner)
                scanner.expect(closer)
            self.pairs += 1
        else:
            self._read_number(scanner)

    def _read_number(self, scanner: Scanner) -> None:
        number = scanner.match(_SCALAR)
        if number is None:
            raise scanner.expected("element literal of primitive type")
        self.numbers.append(number)

    def typed(self, type: RankedType) -> DenseElementsAttr | DenseStringsAttr:
        if self.shape and self.shape != type.shape:
            shapes = f"({list(self.shape)}) does not match type ({list(type.shape)})"
            raise InvalidTerm(f"inferred shape of elements literal {shapes}")
        if not self.numbers and not self.strings and type.element_count:
            raise InvalidTerm(f"parsed zero elements, but type ('{type}') expected at least 1")
        part = number_type(type.element)
        if part is None:
            if self.numbers:
                raise InvalidTerm(f"expected string token, got {self.numbers[0]}", self.numbers[0])
            return DenseStringsAttr(type, tuple(self.strings))
        check_literal_width(part)
        if self.strings and not self.shape:
            if (data := hex_bytes(self.strings[0])) is None:
                raise InvalidTerm("expected string containing hex digits starting with `0x`")
            return dense_from_stored(data, type)
        if self.strings:
            raise InvalidTerm(f"expected elements of type '{type.element}', but parsed a string")
        if self.pairs * 2 != (0 if part is type.element else len(self.numbers)):
            expected = "a single number" if part is type.element else "a pair `(real, imaginary)`"
            raise InvalidTerm(f"expected {expected} for each element of '{type}'")
        if len(self.numbers) * element_size(part) > MAX_LISTED_BYTES:
            raise InvalidTerm(f"a constant is limited to {MAX_LISTED_BYTES} bytes")
        packed = {text: pack_numbers([element_number(text, part)], part) for text in dict.fromkeys(self.numbers)}
        return DenseElementsAttr(type, b"".join(map(packed.__getitem__, self.numbers)))


def dense_from_stored(data: bytes, type: RankedType) -> DenseElementsAttr:
    """The reverse of `DenseElementsAttr.stored_data`."""
    part, count = number_type(type.element), type.element_count
    if part is None:
        raise InvalidTerm(f"expected a type of numbers, but got '{type}'")
    check_literal_width(part)
    if part is type.element and part.width == 1:
        if data in (b"\0", b"\xff"):
            return DenseElementsAttr(type, unpack_bits(data, 1))
        if len(data) == (count + 7) // 8:
            return DenseElementsAttr(type, unpack_bits(data, count))
    elif len(data) in (element_size(type.element), element_size(type.element) * count):
        return DenseElementsAttr(type, data)
    raise InvalidTerm(f"elements hex data size is invalid for provided type: '{type}'")


def read_dense(scanner: Scanner, read_type: Callable[[], RankedType]) -> DenseElementsAttr | DenseStringsAttr:
    scanner.expect("<")
    start, data = scanner.offset, scanner.cut_string()
    if data is not None:
        end = scanner.text.index('"', start + 1) + 1
        scanner.expect(">")
        type = read_type()
        if number_type(type.element):
            return dense_from_stored(data, type)
        return DenseStringsAttr(type, (scanner.source.written(start, end)[1:-1],))
    literal = ElementLiteral() if scanner.peek(">") else ElementLiteral.read(scanner)
    scanner.expect(">")
    return literal.typed(read_type())


def read_sparse(scanner: Scanner, read_type: Callable[[], RankedType]) -> SparseElementsAttr:
    scanner.expect("<")
    positions, values = ElementLiteral(), ElementLiteral()
    count = 0
    if not scanner.peek(">"):
        positions = ElementLiteral.read(scanner)
        scanner.expect(",")
        values = ElementLiteral.read(scanner)
        count = positions.shape[0] if positions.shape else 1
    scanner.expect(">")
    type = read_type()
    if positions.strings:
        raise InvalidTerm("expected integer elements for the indices of a sparse constant")
    indices = positions.typed(TensorType(positions.shape or (count, type.rank), i64))
    assert isinstance(indices, DenseElementsAttr)
    sparse = SparseElementsAttr(type, indices, values.typed(TensorType(values.shape or (count,), type.element)))
    check_sparse(sparse)
    return sparse


def check_sparse(sparse: SparseElementsAttr) -> None:
    type, index_shape, value_shape = sparse.type, sparse.indices.type.shape, sparse.values.type.shape
    if len(value_shape) != 1:
        raise InvalidTerm("expected 1-d tensor for sparse element values")
    if index_shape != (*value_shape, type.rank) and (index_shape, type.rank) != (value_shape, 1):
        raise InvalidTerm(
            f"expected shape ({list(type.shape)}); inferred shape of indices literal ({list(index_shape)}); "
            f"inferred shape of values literal ({list(value_shape)})"
        )
    coordinates = sparse.indices.numbers()
    for row in range(index_shape[0]):
        point = coordinates[row * type.rank : (row + 1) * type.rank]
        if not all(0 <= coordinate < size for coordinate, size in zip(point, type.shape, strict=True)):
            raise InvalidTerm(
                f"sparse index #{row} is not contained within the value shape, with index={point}, and type='{type}'"
            )
