"""How an argument of each type is checked and put into a frame, and how a number or a vector is taken out of one."""

from __future__ import annotations

import struct
from contextlib import suppress
from functools import lru_cache, partial
from math import prod
from typing import Any, NamedTuple

import numpy as np

from payload_ir.execution.machine.buffers import print_shape
from payload_ir.execution.machine.cells import Array, as_signed
from payload_ir.execution.machine.faults import ExecutionError
from payload_ir.ir.attributes import wrap_integer
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    DYNAMIC,
    AnyMemRefType,
    IndexType,
    IntegerType,
    MemRefType,
    Shape,
    StridedLayout,
    VectorType,
    i1,
    sizes_compatible,
)
from payload_ir.native.calling.descriptors import (
    Element,
    address_of_array,
    descriptor_size,
    dtype_of,
    element_of,
    pack_words,
)
from payload_ir.native.calling.entry import bytes_in_frame

_POINTERS = struct.Struct("qq")


class ArgumentError(ExecutionError, TypeError, ValueError):
    """A kernel was called with what it can't take. Nothing has run."""


class Misfit(Exception):
    """An unfit argument. The message says what was given, as in "the shape 2x3"."""


class Format:
    """How one type of argument is passed. `size` is the number of bytes that it takes in a frame."""

    size: int

    def pack(self, value: Any, held: list[Any]) -> bytes:
        """What the bytes point to goes into `held`, which outlives the call."""
        raise NotImplementedError


class ValueFormat(Format):
    def unpack(self, data: bytes) -> Any:
        raise NotImplementedError


def value_format(type: Type) -> ValueFormat | None:
    """None for a type that Python has no values of."""
    if isinstance(type, IntegerType | IndexType):
        return _Integer(type)
    if not isinstance(type, VectorType):
        return None if (dtype := dtype_of(type)) is None else _Float(dtype)
    if (dtype := dtype_of(type.element)) is None and isinstance(type.element, IntegerType) and type.element.width < 64:
        dtype = np.dtype(f"{'u' if type.element.signedness == 'u' else 'i'}{bytes_in_frame(type.element)}")
    return None if dtype is None or any(type.scalable) else _Vector(type, dtype)


def _number(value: Any, *kinds: type) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        if value.ndim:
            raise Misfit(f"an array of the shape {print_shape(value.shape)}")
        value = value.item()
    if not isinstance(value, kinds):
        raise Misfit(f"a {type(value).__name__}")
    return value


class _Integer(ValueFormat):
    def __init__(self, type: IntegerType | IndexType) -> None:
        self._type, self.size = type, bytes_in_frame(type)
        self._lowest = 0 if type.signedness == "u" else -(1 << type.width >> 1)
        self._end = 1 << type.width >> (type.signedness == "s")

    def pack(self, value: Any, held: list[Any]) -> bytes:
        number: int = _number(value, int)
        if not self._lowest <= number < self._end:
            raise Misfit(f"the number {number}")
        return number.to_bytes(self.size, "little", signed=number < 0)

    def unpack(self, data: bytes) -> int:
        number = wrap_integer(int.from_bytes(data, "little"), self._type)
        return bool(number) if self._type is i1 else number


class _Float(ValueFormat):
    """Real or complex."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self._dtype, self.size = dtype, dtype.itemsize
        self._kinds = (float, int, complex) if dtype.kind == "c" else (float, int)

    def pack(self, value: Any, held: list[Any]) -> bytes:
        try:
            return np.array(_number(value, *self._kinds) * 1.0, self._dtype).tobytes()
        except OverflowError:
            raise Misfit("an integer that no float can hold") from None

    def unpack(self, data: bytes) -> Any:
        return np.frombuffer(data, self._dtype).item()


class _Vector(ValueFormat):
    def __init__(self, type: VectorType, dtype: np.dtype[Any]) -> None:
        self._type, self._dtype, self.size = type, dtype, type.element_count * dtype.itemsize

    def pack(self, value: Any, held: list[Any]) -> bytes:
        array = _as_array(value, self._dtype)
        _check_dtype(array.dtype, self._dtype, self._type.element)
        if array.shape != self._type.shape:
            raise Misfit(_describe_shape(array.shape))
        return array.tobytes()

    def unpack(self, data: bytes) -> Array:
        array, number = np.frombuffer(data, self._dtype).reshape(self._type.shape).copy(), self._type.element
        return as_signed(array, number.width) if isinstance(number, IntegerType) and self._dtype.kind == "i" else array


def _as_array(value: Any, dtype: np.dtype[Any]) -> Array:
    """Python's numbers and lists have no dtype that could be wrong, so they take the one that is wanted."""
    if isinstance(value, int | float | complex | list | tuple):
        with suppress(ValueError, TypeError, OverflowError):
            if (found := np.asarray(value)).dtype.kind in {"b": "b", "i": "biu", "u": "biu"}.get(dtype.kind, "biufc"):
                return np.asarray(value, dtype)
            return found
        raise Misfit(f"a {type(value).__name__} that makes no array of {dtype}")
    return np.asarray(value)


def _check_dtype(given: np.dtype[Any], wanted: np.dtype[Any], element: Type) -> None:
    number = element.element if isinstance(element, VectorType) else element
    is_signless = isinstance(number, IntegerType | IndexType) and not number.signedness and number is not i1
    if given != wanted and not (is_signless and given == np.dtype(f"u{wanted.itemsize}")):
        raise Misfit(f"an array of dtype {given}, not {wanted}")


def _describe_shape(shape: Shape) -> str:
    return f"the shape {print_shape(shape)}" if shape else "a scalar"


class BufferUse(NamedTuple):
    """What a function does with a buffer argument, as far as its caller must know."""

    is_tensor: bool = False
    is_written: bool = False
    alignment: int = 1
    cast_to: MemRefType | None = None
    """The type that an unranked buffer is taken to have."""


class BufferFormat(Format):
    """Passes an array as a descriptor with a null `allocated`, so freeing it does nothing and its views are known."""

    def __init__(self, type: AnyMemRefType, element: Element, use: BufferUse) -> None:
        self.type, self.use, self._element = type, use, element
        self.size = descriptor_size(type)
        self._alignment = max(element.alignment, use.alignment)
        self._geometry = lru_cache(maxsize=16)(partial(_geometry, use.cast_to or type, element))

    @classmethod
    def of(cls, type: AnyMemRefType, use: BufferUse) -> BufferFormat | None:
        element = element_of(type.element)
        return None if element is None or getattr(type, "strided", True) is None else cls(type, element, use)

    def pack(self, value: Any, held: list[Any]) -> bytes:
        if self.use.is_tensor:
            if not (isinstance(value, np.ndarray) and value.flags.c_contiguous and value.flags.aligned):
                value = np.require(_as_array(value, self._element.dtype), requirements=("C", "A"))
        elif not isinstance(value, np.ndarray):
            raise Misfit(f"a {type(value).__name__}, which is no numpy array")
        shift, rest = self._geometry(value.dtype, value.shape, value.strides)
        aligned = address_of_array(value) - shift
        if self.use.is_written and not value.flags.writeable:
            raise Misfit("a read-only array, which the function may write")
        if aligned % self._alignment and value.size:
            raise Misfit(f"an array that is not aligned to {self._alignment} bytes")
        held.append(value)
        descriptor = _POINTERS.pack(0, aligned) + rest
        if isinstance(self.type, MemRefType):
            return descriptor
        held.append(stored := np.frombuffer(descriptor, np.int64).copy())
        return pack_words(value.ndim - len(self._element.lanes), address_of_array(stored))


def _geometry(
    type: AnyMemRefType, element: Element, dtype: np.dtype[Any], shape: Shape, steps: Shape
) -> tuple[int, bytes]:
    """The offset in bytes, and the descriptor from its offset on. `steps` are numpy's strides."""
    _check_dtype(dtype, element.dtype, type.element)
    rank = len(shape) - len(element.lanes)
    wanted = type.shape if isinstance(type, MemRefType) else (DYNAMIC,) * rank
    if not sizes_compatible(shape, (*wanted, *element.lanes)):
        raise Misfit(_describe_shape(shape))
    sizes = shape[:rank]
    dense = StridedLayout.row_major(sizes)
    layout = StridedLayout((DYNAMIC,) * rank)
    if isinstance(type, MemRefType):
        layout = dense if type.layout is None else type.strided or dense
    strides = [
        stated if stated != DYNAMIC else step // element.size if size > 1 else usual
        for stated, step, size, usual in zip(layout.strides, steps[:rank], sizes, dense.strides, strict=True)
    ]
    needed = (*(stride * element.size for stride in strides), *element.lane_strides)
    if prod(shape) and any(size > 1 and not 0 <= a == b for size, a, b in zip(shape, steps, needed, strict=True)):
        given = ", ".join(f"{step / element.size:g}" for step in steps[:rank])
        raise Misfit(f"an array whose layout has the strides [{given}]")
    offset = 0 if layout.offset == DYNAMIC else layout.offset
    return offset * element.size, pack_words(offset, *sizes, *strides)
