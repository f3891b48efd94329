"""Element accesses and slices that work alike on tensors and on buffers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from payload_ir.dialects.shaped.slices import Sliced
from payload_ir.execution.machine.buffers import Buffer, check_bounds, print_shape
from payload_ir.execution.machine.cells import Array, Cells, as_cell, part_of, scalar_at
from payload_ir.execution.machine.core import Datum, Frame
from payload_ir.execution.machine.faults import FaultKind, Site, Trap
from payload_ir.ir.graph import Value
from payload_ir.ir.types import Shape


def locate(buffer: Buffer, indices: Sequence[int | Array]) -> int | Array:
    try:
        check_bounds(indices, buffer.shape)
    except Trap as trap:
        raise Trap(trap.kind, trap.message, *buffer.allocation.history) from None
    return buffer.locate(indices)


def load(frame: Frame, source: Buffer | Cells, indices: Sequence[int]) -> Datum:
    if not isinstance(source, Buffer):
        check_bounds(indices, source.shape)
        return scalar_at(source, *indices)
    position = locate(source, indices)
    return frame.memory.load(source, position) if isinstance(position, int) else frame.memory.read(source, position)


def store(frame: Frame, target: Buffer | Cells, indices: Sequence[int], datum: Datum) -> None:
    """Cells are changed in place, so they must not be a value yet."""
    if not isinstance(target, Buffer):
        assert isinstance(datum, int)
        check_bounds(indices, target.shape)
        target[tuple(indices)] = as_cell(datum)
        return
    position = locate(target, indices)
    if isinstance(datum, np.ndarray):
        frame.memory.write(target, datum, position)
    else:
        assert isinstance(position, int) and isinstance(datum, int)
        frame.memory.store(target, position, datum)


def gather(frame: Frame, base: Value, indices: Sequence[Array]) -> Cells:
    """The indices broadcast against each other."""
    source = frame[base]
    if isinstance(source, Buffer):
        return frame.memory.read(source, np.asarray(locate(source, indices)))
    cells = frame.cells(base)
    check_bounds(indices, cells.shape)
    return part_of(cells, indices)


def scatter(frame: Frame, base: Value, indices: Sequence[Array], cells: Cells) -> Cells | None:
    """Writes into a buffer, or gives the new tensor."""
    target = frame[base]
    if isinstance(target, Buffer):
        frame.memory.write(target, cells, np.asarray(locate(target, indices)))
        return None
    updated = frame.cells(base).copy()
    check_bounds(indices, updated.shape)
    updated[tuple(indices)] = cells
    return updated


class Window(NamedTuple):
    """A slice, in numbers."""

    offsets: Shape
    sizes: Shape
    strides: Shape

    @classmethod
    def of(cls, op: Sliced, frame: Frame) -> Window:
        return cls(frame.indices(op.offsets), frame.indices(op.sizes), frame.indices(op.strides))

    def check_within(self, shape: Shape, *sites: Site) -> None:
        if min(self.sizes, default=0) < 0:
            raise Trap(FaultKind.UNDEFINED, f"the slice of {print_shape(self.sizes)} elements has a negative size")
        if 0 not in self.sizes:
            check_bounds(self.offsets, shape, *sites)
            check_bounds([at + (size - 1) * stride for at, size, stride in zip(*self, strict=True)], shape, *sites)

    def as_key(self) -> tuple[slice | Array, ...]:
        """What numpy takes between brackets."""
        triples = list(zip(*self, strict=True))
        if all(at >= 0 and size > 0 and stride > 0 for at, size, stride in triples):
            return tuple(slice(at, at + size * stride, stride) for at, size, stride in triples)
        return np.ix_(*((at + stride * np.arange(size)) * (0 not in self.sizes) for at, size, stride in triples))


def check_same_shape(actual: Shape, expected: Shape, subject: str) -> None:
    if actual != expected:
        raise Trap(FaultKind.SHAPE_MISMATCH, f"{subject} is {print_shape(actual)}, not {print_shape(expected)}")


def size_along(frame: Frame, source: Value, dimension: Value) -> int:
    shape, dim = frame.shape(source), frame.index(dimension)
    if not 0 <= dim < len(shape):
        raise Trap(FaultKind.UNDEFINED, f"the shape {print_shape(shape)} has no dimension {dim}")
    return shape[dim]
