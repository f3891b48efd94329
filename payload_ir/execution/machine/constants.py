"""The values of constant attributes."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from payload_ir.execution.machine.cells import Array, Cells, bits_dtype, make_cells, number_of, shape_of_type, wrapped
from payload_ir.execution.machine.faults import Unsupported
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.elements import (
    DenseElementsAttr,
    DenseResourceAttr,
    NumberType,
    SparseElementsAttr,
    number_size,
)
from payload_ir.ir.terms import Attribute

_CELLS: WeakKeyDictionary[Attribute, Cells] = WeakKeyDictionary()


def scalar_constant(attribute: Attribute | None) -> int | None:
    if isinstance(attribute, IntegerAttr):
        return attribute.value & ((1 << attribute.type.width) - 1)
    return attribute.bits if isinstance(attribute, FloatAttr) else None


def array_constant(attribute: Attribute) -> Cells:
    if attribute not in _CELLS:
        _CELLS[attribute] = _cells_of(attribute)
    return _CELLS[attribute]


def _cells_of(attribute: Attribute) -> Cells:
    match attribute:
        case DenseElementsAttr():
            return _dense(attribute)
        case DenseResourceAttr() if attribute.resource.data is not None:
            return _dense(DenseElementsAttr(attribute.type, attribute.resource.data))
        case SparseElementsAttr(values=DenseElementsAttr() as values):
            cells = make_cells(values.type, np.zeros(attribute.type.shape, np.uint8))
            indices = np.array(attribute.indices.numbers(), np.int64).reshape(-1, attribute.type.rank)
            cells[tuple(indices.T)] = _dense(values)
            return cells
    raise Unsupported("the constant holds no numbers")


def _dense(attribute: DenseElementsAttr) -> Cells:
    shape = shape_of_type(attribute.type)
    cells = make_cells(attribute.type, _unpack(attribute.data, number_of(attribute.type)))
    if cells.size == 1:
        return np.broadcast_to(cells.reshape(()), shape)
    if cells.size != np.prod(shape):
        raise Unsupported(f"the constant has {cells.size} elements, which do not fill '{attribute.type}'")
    return cells.reshape(shape)


def _unpack(data: bytes, number: NumberType) -> Array:
    size, dtype = number_size(number), bits_dtype(number)
    if number.width <= 64 and size == dtype.itemsize:
        return np.frombuffer(data, dtype, len(data) // size)
    numbers = [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]
    return wrapped(np.array(numbers, object), number)
