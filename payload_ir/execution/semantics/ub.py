"""Running the ub dialect."""

from __future__ import annotations

from payload_ir.dialects import ub
from payload_ir.execution.machine.cells import shape_of_type
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
from payload_ir.ir.types import DYNAMIC, AnyMemRefType, UnrankedTensorType


@SEMANTICS.of(ub.Poison)
def _poison(op: ub.Poison, frame: Frame) -> Results:
    type = op.result.type
    if isinstance(type, AnyMemRefType | UnrankedTensorType) or DYNAMIC in shape_of_type(type):
        raise Unsupported(f"the machine has no poison of type '{type}'")
    return frame.filled(type, -frame.machine.poison("it is poison by definition"), shape_of_type(type))


@SEMANTICS.of(ub.Unreachable)
def _unreachable(op: ub.Unreachable, frame: Frame) -> Results:
    raise Trap(FaultKind.UNDEFINED, "the run reaches code that is marked unreachable")
