"""Running the builtin dialect."""

from __future__ import annotations

from payload_ir.dialects import builtin, memref
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import Unsupported
from payload_ir.execution.semantics.memref import as_declared
from payload_ir.ir.graph import types_of


@SEMANTICS.of(builtin.UnrealizedConversionCast)
def _cast(op: builtin.UnrealizedConversionCast, frame: Frame) -> Results:
    if len(op.inputs) == len(op.outputs) == 1 and memref.Cast.is_legal(op.inputs[0].type, op.outputs[0].type):
        return as_declared(frame.buffer(op.inputs[0]), op.outputs[0])
    if types_of(op.inputs) != types_of(op.outputs):
        raise Unsupported("a cast between different types has no meaning of its own")
    return frame.all(op.inputs)
