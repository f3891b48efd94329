"""Running calls."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import func
from payload_ir.execution.machine.core import SEMANTICS, Datum, Frame, Machine, Results
from payload_ir.execution.machine.faults import BoundReached
from payload_ir.execution.semantics.runtime import call_runtime
from payload_ir.ir.graph import Operation, Value

_MAX_CALL_DEPTH = 1000


def invoke(machine: Machine, function: func.Func, arguments: Sequence[Datum]) -> tuple[list[Datum], Operation]:
    """Gives the results, and the op that returned them."""
    if machine.call_depth == _MAX_CALL_DEPTH:
        raise BoundReached(f"calls nest more than {_MAX_CALL_DEPTH:,} deep")
    frame, caller, height = Frame(machine), machine.function, machine.memory.stack_height
    machine.function = function
    machine.call_depth += 1
    results = frame.run(function.body, arguments)
    machine.call_depth -= 1
    machine.function = caller
    machine.memory.unwind(height, frame.end)
    for buffer in filter(None, map(machine.buffer_behind, results)):
        if buffer.allocation.holder is function:
            buffer.allocation.holder = caller
    return results, frame.end


def _call(callee: Datum | None, arguments: Sequence[Value], frame: Frame) -> Results:
    assert isinstance(callee, func.Func)
    if callee.body.blocks:
        return invoke(frame.machine, callee, frame.all(arguments))[0]
    return call_runtime(callee, arguments, frame)


@SEMANTICS.of(func.Call)
def _direct(op: func.Call, frame: Frame) -> Results:
    return _call(frame.machine.resolve(op, op.callee), op.operands, frame)


@SEMANTICS.of(func.CallIndirect)
def _indirect(op: func.CallIndirect, frame: Frame) -> Results:
    return _call(frame[op.callee], op.arguments, frame)


@SEMANTICS.of(func.Constant)
def _reference(op: func.Constant, frame: Frame) -> Results:
    return frame.machine.resolve(op, op.value)
