"""How much memory a value takes: MLIR's `DataLayout`, with the answers that LLVM gives for a 64-bit target.

    type                bits   bytes   alignment   stride
    i1                     1       1           1        1
    i24                   24       3           4        4
    f80                   80      10          16       16
    complex<f32>          64       8           4        8
    vector<3xf32>         96      12          16       16
    vector<32xi1>         32       4           4        4
    vector<3x5xf32>      768      96          32       96

Room for several elements is always counted in strides. Counting in bytes gives too little for `i24` and `f80`.
"""

from __future__ import annotations

from functools import lru_cache
from math import prod
from typing import NamedTuple

from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    DYNAMIC,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    UnrankedMemRefType,
    VectorType,
)

_WORD_BITS = IndexType.width
"""Of a pointer, and of each number in a memref's descriptor."""

_LARGEST_SCALAR_ALIGNMENT = 16


class TypeLayout(NamedTuple):
    size_in_bits: int
    alignment: int
    """In bytes, and a power of two."""

    @property
    def size_in_bytes(self) -> int:
        """How many bytes a store writes."""
        return _whole_bytes(self.size_in_bits)

    @property
    def stride(self) -> int:
        """The bytes from one element of an array to the next: LLVM's alloc size, and C's `sizeof`."""
        return -(-self.size_in_bytes // self.alignment) * self.alignment


class DataLayoutType(Type):
    """A dialect's type that states its own layout: MLIR's `DataLayoutTypeInterface`."""

    def data_layout(self) -> TypeLayout | None:
        raise NotImplementedError


@lru_cache(maxsize=256)
def layout_of(type: Type) -> TypeLayout | None:
    """None for a type without a fixed size, such as a tensor, a scalable vector or a type of an unknown dialect."""
    match type:
        case DataLayoutType():
            return type.data_layout()
        case FloatType(keyword="tf32"):  # kept in an f32
            return TypeLayout(32, 4)
        case IntegerType() | IndexType() | FloatType():
            return TypeLayout(type.width, min(_natural_alignment(type.width), _LARGEST_SCALAR_ALIGNMENT))
        case ComplexType() if part := layout_of(type.element):
            return _array_of(2, part)
        case VectorType() if not any(type.scalable) and (lane := layout_of(type.element)):
            # An array of rows, in each of which the lanes follow each other bit by bit.
            bits = prod(type.shape[-1:]) * lane.size_in_bits
            row = TypeLayout(bits, _natural_alignment(bits))
            return _array_of(prod(type.shape[:-1]), row) if type.rank > 1 else row
        case MemRefType():
            return _words(descriptor_words(type.rank))
        case UnrankedMemRefType():
            return _words(descriptor_words(None))
    return None


def descriptor_words(rank: int | None) -> int:
    """A memref is two pointers, the offset, the sizes and the strides. An unranked one is its rank and a pointer."""
    return 2 if rank is None else 3 + 2 * rank


def element_stride(element: Type) -> int | None:
    """The bytes that each element of a buffer takes up, if that is known."""
    layout = layout_of(element)
    return None if layout is None else layout.stride


def buffer_bytes(type: MemRefType) -> int | None:
    """What an allocation takes, with its offset and the gaps between its elements. None unless the type tells."""
    stride, layout = element_stride(type.element), type.strided
    if stride is None or layout is None or DYNAMIC in (*type.shape, *layout.strides, layout.offset):
        return None
    if 0 in type.shape:
        return 0
    last = sum((size - 1) * max(step, 0) for size, step in zip(type.shape, layout.strides, strict=True))
    return (max(layout.offset, 0) + last + 1) * stride


def _array_of(count: int, element: TypeLayout) -> TypeLayout:
    return TypeLayout(8 * count * element.stride, element.alignment)


def _words(count: int) -> TypeLayout:
    return TypeLayout(count * _WORD_BITS, _WORD_BITS // 8)


def _whole_bytes(bits: int) -> int:
    """Even an `i0` has an address of its own."""
    return max(-(-bits // 8), 1)


def _natural_alignment(bits: int) -> int:
    return 1 << (_whole_bytes(bits) - 1).bit_length()
