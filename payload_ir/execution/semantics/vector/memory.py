"""Vector ops that read and write tensors and buffers. A lane that is masked off touches nothing.

A transfer has an index in each dimension for each lane. The other ops compute addresses, as compiled code does, so a
lane may leave its row, but not its allocation.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from payload_ir.dialects import vector
from payload_ir.execution.machine import access
from payload_ir.execution.machine.buffers import Buffer, check_bounds, row_major
from payload_ir.execution.machine.cells import Array, Cells, as_signed, number_of, shape_of_type
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
from payload_ir.execution.semantics.vector.masks import active_lanes, in_vector_order
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import MemRefType, Shape, element_type


def _picked(indices: Sequence[Array], active: Array) -> list[Array]:
    return [np.broadcast_to(index, active.shape)[active] for index in indices]


def _read(frame: Frame, base: Value, indices: Sequence[Array], active: Array, otherwise: Cells) -> Cells:
    cells = otherwise.copy()
    if active.any():
        cells[active] = access.gather(frame, base, _picked(indices, active))
    return cells


def _write(frame: Frame, base: Value, indices: Sequence[Array], active: Array, cells: Cells) -> Cells | None:
    if not active.any():
        return None if isinstance(frame[base], Buffer) else frame.cells(base)
    lanes = cells[active]
    return access.scatter(frame, base, _picked(indices, active), lanes if indices else lanes[-1, ...])


def _outer_shape(base: Value, type: Type, frame: Frame) -> Shape:
    """The shape of a vector, counted in elements of the base, which may be vectors."""
    shape, inner = shape_of_type(type), shape_of_type(element_type(base.type))
    outer = shape[: len(shape) - len(inner)]
    if number_of(base.type) is not number_of(type) or outer + inner != shape:
        raise Unsupported(f"it would reinterpret '{base.type}' as '{type}'")
    frame.memory.reserve(shape, number_of(type))
    return outer


class _Addresses(NamedTuple):
    """Each lane lies some elements away from the one at `start`."""

    base: Value
    start: Shape
    distances: Array
    active: Array

    def read(self, frame: Frame, otherwise: Cells) -> Cells:
        if not isinstance(buffer := frame[self.base], Buffer):
            return _read(frame, self.base, self._tensor_indices(frame), self.active, otherwise)
        cells = otherwise.copy()
        if self.active.any():
            cells[self.active] = frame.memory.read(buffer, self._positions(buffer))
        return cells

    def write(self, frame: Frame, cells: Cells) -> Cells | None:
        if not isinstance(buffer := frame[self.base], Buffer):
            return _write(frame, self.base, self._tensor_indices(frame), self.active, cells)
        if self.active.any():
            positions, allocation = self._positions(buffer), buffer.allocation
            frame.memory.write(buffer, cells[self.active], positions)
            if allocation.gaps is not None and not buffer.is_view_of_bytes and allocation.gaps[positions].any():
                raise Trap(
                    FaultKind.OUT_OF_BOUNDS, "this writes between the elements of an argument", *allocation.history
                )
        return None

    def _positions(self, buffer: Buffer) -> Array:
        return np.asarray(buffer.locate(self.start, self.distances[self.active]))

    def _tensor_indices(self, frame: Frame) -> list[Array]:
        shape = frame.shape(self.base)
        linear = np.where(self.active, self.distances + int(np.dot(self.start, row_major(shape))), 0)
        check_bounds([linear[self.active]], (prod(shape),))
        return list(np.unravel_index(linear, shape)) if self.active.any() and shape else []


def _block(buffer: Buffer, shape: Shape) -> Array:
    """The distances of a block that lies along the last dimensions. The lanes of a row are adjacent in any layout."""
    if prod(shape[: max(len(shape) - len(buffer.shape), 0)]) > 1 and len(shape) > 1:
        raise Unsupported("the vector has more dimensions than the buffer")
    strides = (1, *reversed(buffer.strides[:-1]))
    steps = zip(reversed(np.indices(shape, sparse=True)), strides, strict=False)
    return sum((step * stride for step, stride in steps), np.zeros(shape, int))


def read_block(frame: Frame, base: Value, start: Shape, type: Type) -> Cells:
    buffer = frame.buffer(base)
    return frame.memory.read(buffer, buffer.locate(start, _block(buffer, _outer_shape(base, type, frame))))


def write_block(frame: Frame, base: Value, start: Shape, value: Value) -> None:
    shape = _outer_shape(base, value.type, frame)
    _Addresses(base, start, _block(frame.buffer(base), shape), np.ones(shape, bool)).write(frame, frame.cells(value))


@SEMANTICS.of(vector.Load)
def _load(op: vector.Load, frame: Frame) -> Results:
    return read_block(frame, op.base, frame.indices(op.indices), op.vector.type)


@SEMANTICS.of(vector.Store)
def _store(op: vector.Store, frame: Frame) -> None:
    write_block(frame, op.base, frame.indices(op.indices), op.vector)


_Masked = vector.MaskedLoad | vector.MaskedStore | vector.ExpandLoad | vector.CompressStore
_Indexed = vector.Gather | vector.Scatter


def _masked_lanes(op: _Masked | _Indexed, frame: Frame) -> _Addresses:
    active = active_lanes(op, frame, op.mask)
    assert active is not None
    if isinstance(op, _Indexed):
        distances = _indexed(op, active, frame)
    else:
        distances = _block(frame.buffer(op.base), active.shape)
        if isinstance(op, vector.ExpandLoad | vector.CompressStore):
            distances = distances[..., :1] + np.cumsum(active, axis=-1) - 1
    return _Addresses(op.base, frame.indices(op.indices), distances, active)


def _indexed(op: _Indexed, active: Array, frame: Frame) -> Array:
    """A lane's index counts along the last dimension, and on through whatever follows the row in memory."""
    lanes, base = frame.cells(op.lane_indices), frame[op.base]
    if flaw := int(lanes["flaw"][active].max(initial=0)):
        raise frame.machine.misuse(flaw, "an index or a size")
    stride = base.strides[-1] if isinstance(base, Buffer) and base.strides else 1
    return as_signed(lanes["bits"], number_of(op.lane_indices.type).width).astype(np.int64) * stride


@SEMANTICS.of(vector.MaskedLoad, vector.ExpandLoad, vector.Gather)
def _masked_load(op: vector.MaskedLoad | vector.ExpandLoad | vector.Gather, frame: Frame) -> Results:
    return _masked_lanes(op, frame).read(frame, frame.cells(op.pass_thru))


@SEMANTICS.of(vector.MaskedStore, vector.CompressStore, vector.Scatter)
def _masked_store(op: vector.MaskedStore | vector.CompressStore | vector.Scatter, frame: Frame) -> Results:
    return _masked_lanes(op, frame).write(frame, frame.cells(op.vector))


def _transfer_lanes(op: vector.TransferRead | vector.TransferWrite, frame: Frame) -> tuple[list[Array], Array]:
    """The indices of each lane, and whether it is on. A lane that is promised to be in bounds stays on."""
    shape, sizes = _outer_shape(op.base, op.vector.type, frame), frame.shape(op.base)
    indices = [np.asarray(at) for at in frame.indices(op.indices)]
    active, dims = np.ones(shape, bool), op.permutation_map.dim_positions
    for dim, steps, in_bounds in zip(dims, np.indices(shape, sparse=True), op.in_bounds, strict=False):
        if dim is not None:
            indices[dim] = indices[dim] + steps
            if not in_bounds:
                active &= indices[dim] < sizes[dim]  # compiled code guards only the end
    if (mask := active_lanes(op, frame, op.mask)) is not None:
        active &= in_vector_order(op, mask)
    return indices, active


@SEMANTICS.of(vector.TransferRead)
def _transfer_read(op: vector.TransferRead, frame: Frame) -> Results:
    indices, active = _transfer_lanes(op, frame)
    padding = np.broadcast_to(frame.cells(op.padding), shape_of_type(op.vector.type))
    return _read(frame, op.base, indices, active, padding)


@SEMANTICS.of(vector.TransferWrite)
def _transfer_write(op: vector.TransferWrite, frame: Frame) -> Results:
    return _write(frame, op.base, *_transfer_lanes(op, frame), frame.cells(op.vector))


@SEMANTICS.of(vector.TypeCast)
def _type_cast(op: vector.TypeCast, frame: Frame) -> Results:
    source, type = frame.buffer(op.source), op.result.type_as(MemRefType)
    first_cell = (source.start + source.offset) * prod(shape_of_type(source.element))
    start, misalignment = divmod(first_cell, prod(shape_of_type(type.element)))
    if misalignment:
        raise Unsupported(f"the buffer is not aligned for '{type.element}'")
    keeps_padding = source.is_view_of_bytes and bool(shape_of_type(source.element))
    return Buffer(source.allocation, type.element, 0, type.shape, row_major(type.shape), start, keeps_padding)
