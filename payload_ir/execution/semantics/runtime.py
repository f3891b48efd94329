"""The functions that mlir-runner provides to a program that only declares them: its runtime library, and libm."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import numpy as np

from payload_ir.dialects import arith, func, llvm, math
from payload_ir.execution.machine.access import check_same_shape
from payload_ir.execution.machine.buffers import Buffer, check_bounds, row_major
from payload_ir.execution.machine.cells import Array, Cells, decode, number_of, scalar_at
from payload_ir.execution.machine.core import Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
from payload_ir.execution.machine.kernels import scalar_op
from payload_ir.execution.machine.pointers import RandomGenerator, Text
from payload_ir.execution.machine.printing import PUNCTUATION, Printed, Token, memref_data, memref_header
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, IntegerType, RankedType, ShapedType, f32, f64

_Function = Callable[[str, Sequence[Value], Frame], Results]
"""`(name, arguments, frame)`"""

_FUNCTIONS: list[tuple[re.Pattern[str], str, _Function]] = []


def call_runtime(callee: func.Func | llvm.Func, arguments: Sequence[Value], frame: Frame) -> Results:
    name, type = callee.sym_name.removeprefix("_mlir_ciface_"), callee.function_type
    declared = "->".join("".join(map(_letter, types)) for types in (type.inputs, type.results))
    for names, signature, function in _FUNCTIONS:
        if names.fullmatch(name) and declared == signature:
            return function(name, arguments, frame)
    raise Unsupported(f"@{callee.sym_name} has no body, and the runtime has no such function of type {type}")


def _letter(type: Type) -> str:
    if isinstance(type, NumberType):
        return "f" if isinstance(type, FloatType) else "i"
    return "a" if isinstance(type, ShapedType) else "p" if isinstance(type, llvm.PointerType) else "?"


def _provides(names: str, signature: str) -> Callable[[_Function], _Function]:
    """A signature has a letter for each type: `f` a float, `i` an integer, `a` an array and `p` a pointer."""

    def register(function: _Function) -> _Function:
        _FUNCTIONS.append((re.compile(names), signature, function))
        return function

    return register


# Printing


@_provides("|".join(PUNCTUATION), "->")
def _print_punctuation(name: str, arguments: Sequence[Value], frame: Frame) -> None:
    frame.machine.output.append(PUNCTUATION[name])


@_provides("printString", "p->")
@_provides("puts", "p->i")
def _print_string(name: str, arguments: Sequence[Value], frame: Frame) -> Results:
    if not isinstance(text := frame[arguments[0]], Text):
        raise Unsupported("it prints only string constants")
    if (end := text.data.find(0, text.offset)) < 0 or text.offset < 0:
        raise Trap(FaultKind.OUT_OF_BOUNDS, "this reads outside a string constant before it finds a zero byte")
    frame.machine.output.append(text.data[text.offset : end].decode(errors="replace") + "\n" * (name == "puts"))
    return end - text.offset + 1 if name == "puts" else None


@_provides("putchar", "i->i")
def _print_character(name: str, arguments: Sequence[Value], frame: Frame) -> Results:
    code = scalar_at(_shown(arguments[0], frame)) % 256
    frame.machine.output.append(chr(code))
    return code


def _shown(value: Value, frame: Frame) -> Cells:
    cells = frame.contents(value)
    frame.machine.spend(cells.size)
    frame.machine.expose(cells, "the output", frame.machine.op.location)
    return cells


@_provides(r"printB?F\d+", "f->")
@_provides(r"print([IU]\d+|Ind)", "i->")
def _print_number(name: str, arguments: Sequence[Value], frame: Frame) -> None:
    """The function says whether an integer has a sign, whatever its type."""
    number = number_of(arguments[0].type)
    if not isinstance(number, FloatType) and name != "printInd":
        number = IntegerType(number.width, "u") if name.startswith("printU") else IntegerType(number.width)
    frame.machine.output.append(Printed(number, scalar_at(_shown(arguments[0], frame)), frame.machine.op.location))


@_provides(r"printMemref(Shape|\dd)?(B?F\d+|[IUC]\d+|Ind)", "a->")
def _print_memref(name: str, arguments: Sequence[Value], frame: Frame) -> None:
    (value,), output, location = arguments, frame.machine.output, frame.machine.op.location
    output += _header(value, frame)
    if "Shape" not in name:
        output += memref_data(_shown(value, frame), number_of(value.type), location)
    output.append("\n")


def _header(value: Value, frame: Frame) -> list[Token]:
    """A tensor is described as the buffer that it would become."""
    datum, shape = frame[value], frame.shape(value)
    address, offset, strides = 1 << 32, 0, row_major(shape)
    if isinstance(datum, Buffer):
        address, offset, strides = datum.allocation.address, datum.offset, datum.strides
    return memref_header(isinstance(value.type, RankedType), address, offset, shape, strides)


# Time


@_provides("rtclock", "->f")
def _seconds(name: str, arguments: Sequence[Value], frame: Frame) -> Results:
    clock = frame.machine.op.results[0].type_as(FloatType)
    return clock.format.encode(frame.machine.clock())


@_provides("nanoTime", "->i")
def _nanoseconds(name: str, arguments: Sequence[Value], frame: Frame) -> Results:
    return int(frame.machine.clock() * 1e9) % (1 << number_of(frame.machine.op.results[0].type).width)


@_provides("printFlops", "f->")
def _print_flops(name: str, arguments: Sequence[Value], frame: Frame) -> None:
    flops = decode(_shown(arguments[0], frame)["bits"], number_of(arguments[0].type))
    frame.machine.error_output.append(f"{float(flops) / 1e9:f} GFLOPS\n")


# Random numbers


@_provides("rtsrand", "i->p")
def _new_generator(name: str, arguments: Sequence[Value], frame: Frame) -> Results:
    return RandomGenerator(int(_numbers(arguments[0], frame)))


@_provides("rtrand", "pi->i")
def _random(name: str, arguments: Sequence[Value], frame: Frame) -> Results:
    if not isinstance(generator := frame[arguments[0]], RandomGenerator):
        raise Unsupported("its generator does not come from @rtsrand")
    return generator.up_to(int(_numbers(arguments[1], frame)) % (1 << number_of(arguments[1].type).width))


@_provides("rtdrand", "p->")
def _delete_generator(name: str, arguments: Sequence[Value], frame: Frame) -> None:
    """The machine does not count its memory."""


# Buffers

_VERIFIED_WITHIN: dict[Type, float] = {f32: 1e-6, f64: 1e-12}


def _numbers(value: Value, frame: Frame) -> Array:
    cells = frame.contents(value)
    if flaw := int(cells["flaw"].max(initial=0)):
        raise frame.machine.misuse(flaw, "a function of the runtime")
    return decode(cells["bits"], number_of(value.type))


@_provides(r"verifyMemRef(B?F\d+|I\d+|Ind)", "aa->i")
def _verify(name: str, arguments: Sequence[Value], frame: Frame) -> Results:
    actual, expected = (_numbers(value, frame) for value in arguments)
    count = count_differences(actual, expected, number_of(arguments[0].type))
    return count % (1 << number_of(frame.machine.op.results[0].type).width)


def count_differences(actual: Array, expected: Array, number: Type) -> int:
    """-1 stands for different shapes."""
    if actual.shape != expected.shape:
        return -1
    if (tolerance := _VERIFIED_WITHIN.get(number)) is None:
        return int(np.count_nonzero(actual != expected))
    return int(np.count_nonzero(~np.isfinite(expected) | ~(abs(actual - expected) <= tolerance * abs(expected))))


def _buffer(value: Value, frame: Frame) -> Buffer:
    if not isinstance(buffer := frame[value], Buffer):
        raise Unsupported(f"it can't write to a '{value.type}'")
    return buffer


@_provides("memrefCopy", "iaa->")
def _copy(name: str, arguments: Sequence[Value], frame: Frame) -> None:
    cells, target = frame.contents(arguments[1]), _buffer(arguments[2], frame)
    check_same_shape(frame.shape(arguments[1]), target.shape, "the source")
    frame.memory.write(target, cells)
    frame.memory.count_copy(target)


@_provides("stdSort(I64|F32|F64)", "ia->")
def _sort(name: str, arguments: Sequence[Value], frame: Frame) -> None:
    count, buffer = frame.index(arguments[0]), _buffer(arguments[1], frame)
    if len(buffer.shape) != 1:
        raise Unsupported("it sorts only buffers of rank 1")
    check_bounds([count], (buffer.shape[0] + 1,))
    sorted_part = buffer.view(buffer.offset, [count], buffer.strides)
    cells = frame.memory.read(sorted_part)
    frame.memory.write(sorted_part, cells[np.argsort(decode(cells["bits"], number_of(buffer.element)))])


# libm, where the name of each function for doubles has an `f` added for floats

_LIBM: dict[str, type[Operation]] = {name: kind for kind, name in math.IN_LIBM.items()} | {"fmod": arith.RemF}
_BINARY, _TERNARY = {"pow", "atan2", "fmod", "copysign"}, {"fma"}


@_provides(f"({'|'.join(_LIBM.keys() - _BINARY - _TERNARY)})f?", "f->f")
@_provides(f"({'|'.join(_BINARY)})f?", "ff->f")
@_provides(f"({'|'.join(_TERNARY)})f?", "fff->f")
def _libm(name: str, arguments: Sequence[Value], frame: Frame) -> Results:
    type = frame.machine.op.results[0].type
    if any(argument.type is not type for argument in arguments):
        raise Unsupported(f"@{name} takes and gives floats of one type")
    op = scalar_op(_LIBM.get(name) or _LIBM[name[:-1]], type, *[type] * len(arguments))
    return frame.machine.known_kernel(op).on_scalars(*map(frame.scalar, arguments))[0]
