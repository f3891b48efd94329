"""Running the llvm ops that payloads mix with other dialects: those on numbers and vectors, and calls of the runtime.

Most have an evaluator. Here are the rest.
"""

from __future__ import annotations

import numpy as np

from payload_ir.dialects import llvm
from payload_ir.dialects.llvm import intr
from payload_ir.execution.machine.cells import VSCALE, make_cells, number_of, shape_of_type, wrapped
from payload_ir.execution.machine.constants import array_constant
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
from payload_ir.execution.machine.kernels import Lanes, choose, combiner_op
from payload_ir.execution.machine.pointers import Text
from payload_ir.execution.semantics.runtime import call_runtime
from payload_ir.ir.attributes import StringAttr
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import i8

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
