"""How the machine holds numbers.

An array is made of cells: the bits of a number, and its flaw. A flaw is 0 for a proper number, and otherwise says
which op left it uninitialized or poisoned. So whatever moves numbers moves their flaws along.
A scalar is a Python `int`: its bits, or its flaw negated.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from payload_ir.analysis.evaluation.table import join_bits, split_bits
from payload_ir.execution.machine.faults import Unsupported
from payload_ir.ir.data_layout import element_stride
from payload_ir.ir.elements import NumberType
from payload_ir.ir.terms import Type
from payload_ir.ir.types import AnyMemRefType, ComplexType, FloatType, RankedType, Shape, VectorType, element_type, i1

Array = NDArray[Any]
Cells = NDArray[np.void]

CellType = NumberType | ComplexType
"""A complex number is one cell, with the bits of its real part low."""

VSCALE = 2
"""What `vector.vscale` gives. It is not 1, so that code which forgets to scale goes wrong."""

INDEX_MASK = (1 << 64) - 1

_FLOAT_DTYPES: dict[str, Any] = {
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "bf16": ml_dtypes.bfloat16,
    "f4E2M1FN": ml_dtypes.float4_e2m1fn,
    "f6E2M3FN": ml_dtypes.float6_e2m3fn,
    "f6E3M2FN": ml_dtypes.float6_e3m2fn,
    "f8E3M4": ml_dtypes.float8_e3m4,
    "f8E4M3": ml_dtypes.float8_e4m3,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E4M3FNUZ": ml_dtypes.float8_e4m3fnuz,
    "f8E4M3B11FNUZ": ml_dtypes.float8_e4m3b11fnuz,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "f8E5M2FNUZ": ml_dtypes.float8_e5m2fnuz,
    "f8E8M0FNU": ml_dtypes.float8_e8m0fnu,
}


@lru_cache(maxsize=1024)
def number_of(type: Type) -> CellType:
    """The type of each cell in a value of `type`."""
    element = element_type(type)
    if isinstance(type, AnyMemRefType) and isinstance(element, VectorType):
        element = element.element
    if isinstance(element, ComplexType) and isinstance(element.element, FloatType):
        return element
    if not isinstance(element, NumberType):
        raise Unsupported(f"the machine has no values of type '{type}'")
    return element


@lru_cache(maxsize=1024)
def element_bytes(element: Type) -> int:
    """What a number or a vector takes up in a buffer, as in compiled code."""
    number = number_of(element)
    stride = element_stride(VectorType(shape_of_type(element), number) if isinstance(element, VectorType) else number)
    assert stride is not None
    return stride


@lru_cache(maxsize=1024)
def bits_dtype(number: CellType) -> np.dtype[Any]:
    return np.dtype(object if number.width > 64 else f"u{element_bytes(number)}")


@lru_cache(maxsize=1024)
def cell_dtype(type: Type) -> np.dtype[np.void]:
    return np.dtype([("bits", bits_dtype(number_of(type))), ("flaw", np.uint32)])


def float_dtype(number: CellType) -> np.dtype[Any] | None:
    """None for an integer, and for a float that numpy lacks."""
    known = isinstance(number, FloatType) and number.keyword in _FLOAT_DTYPES
    return np.dtype(_FLOAT_DTYPES[str(number)]) if known else None


@lru_cache(maxsize=1024)
def shape_of_type(type: Type) -> Shape:
    """Empty for a scalar."""
    if isinstance(type, VectorType):
        return tuple(size * VSCALE if scales else size for size, scales in zip(type.shape, type.scalable, strict=True))
    return type.shape if isinstance(type, RankedType) else ()


def make_cells(type: Type, bits: Array, flaws: Array | None = None) -> Cells:
    cells = np.empty(bits.shape, cell_dtype(type))
    cells["bits"], cells["flaw"] = bits, 0 if flaws is None else flaws
    return cells


def as_cell(scalar: int) -> tuple[int, int]:
    return (scalar, 0) if scalar >= 0 else (0, -scalar)


def scalar_at(cells: Array, *position: int) -> int:
    """By its indices or by its flat position. A single cell needs neither."""
    bits, flaw = cells.item(*position)
    return int(-flaw or bits)


def part_of(array: Array, key: Iterable[int | slice | Array]) -> Array:
    """Unlike plain indexing, this gives an array even where no axis is left."""
    whole_key: tuple[Any, ...] = (*key, ...)
    return np.asarray(array[whole_key])


def cells_of_scalars(type: Type, scalars: Sequence[int]) -> Cells:
    dtype = cell_dtype(type)
    return np.array([as_cell(scalar) for scalar in scalars], dtype)


def splat(type: Type, scalar: int, shape: Sequence[int] = ()) -> Cells:
    """It takes no room, and must not be written."""
    dtype = cell_dtype(type)
    cell = np.array(as_cell(scalar), dtype)
    return np.broadcast_to(cell, shape) if len(shape) else cell


def first_flaw(cells: Cells) -> int:
    return int(cells["flaw"].max(initial=0))


def signed_index(bits: int) -> int:
    return bits - (1 << 64) if bits >> 63 else bits


def as_signed(bits: Array, width: int) -> Array:
    if bits.dtype == object:
        return np.asarray(bits - ((bits >> (width - 1)) << width), object)
    spare = 8 * bits.itemsize - width
    return np.asarray((bits << spare).view(f"i{bits.itemsize}") >> spare if spare else bits.view(f"i{bits.itemsize}"))


def wrapped(numbers: Array, number: CellType) -> Array:
    """The low bits of integers."""
    if number.width > 64 or numbers.dtype == object:
        return np.asarray(numbers.astype(object) & ((1 << number.width) - 1), object).astype(bits_dtype(number))
    bits = numbers.astype(bits_dtype(number), copy=False)
    return bits if number.width == 8 * bits.itemsize else np.asarray(bits & ((1 << number.width) - 1))


def parts_of(bits: Array, number: CellType) -> list[Array]:
    """The bits of the real and the imaginary parts, or of real numbers just their own."""
    part = number_of(number.element) if isinstance(number, ComplexType) else number
    return [np.asarray(half, bits.dtype).astype(bits_dtype(part), copy=False) for half in split_bits(bits, number)]


def from_parts(parts: Sequence[Array], number: CellType) -> Array:
    dtype = bits_dtype(number)
    return np.asarray(join_bits([np.asarray(part).astype(dtype, copy=False) for part in parts], number), dtype)


def float_type_of(number: CellType) -> FloatType | None:
    """Of the number, or of its parts."""
    part = number.element if isinstance(number, ComplexType) else number
    return part if isinstance(part, FloatType) else None


def decode(bits: Array, number: CellType) -> Array:
    """As numpy's own numbers. Signless integers read as signed, and floats that numpy lacks as doubles."""
    if isinstance(number, ComplexType):
        part = number_of(number.element)
        numbers = np.empty(bits.shape, np.complex64 if part.width <= 32 else np.complex128)
        numbers.real, numbers.imag = (decode(half, part) for half in parts_of(bits, number))
        return numbers
    if not isinstance(number, FloatType):
        if number is i1:
            return bits.astype(bool)
        return bits if number.signedness == "u" else as_signed(bits, number.width)
    if (dtype := float_dtype(number)) is not None:
        return bits.view(dtype)
    return np.array([number.format.decode(item) for item in bits.ravel().tolist()]).reshape(bits.shape)


def encode(numbers: Array, number: CellType) -> Array:
    """The bits of the nearest floats, or the low bits of integers."""
    if isinstance(number, ComplexType):
        return from_parts([encode(half, number_of(number.element)) for half in (numbers.real, numbers.imag)], number)
    if not isinstance(number, FloatType):
        return wrapped(numbers, number)
    if (dtype := float_dtype(number)) is not None:
        return numbers.astype(dtype, copy=False).view(bits_dtype(number))
    bits = [number.format.encode(float(item)) for item in numbers.ravel().tolist()]
    return np.array(bits, bits_dtype(number)).reshape(numbers.shape)


def regroup_bits(cells: Cells, old: CellType, new: CellType) -> Cells:
    """The last axis as one little-endian string of bits, cut into numbers of another width."""
    shifts = np.arange(old.width).astype(bits_dtype(old))
    shape = (*cells.shape[:-1], cells.shape[-1] * old.width // new.width, new.width)
    digits = ((cells["bits"][..., None] >> shifts) & 1).astype(bits_dtype(new)).reshape(shape)
    flaws = np.repeat(cells["flaw"], old.width, axis=-1).reshape(shape).max(axis=-1)
    return make_cells(new, (digits << np.arange(new.width).astype(bits_dtype(new))).sum(axis=-1), flaws)
