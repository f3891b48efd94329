"""The arith ops that are more than an evaluator."""

from __future__ import annotations

from payload_ir.dialects import arith
from payload_ir.execution.machine.cells import number_of, shape_of_type
from payload_ir.execution.machine.constants import array_constant
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.ir.types import ShapedType


@SEMANTICS.of(arith.Constant)
def _constant(op: arith.Constant, frame: Frame) -> Results:
    frame.memory.reserve(shape_of_type(op.result.type), number_of(op.result.type))
    return array_constant(op.value)


@SEMANTICS.of(arith.Select)
def _select(op: arith.Select, frame: Frame) -> Results:
    if isinstance(op.condition.type, ShapedType):
        return frame.elementwise(op, op.operands)
    if (condition := frame.scalar(op.condition)) < 0 and isinstance(frame[op.true_value], int):
        return condition
    return frame[op.true_value if frame.bits(op.condition, "a choice") else op.false_value]
