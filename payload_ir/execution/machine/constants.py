"""The values of constant attributes."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from payload_ir.analysis.evaluation.table import scalar_bits
from payload_ir.execution.machine.cells import (
    Array,
    Cells,
    CellType,
    bits_dtype,
    from_parts,
    make_cells,
    number_of,
    shape_of_type,
    wrapped,
)
from payload_ir.execution.machine.faults import Unsupported
from payload_ir.ir.elements import (
    DenseElementsAttr,
    DenseResourceAttr,
    SparseElementsAttr,
    number_size,
)
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import ComplexType
from payload_ir.schema import ConstantLike

_CELLS: WeakKeyDictionary[Attribute, Cells] = WeakKeyDictionary()


def scalar_constant(op: ConstantLike) -> int | None:
    """In the width of the result, which for an llvm constant need not be that of the attribute."""
    bits, type = scalar_bits(op.constant), op.results[0].type
    return bits & ((1 << type.width) - 1) if bits is not None and isinstance(type, CellType) else None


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


def _unpack(data: bytes, number: CellType) -> Array:
    if isinstance(number, ComplexType):
        parts = _unpack(data, number_of(number.element))
        return from_parts([parts[::2], parts[1::2]], number)
    size, dtype = number_size(number), bits_dtype(number)
    if number.width <= 64 and size == dtype.itemsize:
        return np.frombuffer(data, dtype, len(data) // size)
    numbers = [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]
    return wrapped(np.array(numbers, object), number)
