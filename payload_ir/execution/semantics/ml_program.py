"""Running ml_program's globals. Each is a buffer, as it is once it has been bufferized."""

from __future__ import annotations

from payload_ir.analysis.evaluation.table import scalar_bits
from payload_ir.dialects import ml_program
from payload_ir.execution.machine.buffers import Buffer, Storage
from payload_ir.execution.machine.cells import number_of, splat
from payload_ir.execution.machine.constants import array_constant
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import Unsupported
from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.types import MemRefType, ShapedType, TensorType


def _storage(op: ml_program.Access, frame: Frame) -> Buffer:
    machine = frame.machine
    definition = op.global_in(machine.symbols)
    if definition not in machine.globals:
        type, value = definition.type, definition.value
        if isinstance(type, ShapedType) and not (isinstance(type, TensorType) and type.is_static):
            raise Unsupported(f"the machine has no globals of type '{type}'")
        if value is not None and not (isinstance(value, TypedAttr) and value.type is type):
            raise Unsupported(f"the file does not give {op.symbol} a value of its type")
        shape = type.shape if isinstance(type, TensorType) else ()
        machine.op = definition
        buffer = machine.allocate(Storage.GLOBAL, MemRefType(shape, number_of(type)), shape)
        if value is not None:
            bits = scalar_bits(value)
            frame.memory.write(buffer, array_constant(value) if bits is None else splat(type, bits))
        buffer.allocation.is_constant = not definition.is_mutable
        machine.globals[definition], machine.op = buffer, op
    return machine.globals[definition]


@SEMANTICS.of(ml_program.Load)
def _load(op: ml_program.Load, frame: Frame) -> Results:
    return frame.memory.read(_storage(op, frame))


@SEMANTICS.of(ml_program.GlobalStore)
def _store(op: ml_program.GlobalStore, frame: Frame) -> None:
    frame.memory.write(_storage(op, frame), frame.cells(op.value))
