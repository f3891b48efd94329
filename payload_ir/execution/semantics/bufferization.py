"""Running the bufferization dialect. A tensor is a value, so each passage between it and a buffer is a copy."""

from __future__ import annotations

from payload_ir.dialects import bufferization
from payload_ir.execution.machine.access import check_same_shape
from payload_ir.execution.machine.buffers import Buffer, Storage
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.ir.types import TensorType
from payload_ir.schema.mixed import merge_mixed


@SEMANTICS.of(bufferization.AllocTensor)
def _alloc_tensor(op: bufferization.AllocTensor, frame: Frame) -> Results:
    if op.copy is not None:
        return frame.cells(op.copy).view()
    type = op.result.type_as(TensorType)
    return frame.filled(type, -frame.machine.uninitialized(), frame.indices(merge_mixed(type.shape, op.dynamic_sizes)))


@SEMANTICS.of(bufferization.DeallocTensor)
def _dealloc_tensor(op: bufferization.DeallocTensor, frame: Frame) -> None:
    return None


@SEMANTICS.of(bufferization.Clone)
def _clone(op: bufferization.Clone, frame: Frame) -> Results:
    source = frame.buffer(op.input)
    copy = frame.machine.allocate(Storage.HEAP, op.output.type, source.shape)
    frame.memory.copy(source, copy)
    return copy


@SEMANTICS.of(bufferization.MaterializeInDestination)
def _materialize(op: bufferization.MaterializeInDestination, frame: Frame) -> Results:
    source, target = frame.cells(op.source), frame[op.dest]
    check_same_shape(source.shape, frame.shape(op.dest), "the source")
    if not isinstance(target, Buffer):
        return source
    frame.memory.write(target, source)
    frame.memory.count_copy(target)
    return None


@SEMANTICS.of(bufferization.ToTensor)
def _to_tensor(op: bufferization.ToTensor, frame: Frame) -> Results:
    cells = frame.contents(op.buffer)
    frame.machine.remember_snapshot(cells, frame.buffer(op.buffer))
    return cells


@SEMANTICS.of(bufferization.ToBuffer)
def _to_buffer(op: bufferization.ToBuffer, frame: Frame) -> Results:
    cells = frame.cells(op.tensor)
    buffer = frame.machine.allocate(Storage.TENSOR, op.buffer.type, cells.shape)
    frame.memory.write(buffer, cells)
    buffer.allocation.is_constant = op.read_only
    return buffer


@SEMANTICS.of(bufferization.Dealloc)
def _dealloc(op: bufferization.Dealloc, frame: Frame) -> Results:
    owned = dict.fromkeys(
        frame.buffer(buffer).allocation.whole for buffer, condition in op.entries if frame.bits(condition)
    )
    retained = [frame.buffer(buffer).allocation.whole for buffer in op.retained]
    for allocation in owned:
        if allocation not in retained:
            frame.memory.free(allocation)
    return [int(allocation in owned) for allocation in retained]
