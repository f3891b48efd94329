"""Running the llvm ops that payloads mix with other dialects: those on numbers and vectors, and none on pointers.

Most have an evaluator. Here are the rest.
"""

from __future__ import annotations

import numpy as np

from payload_ir.dialects import llvm
from payload_ir.dialects.llvm import intr
from payload_ir.execution.machine.cells import VSCALE, make_cells, number_of, shape_of_type, wrapped
from payload_ir.execution.machine.constants import array_constant
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap
from payload_ir.execution.machine.kernels import Lanes, choose, combiner_op
from payload_ir.ir.graph import Operation

_KINDS: dict[type[Operation], str] = {
    intr.ReduceAdd: "add", intr.ReduceMul: "mul", intr.ReduceFAdd: "add", intr.ReduceFMul: "mul",
    intr.ReduceAnd: "and", intr.ReduceOr: "or", intr.ReduceXOr: "xor",
    intr.ReduceSMax: "maxsi", intr.ReduceSMin: "minsi", intr.ReduceUMax: "maxui", intr.ReduceUMin: "minui",
    intr.ReduceFMax: "maxnumf", intr.ReduceFMin: "minnumf",
    intr.ReduceFMaximum: "maximumf", intr.ReduceFMinimum: "minimumf",
}  # fmt: skip


@SEMANTICS.of(llvm.Constant)
def _constant(op: llvm.Constant, frame: Frame) -> Results:
    type = op.result.type
    frame.memory.reserve(shape_of_type(type), number_of(type))
    return array_constant(op.value).reshape(shape_of_type(type))


@SEMANTICS.of(llvm.Zero, llvm.Undef, llvm.Poison)
def _special(op: llvm.Special, frame: Frame) -> Results:
    machine, scalar = frame.machine, 0
    if not isinstance(op, llvm.Zero):
        scalar = -(
            machine.uninitialized() if isinstance(op, llvm.Undef) else machine.poison("it is poison by definition")
        )
    return frame.filled(op.result.type, scalar, shape_of_type(op.result.type))


@SEMANTICS.of(llvm.Select)
def _select(op: llvm.Select, frame: Frame) -> Results:
    return choose(*(Lanes.of(frame.cells(operand)) for operand in op.operands)).as_cells(op.result.type)


@SEMANTICS.of(*_KINDS)
def _reduction(op: intr.Reduction | intr.OrderedReduction, frame: Frame) -> Results:
    number = number_of(op.result.type)
    terms = np.concatenate([frame.cells(operand).ravel() for operand in op.operands])
    kernel = frame.machine.known_kernel(combiner_op(_KINDS[type(op)], number))
    return kernel.fold(Lanes.of(terms[0, ...]), Lanes.of(terms[1:])).as_cells(number)


@SEMANTICS.of(intr.VScale)
def _vscale(op: intr.VScale, frame: Frame) -> Results:
    return VSCALE


@SEMANTICS.of(intr.StepVector)
def _step_vector(op: intr.StepVector, frame: Frame) -> Results:
    type = op.result.type
    return make_cells(type, wrapped(np.arange(*shape_of_type(type)), number_of(type)))


@SEMANTICS.of(intr.Assume)
def _assume(op: intr.Assume, frame: Frame) -> None:
    if not frame.bits(op.condition, "an assumption"):
        raise Trap(FaultKind.UNDEFINED, "what is assumed here does not hold")


@SEMANTICS.of(intr.Trap)
def _trap(op: intr.Trap, frame: Frame) -> None:
    raise Trap(FaultKind.ASSERTION, "the run reaches a trap")
