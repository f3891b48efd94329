"""Running the cf dialect."""

from __future__ import annotations

from payload_ir.dialects import cf
from payload_ir.execution.machine.cells import number_of
from payload_ir.execution.machine.core import BRANCHES, SEMANTICS, Frame
from payload_ir.execution.machine.faults import FaultKind, Trap


@SEMANTICS.of(cf.Assert)
def _assert(op: cf.Assert, frame: Frame) -> None:
    if not frame.bits(op.condition):
        raise Trap(FaultKind.ASSERTION, op.message)


@BRANCHES.of(cf.Br)
def _branch(op: cf.Br, frame: Frame) -> cf.Jump:
    return cf.Jump(op.target, op.operands)


@BRANCHES.of(cf.CondBr)
def _conditional(op: cf.CondBr, frame: Frame) -> cf.Jump:
    taken = 0 if frame.bits(op.condition) else 1
    return cf.Jump(op.successors[taken], op.passed(taken))


@BRANCHES.of(cf.Switch)
def _switch(op: cf.Switch, frame: Frame) -> cf.Jump:
    flag, modulus = frame.bits(op.flag), 1 << number_of(op.flag.type).width
    return next((jump for case, jump in op.cases if case % modulus == flag), op.default)
