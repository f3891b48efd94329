"""Running an op by its interface alone, in whichever dialect it is. A model of the op's own class comes first."""

from __future__ import annotations

from payload_ir.analysis.evaluation.integers import signed
from payload_ir.execution.machine.buffers import Storage
from payload_ir.execution.machine.cells import number_of
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
from payload_ir.ir.types import MemRefType, ShapedType
from payload_ir.schema import ALLOCATE, Allocation, CountingLoop, SelectLike
from payload_ir.schema.mixed import merge_mixed

BOUND = "a loop bound"


def counting(lower: int, upper: int, step: int) -> range:
    if step <= 0:
        raise Trap(FaultKind.UNDEFINED, f"the loop has a step of {step}")
    return range(lower, upper, step)


@SEMANTICS.of(CountingLoop)
def _loop(op: CountingLoop, frame: Frame) -> Results:
    if not op.bounds:
        raise Unsupported("it states no `bounds`")
    width, body, inits = number_of(op.induction_variable.type).width, op.regions[0], op.init_positions
    mask, carried = (1 << width) - 1, frame.all(op.operands[inits.start : inits.stop])
    bounds = [bound & mask if isinstance(bound, int) else frame.bits(bound, BOUND) for bound in op.bounds[0]]
    for counter in counting(*(bounds if op.is_unsigned else [signed(width, bound) for bound in bounds])):
        carried = frame.run(body, [counter & mask, *carried])
    return carried


@SEMANTICS.of(SelectLike)
def _select(op: SelectLike, frame: Frame) -> Results:
    if isinstance(op.condition.type, ShapedType):
        return frame.elementwise(op, op.operands)
    if (condition := frame.scalar(op.condition)) < 0 and isinstance(frame[op.true_value], int):
        return condition
    return frame[op.true_value if frame.bits(op.condition, "a choice") else op.false_value]


@SEMANTICS.of(Allocation)
def _allocate(op: Allocation, frame: Frame) -> Results:
    type = op.results[0].type
    if not isinstance(type, MemRefType) or len(type.dynamic_dims) != len(op.dynamic_sizes):
        raise Unsupported("its `dynamic_sizes` do not give its shape")
    storage = Storage.HEAP if any(effect.access & ALLOCATE for effect in op.effects() or ()) else Storage.STACK
    return frame.machine.allocate(storage, type, frame.indices(merge_mixed(type.shape, op.dynamic_sizes)))
