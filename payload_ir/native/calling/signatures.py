"""What a kernel takes and returns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from payload_ir.dialects import func, linalg, llvm, memref
from payload_ir.execution.machine.faults import ExecutionError
from payload_ir.ir.graph import Value
from payload_ir.ir.location import Location
from payload_ir.ir.terms import Type
from payload_ir.ir.types import AnyMemRefType, AnyTensorType, FunctionType, MemRefType
from payload_ir.native.calling.descriptors import WORD, descriptor_size, element_of
from payload_ir.native.calling.formats import (
    ArgumentError,
    BufferFormat,
    BufferUse,
    Format,
    Misfit,
    ValueFormat,
    value_format,
)
from payload_ir.native.calling.pointers import Node, PointerFlow
from payload_ir.native.calling.results import BufferResult, Returns


class Parameter(NamedTuple):
    type: Type
    format: Format
    location: Location


class Extent(NamedTuple):
    argument: int
    dimension: int


class Signature:
    """Checks and packs the arguments of a call, and unpacks its results. It keeps no IR alive."""

    def __init__(
        self,
        name: str,
        location: Location,
        parameters: Sequence[Parameter],
        results: Sequence[ValueFormat | BufferResult],
        equal_extents: Sequence[tuple[Extent, Extent]] = (),
    ) -> None:
        self._equal_extents = equal_extents
        self._name, self._location, self._parameters, self._results = name, location, parameters, results
        self.results_size = sum(result.size for result in results)
        uses = {at: each.format.use for at, each in enumerate(parameters) if isinstance(each.format, BufferFormat)}
        self._memrefs = [at for at, use in uses.items() if not use.is_tensor]
        self._written = [at for at in self._memrefs if uses[at].is_written]
        self._tensors = [at for at, use in uses.items() if use.is_tensor] if self._written else []
        self._candidates = list(map(self._arguments_like, results))

    def _arguments_like(self, result: ValueFormat | BufferResult) -> list[tuple[int, int]]:
        """The position, and the offset in a frame, of each argument that a result may turn out to be."""
        if not isinstance(result, BufferResult) or result.is_tensor or not isinstance(result.type, MemRefType):
            return []
        offsets = list(accumulate((each.format.size for each in self._parameters), initial=0))
        alike = (at for at in self._memrefs if self._parameters[at].type is result.type)
        return [(at, offsets[at]) for at in alike if self._parameters[at].format.size == result.size]

    def pack(self, arguments: Sequence[Any], held: list[Any]) -> bytes:
        if len(arguments) != len(self._parameters):
            message = f"@{self._name} takes {len(self._parameters)} arguments, but {len(arguments)} were given"
            raise ArgumentError(message, self._location)
        if self._tensors:
            arguments = self._with_tensors_apart(arguments)
        parts = []
        try:
            for parameter, argument in zip(self._parameters, arguments, strict=True):
                parts.append(parameter.format.pack(argument, held))
        except Misfit as given:
            message = f"argument #{len(parts)} of @{self._name} is a '{parameter.type}', but was given {given}"
            raise ArgumentError(message, parameter.location) from None
        for first, second in self._equal_extents:
            self._check_equal(first, second, arguments)
        return b"".join(parts)

    def _check_equal(self, first: Extent, second: Extent, arguments: Sequence[Any]) -> None:
        wanted, given = (np.shape(arguments[argument])[dimension] for argument, dimension in (first, second))
        if given != wanted:
            message = (
                f"argument #{second.argument} of @{self._name} has the size {given} in dimension {second.dimension}, "
                f"but argument #{first.argument} has {wanted} in dimension {first.dimension}"
            )
            raise ArgumentError(message, self._parameters[second.argument].location)

    def _with_tensors_apart(self, arguments: Sequence[Any]) -> list[Any]:
        """A tensor must keep its value while a memref over the same memory is written."""
        apart = list(arguments)
        written = [arguments[at] for at in self._written if isinstance(arguments[at], np.ndarray)]
        for at in self._tensors:
            if isinstance(apart[at], np.ndarray) and any(np.may_share_memory(apart[at], each) for each in written):
                apart[at] = apart[at].copy()
        return apart

    def unpack(
        self, results: bytes, frame: bytes, arguments: Sequence[Any], kernel: object, free: Callable[[int], object]
    ) -> Any:
        """`frame` is what `pack` made of the arguments."""
        returns, values, start = None, [], 0
        for result, candidates in zip(self._results, self._candidates, strict=True):
            data = results[start : (start := start + result.size)]
            for position, offset in candidates:
                if frame.startswith(data, offset):
                    values.append(arguments[position])
                    break
            else:
                if isinstance(result, BufferResult):
                    returns = returns or Returns([arguments[at] for at in self._memrefs], kernel, free, self._location)
                    values.append(returns.array(result, data))
                else:
                    values.append(result.unpack(data))
        return values[0] if len(values) == 1 else tuple(values)


class Interface(NamedTuple):
    """What lowering forgets of a function."""

    name: str
    type: FunctionType
    """As it was written, perhaps on tensors."""
    on_buffers: FunctionType
    uses: Sequence[BufferUse]
    """Their `is_written` is found only after lowering."""
    locations: Sequence[Location]
    equal_extents: Sequence[tuple[Extent, Extent]]

    @classmethod
    def of(cls, original: func.Func, bufferized: func.Func) -> Interface:
        written, arguments = original.function_type, bufferized.body.entry.arguments
        uses = [_use_of(*pair) for pair in zip(arguments, written.inputs, strict=True)]
        locations = [argument.location for argument in original.body.entry.arguments]
        extents = list(dict.fromkeys(_equal_extents(original)))
        return cls(original.sym_name, written, bufferized.function_type, uses, locations, extents)


def _equal_extents(function: func.Func) -> Iterator[tuple[Extent, Extent]]:
    """Dynamic sizes of arguments that one loop of a structured op runs over, whichever path the function takes."""
    entry = function.body.entry
    for op in (op for op in entry.ops if isinstance(op, linalg.Structured) and op.has_dynamic_shape):
        for spanned in map(op.dims_spanned_by, range(op.num_loops)):
            yield from pairwise(Extent(value.position, dim) for value, dim in spanned if value in entry.arguments)


def _use_of(argument: Value, written: Type) -> BufferUse:
    """The alignment and the ranked type that the function assumes of an argument on every path."""
    users = [user for user in argument.users if user.block is argument.block]
    casts = (user.result.type for user in users if isinstance(user, memref.Cast))
    ranked = next((type for type in casts if isinstance(type, MemRefType) and type.strided), None)
    return BufferUse(
        is_tensor=isinstance(written, AnyTensorType),
        alignment=max((user.alignment for user in users if isinstance(user, memref.AssumeAlignment)), default=1),
        cast_to=None if isinstance(argument.type, MemRefType) else ranked,
    )


def signature_of(function: llvm.Func, interface: Interface, flow: PointerFlow | None) -> Signature:
    """`flow` is needed if memrefs were written in the function's type."""
    lowered, parameters = list(function.body.entry.arguments), []
    for at, (type, use) in enumerate(zip(interface.on_buffers.inputs, interface.uses, strict=True)):
        count = descriptor_size(type) // WORD if isinstance(type, AnyMemRefType) else 1
        parts, lowered = lowered[:count], lowered[count:]
        if isinstance(type, AnyMemRefType):
            is_written = flow is not None and not use.is_tensor and flow.may_write(parts[1])
            format: Format | None = BufferFormat.of(type, use._replace(is_written=is_written))
        else:
            format = value_format(type)
        if format is None:
            raise unsupported(f"argument #{at}", interface.type.inputs[at], interface.locations[at])
        parameters.append(Parameter(interface.type.inputs[at], format, interface.locations[at]))
    results = [
        result_format(function, at, type, isinstance(written, AnyTensorType), flow, len(interface.type.results) > 1)
        for at, (type, written) in enumerate(zip(interface.on_buffers.results, interface.type.results, strict=True))
    ]
    return Signature(interface.name, function.location, parameters, results, interface.equal_extents)


def returned_nodes(function: llvm.Func, member: int | None) -> list[Node]:
    return [(op.operands[0], member) for op in function.walk(llvm.Return)]


def result_format(
    function: llvm.Func, position: int, type: Type, is_tensor: bool, flow: PointerFlow | None, is_one_of_several: bool
) -> ValueFormat | BufferResult:
    if isinstance(type, AnyMemRefType) and element_of(type.element):
        nodes = returned_nodes(function, position if is_one_of_several else None)
        return BufferResult(type, is_tensor, flow is None or any(map(flow.may_be_constant, nodes)))
    if (format := value_format(type)) is None:
        raise unsupported(f"result #{position}", type, function.location)
    return format


def unsupported(what: str, type: Type, location: Location) -> ExecutionError:
    return ExecutionError(f"{what} is a '{type}', for which Python and numpy have no values", location)
