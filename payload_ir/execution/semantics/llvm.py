"""Running the llvm ops that payloads mix with other dialects: those on numbers and vectors, and calls of the runtime.

Most have an evaluator. Here are the rest.
"""

from __future__ import annotations

import numpy as np

from payload_ir.dialects import llvm
from payload_ir.dialects.llvm import intr, vp
from payload_ir.execution.machine.cells import VSCALE, Array, Cells, make_cells, number_of, shape_of_type, wrapped
from payload_ir.execution.machine.constants import array_constant
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
from payload_ir.execution.machine.kernels import Lanes, choose, combiner_op, scalar_op
from payload_ir.execution.machine.pointers import Text
from payload_ir.execution.semantics.runtime import call_runtime
from payload_ir.ir.attributes import StringAttr
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import element_type, i8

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


@SEMANTICS.of(intr.StackSave)
def _save_stack(op: intr.StackSave, frame: Frame) -> Results:
    return frame.memory.stack_height


@SEMANTICS.of(intr.StackRestore)
def _restore_stack(op: intr.StackRestore, frame: Frame) -> None:
    if not isinstance(op.address.producer, intr.StackSave) or not isinstance(height := frame[op.address], int):
        raise Unsupported("the machine restores the stack only to the direct result of an 'llvm.intr.stacksave'")
    frame.memory.unwind(height, op)


def _within_length(op: vp.Lanewise | vp.Reduction | vp.Choice, frame: Frame) -> Array:
    (lanes,), length = shape_of_type(op.mask.type), frame.bits(op.length, "a vector length")
    if length > lanes:
        raise Trap(FaultKind.UNDEFINED, f"the vector length {length} is more than the {lanes} lanes")
    return np.arange(lanes) < length


def _active(op: vp.Lanewise | vp.Reduction, frame: Frame) -> Array:
    return np.where(_within_length(op, frame), frame.proper(op.mask, "a mask").astype(bool), False)


def _left_out(op: vp.Lanewise | vp.Select, frame: Frame) -> Cells:
    type = op.result.type
    return frame.filled(type, -frame.machine.poison("the lane is not active"), shape_of_type(type))


@SEMANTICS.of(vp.Lanewise)
def _predicated(op: vp.Lanewise, frame: Frame) -> Results:
    active, cells = _active(op, frame), _left_out(op, frame).copy()
    plain = scalar_op(op.plain, *(element_type(value.type) for value in (op.result, *op.inputs)))
    computed = frame.machine.compute(plain, *(Lanes.of(frame.cells(value)[active]) for value in op.inputs))
    cells[active] = computed.as_cells(op.result.type)
    return cells


@SEMANTICS.of(vp.Reduction)
def _predicated_reduction(op: vp.Reduction, frame: Frame) -> Results:
    number, terms = number_of(op.result.type), frame.cells(op.vector)[_active(op, frame)]
    kernel = frame.machine.known_kernel(combiner_op(_KINDS[op.plain], number))
    return kernel.fold(Lanes.of(frame.cells(op.start)), Lanes.of(terms)).as_cells(number)


@SEMANTICS.of(vp.Choice)
def _predicated_choice(op: vp.Choice, frame: Frame) -> Results:
    chosen = choose(*(Lanes.of(frame.cells(value)) for value in (op.mask, op.true_value, op.false_value)))
    beyond = _left_out(op, frame) if isinstance(op, vp.Select) else frame.cells(op.false_value)
    return choose(Lanes(_within_length(op, frame)), chosen, Lanes.of(beyond)).as_cells(op.result.type)


@SEMANTICS.of(intr.ActiveLaneMask)
def _active_lane_mask(op: intr.ActiveLaneMask, frame: Frame) -> Results:
    first, end = (frame.bits(bound, "a mask") for bound in op.operands)
    return make_cells(op.result.type, np.arange(*shape_of_type(op.result.type)) < end - first)


@SEMANTICS.of(intr.MatrixTranspose)
def _matrix_transpose(op: intr.MatrixTranspose, frame: Frame) -> Results:
    return frame.cells(op.matrix).reshape(op.columns, op.rows).T.ravel()


@SEMANTICS.of(intr.MatrixMultiply)
def _matrix_multiply(op: intr.MatrixMultiply, frame: Frame) -> Results:
    number, machine = number_of(op.result.type), frame.machine
    lhs = frame.cells(op.lhs).reshape(op.lhs_columns, 1, op.lhs_rows)
    rhs = frame.cells(op.rhs).reshape(op.rhs_columns, op.lhs_columns).T[..., None]
    terms = machine.compute(combiner_op("mul", number), Lanes.of(lhs), Lanes.of(rhs)).as_cells(number)
    total = machine.known_kernel(combiner_op("add", number)).fold(Lanes.of(terms[0]), Lanes.of(terms[1:]))
    return total.as_cells(number).ravel()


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


@SEMANTICS.of(llvm.AddressOf)
def _address(op: llvm.AddressOf, frame: Frame) -> Results:
    target = frame.machine.resolve(op, op.global_name)
    if not isinstance(target, llvm.Global) or not isinstance(target.value, StringAttr):
        raise Unsupported("the machine has addresses only for strings")
    return Text(target.value.value.encode(errors="surrogateescape"))


@SEMANTICS.of(llvm.GetElementPtr)
def _offset(op: llvm.GetElementPtr, frame: Frame) -> Results:
    text, element = frame[op.base], op.element
    strides = [element.length, 1] if isinstance(element, llvm.ArrayType) else [1]
    is_bytes = (element.element if isinstance(element, llvm.ArrayType) else element) is i8
    if not isinstance(text, Text) or not is_bytes or op.result.type is not op.base.type:
        raise Unsupported("the machine has addresses only for strings")
    steps = (frame.index(index) * stride for index, stride in zip(op.indices, strides, strict=False))
    return Text(text.data, text.offset + sum(steps))


@SEMANTICS.of(llvm.Call)
def _call(op: llvm.Call, frame: Frame) -> Results:
    callee = frame.machine.resolve(op, op.callee) if op.callee else None
    if not isinstance(callee, llvm.Func) or not callee.is_declaration:
        raise Unsupported("the machine does not run a function of the llvm dialect")
    return call_runtime(callee, op.arguments, frame)
