"""Running the tensor dialect."""

from __future__ import annotations

from math import prod

import numpy as np

from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.slices import without_dims
from payload_ir.execution.machine import access
from payload_ir.execution.machine.cells import Array, Cells, as_cell, as_signed, cells_of_scalars, number_of, part_of
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap
from payload_ir.execution.machine.lockstep import Lockstep, runs_in_lockstep
from payload_ir.execution.semantics.memref import requested_shape
from payload_ir.ir.graph import Value
from payload_ir.ir.types import Shape, TensorType


@SEMANTICS.of(tensor.Empty)
def _empty(op: tensor.Empty, frame: Frame) -> Results:
    return frame.filled(op.type, -frame.machine.uninitialized(), frame.indices(op.sizes))


@SEMANTICS.of(tensor.Splat)
def _splat(op: tensor.Splat, frame: Frame) -> Results:
    return frame.filled(op.type, frame.scalar(op.input), frame.indices(op.sizes))


@SEMANTICS.of(tensor.FromElements)
def _from_elements(op: tensor.FromElements, frame: Frame) -> Results:
    type = op.result.type_as(TensorType)
    return cells_of_scalars(type, [frame.scalar(element) for element in op.elements]).reshape(type.shape)


def _fill_from_body(op: tensor.Generate | tensor.Pad, frame: Frame, cells: Cells, wanted: Array) -> Cells:
    """Runs the body for each element where `wanted` holds."""
    indices = np.argwhere(wanted)
    if len(indices) and runs_in_lockstep(op.body.entry):
        (lanes,) = Lockstep(frame).run(op.body.entry, [Lockstep.of_indices(column) for column in indices.T])
        cells[wanted] = lanes.as_cells(op.result.type)
        return cells
    for point in indices.tolist():
        frame.run(op.body, point)
        cells[tuple(point)] = as_cell(frame.scalar(op.yielded))
    return cells


@SEMANTICS.of(tensor.Generate)
def _generate(op: tensor.Generate, frame: Frame) -> Results:
    cells = frame.filled(op.type, 0, frame.indices(op.sizes)).copy()
    return _fill_from_body(op, frame, cells, np.ones(cells.shape, bool))


@SEMANTICS.of(tensor.Pad)
def _pad(op: tensor.Pad, frame: Frame) -> Results:
    source, low, high = frame.cells(op.source), frame.indices(op.low), frame.indices(op.high)
    if min((*low, *high), default=0) < 0:
        raise Trap(FaultKind.UNDEFINED, f"the padding of {list(low)} and {list(high)} is negative")
    shape = [sum(parts) for parts in zip(low, source.shape, high, strict=True)]
    cells, is_padding = frame.filled(op.result.type, 0, shape).copy(), np.ones(shape, bool)
    inside = tuple(slice(at, at + size) for at, size in zip(low, source.shape, strict=True))
    cells[inside], is_padding[inside] = source, False
    return _fill_from_body(op, frame, cells, is_padding)


@SEMANTICS.of(tensor.Extract)
def _extract(op: tensor.Extract, frame: Frame) -> Results:
    return access.load(frame, frame.cells(op.tensor), frame.indices(op.indices))


@SEMANTICS.of(tensor.Insert)
def _insert(op: tensor.Insert, frame: Frame) -> Results:
    cells = frame.cells(op.dest).copy()
    access.store(frame, cells, frame.indices(op.indices), frame[op.scalar])
    return cells


@SEMANTICS.of(tensor.Dim)
def _dim(op: tensor.Dim, frame: Frame) -> Results:
    return access.size_along(frame, op.source, op.index)


@SEMANTICS.of(tensor.Rank)
def _rank(op: tensor.Rank, frame: Frame) -> Results:
    return len(frame.shape(op.source))


@SEMANTICS.of(tensor.Cast, tensor.Bitcast)
def _cast(op: tensor.Cast | tensor.Bitcast, frame: Frame) -> Results:
    return frame[op.source]


@SEMANTICS.of(tensor.Reshape)
def _reshape(op: tensor.Reshape, frame: Frame) -> Results:
    return frame.cells(op.source).reshape(requested_shape(frame, op.source, op.shape))


@SEMANTICS.of(tensor.ExpandShape)
def _expand(op: tensor.ExpandShape, frame: Frame) -> Results:
    source, shape = frame.cells(op.source), frame.indices(op.output_shape)
    frame.memory.reserve(shape, number_of(op.result.type))
    access.check_same_shape(source.shape, _collapsed(shape, op), "the source")
    return source.reshape(shape)


@SEMANTICS.of(tensor.CollapseShape)
def _collapse(op: tensor.CollapseShape, frame: Frame) -> Results:
    source = frame.cells(op.source)
    return source.reshape(_collapsed(source.shape, op))


def _collapsed(shape: Shape, op: tensor.ExpandShape | tensor.CollapseShape) -> Shape:
    return tuple(prod(shape[dim] for dim in group) for group in op.reassociation)


@SEMANTICS.of(tensor.ExtractSlice)
def _extract_slice(op: tensor.ExtractSlice, frame: Frame) -> Results:
    source, window = frame.cells(op.source), access.Window.of(op, frame)
    window.check_within(source.shape)
    shape = without_dims(window.sizes, op.dropped_dims)
    if 0 in shape:
        return frame.filled(op.result.type, 0, shape)
    return part_of(source, window.as_key()).reshape(shape)


def insert_slice(op: tensor.InsertSlice | tensor.ParallelInsertSlice, frame: Frame, into: Cells) -> access.Window:
    source, window = frame.cells(op.source), access.Window.of(op, frame)
    window.check_within(into.shape)
    access.check_same_shape(source.shape, without_dims(window.sizes, op.dropped_dims), "the source")
    if source.size:
        into[window.as_key()] = source.reshape(window.sizes)
    return window


@SEMANTICS.of(tensor.InsertSlice)
def _insert_slice(op: tensor.InsertSlice, frame: Frame) -> Results:
    cells = frame.cells(op.dest).copy()
    insert_slice(op, frame, cells)
    return cells


@SEMANTICS.of(tensor.Concat)
def _concat(op: tensor.Concat, frame: Frame) -> Results:
    parts = [frame.cells(part) for part in op.inputs]
    across = without_dims(parts[0].shape, [op.dim])
    for part in parts:
        access.check_same_shape(without_dims(part.shape, [op.dim]), across, "the cross-section of an input")
    frame.memory.reserve([sum(part.size for part in parts)], number_of(op.result.type))
    return np.concatenate(parts, axis=op.dim)


def _coordinates(frame: Frame, indices: Value, dims: Shape, shape: Shape) -> tuple[list[Array], Shape]:
    """The elements of a tensor that a gather or a scatter visits, and the shape that they make."""
    table = as_signed(frame.proper(indices, "an index or a size"), number_of(indices.type).width).astype(np.int64)
    slab = tuple(1 if dim in dims else size for dim, size in enumerate(shape))
    grid = list(np.indices(slab, sparse=True))
    for column, dim in enumerate(dims):
        grid[dim] = table[..., column].reshape(table.shape[:-1] + (1,) * len(shape))
    return grid, table.shape[:-1] + slab


@SEMANTICS.of(tensor.Gather)
def _gather(op: tensor.Gather, frame: Frame) -> Results:
    grid, shape = _coordinates(frame, op.indices, tuple(op.gather_dims), frame.shape(op.source))
    frame.memory.reserve(shape, number_of(op.result.type))
    if op.result.type_as(TensorType).rank < len(shape):
        shape = without_dims(shape, [len(shape) - len(grid) + dim for dim in op.gather_dims])
    return access.gather(frame, op.source, grid).reshape(shape)


@SEMANTICS.of(tensor.Scatter)
def _scatter(op: tensor.Scatter, frame: Frame) -> Results:
    grid, shape = _coordinates(frame, op.indices, tuple(op.scatter_dims), frame.shape(op.dest))
    source = frame.cells(op.source)
    access.check_same_shape((source.size,), (prod(shape),), "the number of elements in the source")
    return access.scatter(frame, op.dest, grid, source.reshape(shape))
