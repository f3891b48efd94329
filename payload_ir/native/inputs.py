"""Arguments for compiled code, where the user has given none, or none in the form that a kernel takes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from payload_ir.dialects import func
from payload_ir.execution.equivalence.inputs import InputGenerator
from payload_ir.execution.equivalence.settings import Function
from payload_ir.execution.machine.cells import Array, CellType, decode, number_of
from payload_ir.execution.machine.faults import ExecutionError
from payload_ir.execution.machine.limits import Limits
from payload_ir.execution.machine.running import cells_for, run_function
from payload_ir.ir.data_layout import buffer_bytes
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, MemRefType, ShapedType, StridedLayout, VectorType, element_type
from payload_ir.native.calling.descriptors import Descriptor, aligned_bytes, element_of

_TRIAL_STEPS = 20_000
_ALIGNMENT = 4096


def generate_inputs(function: Function, seed: int = 0, max_memory: int = Limits.memory) -> list[Array]:
    """Those that `--run` would take: the first on which the reference machine, in a short trial, finds no fault."""
    if not function.function_type.inputs:
        return []
    if not isinstance(function, func.Func):
        raise ExecutionError("cannot make arguments for a function that is already lowered", function.location).advise(
            "give them with --inputs"
        )
    first = None
    for inputs in InputGenerator(function, seed, max_memory).candidates(0):
        try:
            if run_function(function, inputs.arrays, Limits(_TRIAL_STEPS, max_memory)).finished:
                return inputs.arrays
        except ExecutionError:
            return inputs.arrays
        first = first or inputs
    assert first is not None
    return first.arrays


def arguments_for(function: Function, values: Sequence[Array], original: Function | None = None) -> list[Any]:
    """Aligned copies in the dtypes and layouts of the parameters. Numbers are converted as the machine does it.

    Where the function is already lowered, only the `original` tells those.
    """
    if original and not isinstance(function, func.Func):
        function = original
    parameters = function.body.entry.arguments
    if not isinstance(function, func.Func) or len(values) != len(parameters):
        return [value.copy() for value in values]
    arguments = []
    for value, parameter in zip(values, parameters, strict=True):
        if isinstance(element_type(parameter.type), CellType | VectorType):
            value = decode(cells_for(value, parameter)["bits"].copy(), number_of(parameter.type))
        arguments.append(_laid_out(value, parameter.type))
    return arguments


def _laid_out(values: Array, type: Type) -> Array:
    if not isinstance(type, ShapedType) or isinstance(type, VectorType) or not (element := element_of(type.element)):
        return values
    sizes = values.shape[: values.ndim - len(element.lanes)]
    stated = type.strided if isinstance(type, MemRefType) and type.layout else None
    layout = StridedLayout.row_major(sizes) if stated is None else _completed(stated, sizes)
    room = aligned_bytes(buffer_bytes(MemRefType(sizes, type.element, layout)) or 0, _ALIGNMENT)
    array = Descriptor(0, room.ctypes.data, layout.offset, sizes, layout.strides).view(type.element, room)
    array[...] = values
    return array


def _completed(layout: StridedLayout, sizes: Sequence[int]) -> StridedLayout:
    """Each dynamic stride steps over all that the static and the later ones reach."""
    strides = [0 if stride == DYNAMIC else abs(stride) for stride in layout.strides]
    for at in reversed(range(len(sizes))):
        if layout.strides[at] == DYNAMIC:
            strides[at] = 1 + sum(max(size - 1, 0) * stride for size, stride in zip(sizes, strides, strict=True))
    return StridedLayout(tuple(strides), max(layout.offset, 0))


def restore(arguments: Sequence[Any], pristine: Sequence[Any]) -> None:
    """Undoes what a call has written."""
    for argument, values in zip(arguments, pristine, strict=True):
        np.copyto(argument, values)
