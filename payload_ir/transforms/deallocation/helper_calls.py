"""Turns calls of `@dealloc_helper` back into plain comparisons, which `stripping` can follow and take out."""

from __future__ import annotations

from typing import NamedTuple

from payload_ir.dialects import func, memref
from payload_ir.ir.graph import Operation, Value, types_of
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.deallocation.helper_function import HELPER_NAME, HELPER_TYPE
from payload_ir.transforms.deallocation.lowering import compare_entries


class _Array(NamedTuple):
    """An allocation that serves one call alone."""

    length: int
    stored: dict[int, Value]
    """Before the call, by position."""
    loads: dict[memref.Load, int]
    """After the call."""
    ops: list[Operation]
    """All that touch it, users first."""

    @property
    def is_input(self) -> bool:
        return len(self.stored) == self.length and not self.loads

    @property
    def contents(self) -> list[Value]:
        return [self.stored[position] for position in range(self.length)]


def inline_helper_calls(rewriter: Rewriter, function: Operation) -> None:
    for call in function.walk(func.Call):
        if str(call.callee).startswith(HELPER_NAME) and types_of(call.arguments) == HELPER_TYPE.inputs:
            arrays = [array for argument in call.arguments if (array := _array_behind(argument, call))]
            if len(arrays) == len(call.arguments) and not call.results:
                _inline(rewriter, call, arrays)


def _inline(rewriter: Rewriter, call: func.Call, arrays: list[_Array]) -> None:
    addresses, retained, conditions, frees, owned = arrays
    fits = 0 < addresses.length == conditions.length == frees.length and retained.length == owned.length
    if not (fits and addresses.is_input and retained.is_input and conditions.is_input):
        return
    entries = list(zip(addresses.contents, conditions.contents, strict=True))
    decisions: list[Value] = []
    flags = compare_entries(
        rewriter.before(call), entries, retained.contents, lambda address: address, lambda _, d: decisions.append(d)
    )
    for array, values in (frees, decisions), (owned, flags):
        for load, position in array.loads.items():
            rewriter.replace(load, [values[position]])
    rewriter.erase(call)
    for op in (op for array in arrays for op in array.ops if not op.erased):
        rewriter.erase(op)


def _array_behind(argument: Value, call: func.Call) -> _Array | None:
    cast = argument.producer
    if not isinstance(cast, memref.Cast) or not argument.has_one_use:
        return None
    buffer = cast.operands[0]
    allocation = buffer.producer
    if not isinstance(allocation, memref.Alloc | memref.Alloca) or allocation.operands:
        return None
    array = _Array(buffer.type_as(MemRefType).shape[0], {}, {}, [*buffer.users, allocation])
    for op in buffer.users:
        if op is cast or isinstance(op, memref.Dealloc):
            continue
        position = constant_int(op.indices[0]) if isinstance(op, memref.Load | memref.Store) else None
        peer = call.block.ancestor_of(op) if call.block else None
        if position is None or not 0 <= position < array.length or peer is None:
            return None
        if isinstance(op, memref.Load) and call.is_before(peer):
            array.loads[op] = position
        elif isinstance(op, memref.Store) and op is peer and op.is_before(call) and position not in array.stored:
            array.stored[position] = op.value
        else:
            return None
    return array
