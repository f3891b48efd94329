"""The arith ops that are more than an evaluator."""

from __future__ import annotations

from payload_ir.dialects import arith
from payload_ir.execution.machine.cells import number_of, shape_of_type
from payload_ir.execution.machine.constants import array_constant
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results


@SEMANTICS.of(arith.Constant)
def _constant(op: arith.Constant, frame: Frame) -> Results:
    frame.memory.reserve(shape_of_type(op.result.type), number_of(op.result.type))
    return array_constant(op.value)
