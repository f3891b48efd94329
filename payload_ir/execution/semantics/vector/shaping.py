"""Vector ops that only move lanes, and printing."""

from __future__ import annotations

import numpy as np

from payload_ir.dialects import vector
from payload_ir.execution.machine.buffers import check_bounds
from payload_ir.execution.machine.cells import (
    VSCALE,
    cells_of_scalars,
    make_cells,
    number_of,
    part_of,
    regroup_bits,
    shape_of_type,
)
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.printing import tokens_of
from payload_ir.ir.types import Shape, VectorType

_PUNCTUATION = {"no_punctuation": "", "newline": "\n", "comma": ", ", "open": "( ", "close": " )"}


@SEMANTICS.of(vector.Broadcast)
def _broadcast(op: vector.Broadcast, frame: Frame) -> Results:
    frame.memory.reserve(shape_of_type(op.type), number_of(op.type))
    return np.broadcast_to(frame.cells(op.source), shape_of_type(op.type))


@SEMANTICS.of(vector.ShapeCast)
def _shape_cast(op: vector.ShapeCast, frame: Frame) -> Results:
    return frame.cells(op.source).reshape(shape_of_type(op.type))


@SEMANTICS.of(vector.BitCast)
def _bit_cast(op: vector.BitCast, frame: Frame) -> Results:
    cells = regroup_bits(np.atleast_1d(frame.cells(op.source)), number_of(op.source.type), number_of(op.type))
    return cells.reshape(shape_of_type(op.type))


@SEMANTICS.of(vector.Transpose)
def _transpose(op: vector.Transpose, frame: Frame) -> Results:
    return frame.cells(op.source).transpose(op.permutation)


@SEMANTICS.of(vector.Shuffle)
def _shuffle(op: vector.Shuffle, frame: Frame) -> Results:
    first, second = np.atleast_1d(frame.cells(op.first), frame.cells(op.second))
    poison = frame.filled(op.result.type, -frame.machine.poison("the mask picks no lane"), (1, *first.shape[1:]))
    return np.concatenate([first, second, poison])[list(op.mask)]


@SEMANTICS.of(vector.Interleave)
def _interleave(op: vector.Interleave, frame: Frame) -> Results:
    return np.stack([frame.cells(op.lhs), frame.cells(op.rhs)], axis=-1).reshape(shape_of_type(op.result.type))


@SEMANTICS.of(vector.Deinterleave)
def _deinterleave(op: vector.Deinterleave, frame: Frame) -> Results:
    cells = frame.cells(op.source)
    return [cells[..., 0::2], cells[..., 1::2]]


@SEMANTICS.of(vector.ToElements)
def _to_elements(op: vector.ToElements, frame: Frame) -> Results:
    return list(frame.cells(op.source).reshape(-1, 1))


@SEMANTICS.of(vector.FromElements)
def _from_elements(op: vector.FromElements, frame: Frame) -> Results:
    type = op.result.type
    return cells_of_scalars(type, [frame.scalar(element) for element in op.elements]).reshape(shape_of_type(type))


@SEMANTICS.of(vector.Step)
def _step(op: vector.Step, frame: Frame) -> Results:
    shape = shape_of_type(op.result.type)
    frame.memory.reserve(shape, number_of(op.result.type))
    return make_cells(op.result.type, np.arange(shape[0]))


@SEMANTICS.of(vector.VScale)
def _vscale(op: vector.VScale, frame: Frame) -> Results:
    return VSCALE


def _poison_unless_inside(position: Shape, shape: Shape, op: vector.Extract | vector.Insert, frame: Frame) -> Results:
    if all(0 <= at < size for at, size in zip(position, shape, strict=False)):
        return None
    flaw = frame.machine.poison(f"the position {list(position)} is outside the vector")
    return frame.filled(op.result.type, -flaw, shape_of_type(op.result.type))


@SEMANTICS.of(vector.Extract)
def _extract(op: vector.Extract, frame: Frame) -> Results:
    cells, position = frame.cells(op.source), frame.indices(op.position)
    if (poison := _poison_unless_inside(position, cells.shape, op, frame)) is not None:
        return poison
    return part_of(cells, position).reshape(shape_of_type(op.result.type))


@SEMANTICS.of(vector.Insert)
def _insert(op: vector.Insert, frame: Frame) -> Results:
    cells, position = frame.cells(op.dest).copy(), frame.indices(op.position)
    if (poison := _poison_unless_inside(position, cells.shape, op, frame)) is not None:
        return poison
    cells[position] = frame.cells(op.value)
    return cells


@SEMANTICS.of(vector.ExtractStridedSlice)
def _extract_slice(op: vector.ExtractStridedSlice, frame: Frame) -> Results:
    pairs = zip(op.offsets, shape_of_type(op.result.type), strict=False)
    return part_of(frame.cells(op.source), [slice(at, at + size) for at, size in pairs])


@SEMANTICS.of(vector.InsertStridedSlice)
def _insert_slice(op: vector.InsertStridedSlice, frame: Frame) -> Results:
    cells, part = frame.cells(op.dest).copy(), frame.cells(op.value)
    sizes = (1,) * (cells.ndim - part.ndim) + part.shape
    cells[tuple(slice(at, at + size) for at, size in zip(op.offsets, sizes, strict=True))] = part
    return cells


def _span(position: int, part: VectorType, whole: Shape) -> slice:
    start = position * (VSCALE if part.scalable[0] else 1)
    stop = start + shape_of_type(part)[0]
    check_bounds([stop - 1], whole)
    return slice(start, stop)


@SEMANTICS.of(vector.ScalableExtract)
def _scalable_extract(op: vector.ScalableExtract, frame: Frame) -> Results:
    cells = frame.cells(op.source)
    return cells[_span(op.pos, op.result.type_as(VectorType), cells.shape)]


@SEMANTICS.of(vector.ScalableInsert)
def _scalable_insert(op: vector.ScalableInsert, frame: Frame) -> Results:
    cells = frame.cells(op.dest).copy()
    cells[_span(op.pos, op.value.type_as(VectorType), cells.shape)] = frame.cells(op.value)
    return cells


@SEMANTICS.of(vector.Print)
def _print(op: vector.Print, frame: Frame) -> None:
    machine = frame.machine
    if op.text is not None:
        machine.output.append(op.text)
        return
    if op.source is not None:
        cells = frame.cells(op.source)
        machine.spend(cells.size)
        machine.expose(cells, "the output", op.location)
        shown = np.atleast_1d(cells) if isinstance(op.source.type, VectorType) else cells
        machine.output += tokens_of(shown, number_of(op.source.type), op.location, ("( ", " )"))
    machine.output.append(_PUNCTUATION[op.punctuation])
