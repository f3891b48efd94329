"""Memrefs as compiled code holds them, and as numpy does."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from payload_ir.execution.machine.cells import Array, float_dtype
from payload_ir.ir.data_layout import descriptor_words, element_stride, layout_of
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    AnyMemRefType,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    Shape,
    VectorType,
    f32,
    f64,
    i1,
)

WORD = 8

_LOWEST_ADDRESS = 16
"""A buffer can't start at 0."""

_COMPLEX_DTYPES: dict[Type, Any] = {ComplexType(f32): np.complex64, ComplexType(f64): np.complex128}


class Element(NamedTuple):
    """How numpy sees an element of a buffer. The lanes of a vector are further axes."""

    dtype: np.dtype[Any]
    size: int
    alignment: int
    lanes: Shape = ()
    lane_strides: Shape = ()
    """In bytes."""


def dtype_of(number: Type) -> np.dtype[Any] | None:
    """None unless numpy has the same bits. Signless integers read as signed."""
    match number:
        case IntegerType() if number is i1:
            return np.dtype(bool)
        case IntegerType() | IndexType() if number.width in (8, 16, 32, 64):
            return np.dtype(f"{'u' if number.signedness == 'u' else 'i'}{number.width // 8}")
        case FloatType():
            return float_dtype(number)
    return np.dtype(_COMPLEX_DTYPES[number]) if number in _COMPLEX_DTYPES else None


@cache
def element_of(type: Type) -> Element | None:
    number = type.element if isinstance(type, VectorType) else type
    dtype, layout = dtype_of(number), layout_of(type)
    if dtype is None or layout is None:
        return None
    if not isinstance(type, VectorType):
        return Element(dtype, layout.stride, layout.alignment)
    if isinstance(number, IntegerType | FloatType) and number.width < 8:  # its lanes share bytes
        return None
    rows = (layout_of(type.with_shape(type.shape[start:])) for start in range(1, type.rank))
    strides = (*(row.stride for row in rows if row), dtype.itemsize)
    return Element(dtype, layout.stride, layout.alignment, type.shape, strides[: type.rank])


def descriptor_size(type: AnyMemRefType) -> int:
    size = element_stride(type)
    assert size is not None
    return size


class Descriptor(NamedTuple):
    """The offset and the strides count elements."""

    allocated: int
    aligned: int
    offset: int
    sizes: Sequence[int]
    strides: Sequence[int]

    @classmethod
    def of(cls, words: Sequence[int]) -> Self:
        middle = (len(words) + 3) // 2
        return cls(words[0], words[1], words[2], words[3:middle], words[middle:])

    @classmethod
    def at(cls, address: int, rank: int) -> Self:
        return cls.of(words_at(address, descriptor_words(rank)))

    def view(self, element: Type, owner: object = None) -> Array:
        """The same memory, which `owner` keeps alive."""
        held = element_of(element)
        assert held is not None
        shape = (*self.sizes, *held.lanes)
        if 0 in shape:
            return np.empty(shape, held.dtype)
        memory: Any = _AddressSpace.from_address(_LOWEST_ADDRESS)
        memory.owner = owner
        start = self.aligned + self.offset * held.size - _LOWEST_ADDRESS
        strides = (*[stride * held.size for stride in self.strides], *held.lane_strides)
        return np.ndarray(shape, held.dtype, memory, start, strides)


class _AddressSpace(ctypes.Array[ctypes.c_char]):
    """All of memory as one buffer, which is the quickest way to an array at a given address."""

    _type_, _length_ = ctypes.c_char, 1 << 62
    owner: object


def address_of_array(array: Array) -> int:
    """C's `PyArray_DATA`, the first field after the object's header. `array.ctypes.data` takes six times as long."""
    return ctypes.c_size_t.from_address(id(array) + object.__basicsize__).value


def words_at(address: int, count: int) -> tuple[int, ...]:
    return unpack_words(ctypes.string_at(address, count * WORD))


def unpack_words(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f"{len(data) // WORD}q", data)


def pack_words(*words: int) -> bytes:
    return struct.pack(f"{len(words)}q", *words)


def aligned_bytes(size: int, alignment: int) -> Array:
    """Uninitialized."""
    room = np.empty(size + alignment, np.uint8)
    start = -room.ctypes.data % alignment
    return room[start : start + size]
