"""The signature of a function that comes in the llvm dialect, where a memref has become pointers and numbers.

The arrays of a call tell which parameters belong together, and the function's accesses tell the dtypes. Nothing tells
the shapes, which so go unchecked.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from payload_ir.dialects import llvm
from payload_ir.execution.machine.faults import ExecutionError
from payload_ir.ir.data_layout import descriptor_words
from payload_ir.ir.floats import FLOAT_FORMATS
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    DYNAMIC,
    AnyMemRefType,
    ComplexType,
    FloatType,
    IntegerType,
    MemRefType,
    UnrankedMemRefType,
    VectorType,
    f32,
    f64,
    i8,
    i64,
)
from payload_ir.native.calling.descriptors import WORD, Element, element_of
from payload_ir.native.calling.formats import ArgumentError, BufferFormat, BufferUse, Format, value_format
from payload_ir.native.calling.pointers import UNRANKED, PointerFlow, as_complex, descriptor_rank, is_tuple
from payload_ir.native.calling.signatures import Parameter, Signature, result_format, returned_nodes, unsupported

_NUMBERS: tuple[Type, ...] = (
    *map(IntegerType, (1, 8, 16, 32, 64)),
    *map(FloatType, FLOAT_FORMATS),
    *map(ComplexType, (f32, f64)),
)


class _Array(NamedTuple):
    dtype: np.dtype[Any]
    rank: int


class _Group(NamedTuple):
    """The parameters that one argument fills."""

    type: Type
    start: int
    length: int


class _BarePointer(BufferFormat):
    def __init__(self, type: AnyMemRefType, element: Element, use: BufferUse) -> None:
        super().__init__(type, element, use)
        self.size = WORD

    def pack(self, value: Any, held: list[Any]) -> bytes:
        return super().pack(value, held)[WORD : 2 * WORD]


class LoweredSignatures:
    def __init__(self, function: llvm.Func, flow: PointerFlow) -> None:
        self._function, self._flow, self._parameters = function, flow, function.body.entry.arguments
        self._known: dict[tuple[_Array | None, ...], Signature] = {}

    def __call__(self, arguments: Sequence[Any]) -> Signature:
        key = tuple(_Array(each.dtype, each.ndim) if isinstance(each, np.ndarray) else None for each in arguments)
        if key not in self._known:
            self._known[key] = self._signature(key)
        return self._known[key]

    def _signature(self, arguments: Sequence[_Array | None]) -> Signature:
        function = self._function
        groups = self._groups(arguments, bare=False)
        if groups is None and (groups := self._groups(arguments, bare=True)) is None:
            given = ", ".join(f"an array of rank {each.rank}" if each else "a number" for each in arguments)
            message = f"the arguments ({given}) do not fill the parameters of @{function.sym_name}"
            raise ArgumentError(message, function.location).advise(
                "an array of rank r fills two pointers and 1 + 2r integers, or one bare pointer"
            )
        parameters = [self._parameter(position, group) for position, group in enumerate(groups)]
        returned = function.function_type.results
        several = any(map(is_tuple, returned))
        types = returned[0].members if several and isinstance(returned[0], llvm.StructType) else returned
        results = [
            result_format(function, at, self._result_type(at, type, several, groups), False, self._flow, several)
            for at, type in enumerate(types)
        ]
        return Signature(function.sym_name, function.location, parameters, results)

    def _groups(self, arguments: Sequence[_Array | None], bare: bool) -> list[_Group] | None:
        groups, start = [], 0
        for argument in arguments:
            if (group := self._group(argument, start, bare)) is None:
                return None
            groups.append(group)
            start += group.length
        return groups if start == len(self._parameters) else None

    def _group(self, argument: _Array | None, start: int, bare: bool) -> _Group | None:
        types = self._function.function_type.inputs[start:]
        is_unranked = types[:2] == UNRANKED.members and argument is not None and not bare
        if not types or not (is_unranked or isinstance(types[0], llvm.PointerType)):
            return _Group(_raised(types[0]), start, 1) if types else None
        if argument is None:
            return None
        element = self._element(argument.dtype, start + (not bare and len(types) > 1))
        if is_unranked:
            return _Group(UnrankedMemRefType(element), start, 2)
        rank = max(argument.rank - (element.rank if isinstance(element, VectorType) else 0), 0)
        type, count = MemRefType((DYNAMIC,) * rank, element), 1 if bare else descriptor_words(rank)
        return _Group(type, start, count) if bare or types[1:count] == (types[0], *[i64] * (count - 2)) else None

    def _element(self, dtype: np.dtype[Any], position: int) -> Type:
        """The element type that fits the dtype, or else the likeliest one, which the error will name."""
        candidates = self._flow.elements((self._parameters[position], None)) or _NUMBERS
        signed = np.dtype(f"i{dtype.itemsize}") if dtype.kind == "u" else dtype
        return next((each for each in candidates if (held := element_of(each)) and held.dtype == signed), candidates[0])

    def _parameter(self, position: int, group: _Group) -> Parameter:
        parts = self._parameters[group.start : group.start + group.length]
        format: Format | None
        if isinstance(group.type, AnyMemRefType):
            use = BufferUse(is_written=any(map(self._flow.may_write, parts[:2])))
            format = (_BarePointer if group.length == 1 else BufferFormat).of(group.type, use)
        else:
            format = value_format(group.type)
        if format is None:
            raise unsupported(f"argument #{position}", group.type, parts[0].location)
        return Parameter(group.type, format, parts[0].location)

    def _result_type(self, position: int, type: Type, is_one_of_several: bool, groups: Sequence[_Group]) -> Type:
        rank = descriptor_rank(type)
        if rank is None and type is not UNRANKED:
            return _raised(type)
        nodes = returned_nodes(self._function, position if is_one_of_several else None)
        relatives = {source for node in nodes for source, _ in self._flow.relatives(node)}
        elements = {element for node in nodes for element in self._flow.elements(node)}
        elements |= {
            group.type.element
            for group in groups
            if isinstance(group.type, AnyMemRefType)
            and not relatives.isdisjoint(self._parameters[group.start : group.start + group.length])
        }
        if len(elements := elements - {i8} or elements) != 1:  # bytes may be viewed as anything
            raise ExecutionError(f"cannot tell the element type of result #{position}", self._function.location).advise(
                "compile the module as it was before its memrefs were lowered"
            )
        (element,) = elements
        return UnrankedMemRefType(element) if rank is None else MemRefType((DYNAMIC,) * rank, element)


def _raised(type: Type) -> Type:
    """An array of vectors is a vector of a higher rank, and a pair of floats a complex number."""
    if isinstance(type, llvm.ArrayType) and isinstance(row := _raised(type.element), VectorType):
        return VectorType((type.length, *row.shape), row.element)
    return as_complex(type) or type
