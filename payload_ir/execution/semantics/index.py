"""The constants of the index dialect. Its other ops have evaluators."""

from __future__ import annotations

from payload_ir.dialects import index
from payload_ir.execution.machine.cells import INDEX_MASK
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results


@SEMANTICS.of(index.Constant, index.BoolConstant)
def _constant(op: index.Constant | index.BoolConstant, frame: Frame) -> Results:
    return op.value & INDEX_MASK
