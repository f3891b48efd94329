"""The numbers that the format fixes, and its integers, blobs and sections in both directions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from enum import IntEnum
from typing import Generic, Literal, TypeVar

from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.location import FileLocation, Source

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)

_PADDING = b"\xcb"
_IS_ALIGNED = 0x80
_MAX_COPIED_BYTES = 4096


class Version(IntEnum):
    """Each is named for what it brought."""

    DIALECT_VERSIONS = 1
    REGION_SECTIONS = 2
    USE_LIST_ORDERS = 3
    OPTIONAL_ARGUMENT_LOCATIONS = 4
    PROPERTIES = 5
    NATIVE_SEGMENTS = 6
    LATEST = 6


class Section(IntEnum):
    STRINGS = 0
    DIALECTS = 1
    TERMS = 2
    TERM_SIZES = 3
    IR = 4
    RESOURCES = 5
    RESOURCE_SIZES = 6
    DIALECT_VERSION = 7
    PROPERTIES = 8

    @property
    def title(self) -> str:
        return f"the section of {self.name.lower().replace('_', ' ')}"


# The bits of the byte that says which parts an op has.
HAS_ATTRIBUTES, HAS_RESULTS, HAS_OPERANDS, HAS_SUCCESSORS, HAS_REGIONS, HAS_USE_ORDERS, HAS_PROPERTIES = (
    1 << bit for bit in range(7)
)

# What a builtin attribute or type starts with is its position here.
ATTRIBUTE_CODES = (
    *("array", "dictionary", "string", "typed_string", "flat_symbol", "symbol", "type", "unit", "integer", "float"),
    *("call_site", "file_position", "fused", "fused_with_metadata", "named", "unknown", "dense_resource"),
    *("dense_array", "dense", "dense_strings", "sparse", "distinct", "file_range"),
)
TYPE_CODES = (
    *("integer", "index", "function", "bf16", "f16", "f32", "f64", "f80", "f128", "complex", "memref"),
    *("memref_in_space", "none", "tensor", "encoded_tensor", "tuple", "unranked_memref", "unranked_memref_in_space"),
    *("unranked_tensor", "vector", "scalable_vector"),
)
SIGNEDNESS: tuple[Literal["", "s", "u"], ...] = ("", "s", "u")


class Cursor:
    """Reads a span of a file. Offsets count from the start of the file, for alignment and for errors."""

    __slots__ = ("_data", "_end", "_name", "offset")

    def __init__(self, name: str, data: bytes, start: int, end: int) -> None:
        self._name = name
        self._data = data
        self.offset = start
        self._end = end

    @property
    def remaining(self) -> int:
        return self._end - self.offset

    def error(self, message: str) -> DiagnosticError:
        place = FileLocation(Source(self._name), 0, 0)
        return DiagnosticError(f"cannot read the bytecode at byte {self.offset}: {message}", place)

    def copy(self) -> Cursor:
        return Cursor(self._name, self._data, self.offset, self._end)

    def finish(self, what: str) -> None:
        if self.remaining:
            raise self.error(f"{self.remaining} bytes are left over in {what}")

    def _skip(self, size: int) -> int:
        if size > self.remaining:
            cause = "the file is cut short or damaged" if self._end == len(self._data) else "the file is damaged"
            raise self.error(f"{size} bytes are needed, but {self.remaining} are left; {cause}")
        self.offset += size
        return self.offset - size

    def span(self, size: int) -> Cursor:
        return Cursor(self._name, self._data, self._skip(size), self.offset)

    def take(self, size: int) -> bytes:
        return self._data[self._skip(size) : self.offset]

    def byte(self) -> int:
        return self._data[self._skip(1)]

    def number(self) -> int:
        """Up to 64 bits. The trailing zeros of the first byte count the bytes that follow it."""
        first = self.byte()
        if first & 1:
            return first >> 1
        if not first:
            return int.from_bytes(self.take(8), "little")
        size = (first & -first).bit_length()
        return (int.from_bytes(self.take(size - 1), "little") << 8 | first) >> size

    def signed(self) -> int:
        number = self.number()
        return (number >> 1) ^ -(number & 1)

    def flagged(self) -> tuple[int, bool]:
        number = self.number()
        return number >> 1, bool(number & 1)

    def counted(self, count: int) -> range:
        """Every item takes a byte at least, so a damaged count costs no time or memory."""
        if count > self.remaining:
            raise self.error(f"{count} items are announced, but {self.remaining} bytes are left")
        return range(count)

    def items(self, read: Callable[[Cursor], _Item]) -> tuple[_Item, ...]:
        return tuple([read(self) for _ in self.counted(self.number())])

    def pick(self, table: Sequence[_Item], what: str, index: int | None = None) -> _Item:
        """The entry whose index comes next, or has just been read."""
        index = self.number() if index is None else index
        if index >= len(table):
            raise self.error(f"there is no {what} number {index}")
        return table[index]

    def blob(self) -> bytes:
        return self.take(self.number())

    def text(self) -> str:
        """Up to a zero byte."""
        end = self._data.find(0, self.offset, self._end)
        if end < 0:
            raise self.error("a string has no end; the file is cut short or damaged")
        return self.take(end + 1 - self.offset)[:-1].decode(errors="surrogateescape")

    def align(self, alignment: int) -> None:
        if alignment.bit_count() != 1 or alignment >> 32:
            raise self.error(f"{alignment} is no valid alignment")
        if self.take(-self.offset % alignment).strip(_PADDING):
            raise self.error("expected padding")

    def section(self, expected: Section | None = None) -> tuple[Section, Cursor]:
        header, size = self.byte(), self.number()
        kind = self.pick(tuple(Section), "kind of section", header & ~_IS_ALIGNED)
        if expected not in (None, kind):
            raise self.error(f"{kind.title} is out of place")
        if header & _IS_ALIGNED:
            self.align(self.number())
        return kind, self.span(size)


class Emitter:
    """Collects bytes in pieces, so that a large blob is never copied."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []
        self._tail = bytearray()
        self._size_of_pieces = 0
        self._alignment = 1

    def __len__(self) -> int:
        return self._size_of_pieces + len(self._tail)

    def __bytes__(self) -> bytes:
        return b"".join(self.pieces())

    def pieces(self) -> list[bytes]:
        return [*self._pieces, bytes(self._tail)]

    def byte(self, byte: int) -> None:
        self._tail.append(byte)

    def put(self, data: bytes) -> None:
        if len(data) <= _MAX_COPIED_BYTES:
            self._tail += data
        else:
            self._size_of_pieces = len(self) + len(data)
            self._pieces += bytes(self._tail), data
            self._tail.clear()

    def number(self, number: int) -> None:
        if number < 128:
            self._tail.append(number << 1 | 1)
        elif (size := (number.bit_length() + 6) // 7) <= 8:
            self._tail += ((number << 1 | 1) << (size - 1)).to_bytes(size, "little")
        else:
            self._tail += b"\0" + number.to_bytes(8, "little")

    def numbers(self, *numbers: int) -> None:
        for number in numbers:
            self.number(number)

    def items(self, numbers: Sequence[int]) -> None:
        self.numbers(len(numbers), *numbers)

    def flagged(self, number: int, flag: bool) -> None:
        self.number(number << 1 | flag)

    def blob(self, data: bytes) -> None:
        self.number(len(data))
        self.put(data)

    def text(self, text: str) -> None:
        self.put(text.encode(errors="surrogateescape") + b"\0")

    def align(self, alignment: int) -> None:
        self._alignment = max(self._alignment, alignment)
        self.put(_PADDING * (-len(self) % alignment))

    def extend(self, other: Emitter) -> None:
        for piece in other.pieces():
            self.put(piece)

    def section(self, kind: Section, contents: Emitter) -> None:
        is_aligned = contents._alignment > 1
        self.byte(kind | _IS_ALIGNED * is_aligned)
        self.number(len(contents))
        if is_aligned:
            self.number(contents._alignment)
            self.align(contents._alignment)
        self.extend(contents)


def zigzag(number: int) -> int:
    """The low 64 bits in the form that `Cursor.signed` reads."""
    return ((number << 1) ^ -(number >> 63 & 1)) & (2**64 - 1)


class Numbering(dict[_Key, int], Generic[_Key]):
    """Numbers its keys in order of first use."""

    def __missing__(self, key: _Key) -> int:
        return self.setdefault(key, len(self))
