"""Calls, and the printing functions of MLIR's runtime library."""

from __future__ import annotations

import re
from collections.abc import Sequence

from payload_ir.dialects import func
from payload_ir.execution.machine.cells import number_of
from payload_ir.execution.machine.core import SEMANTICS, Datum, Frame, Machine, Results
from payload_ir.execution.machine.faults import BoundReached, Unsupported
from payload_ir.execution.machine.printing import tokens_of
from payload_ir.ir.graph import Operation, Value

_MAX_CALL_DEPTH = 1000
_PUNCTUATION = {"printNewline": "\n", "printComma": ", ", "printOpen": "( ", "printClose": " )"}
_PRINTS_VALUE = re.compile(r"print(Memref)?(B?F\d+|[IU]\d+|Ind)")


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
    machine, name = frame.machine, callee.sym_name
    if name in _PUNCTUATION and not callee.function_type.results:
        machine.output.append(_PUNCTUATION[name])
    elif _PRINTS_VALUE.fullmatch(name) and len(arguments) == 1 and not callee.function_type.results:
        cells = frame.contents(arguments[0])
        machine.spend(cells.size)
        machine.expose(cells, "the output", machine.op.location)
        machine.output += tokens_of(cells, number_of(arguments[0].type), machine.op.location, ("[", "]"))
        machine.output += ["\n"] if "Memref" in name else []
    else:
        raise Unsupported(f"@{name} has no body")
    return None


@SEMANTICS.of(func.Call)
def _direct(op: func.Call, frame: Frame) -> Results:
    return _call(frame.machine.resolve(op, op.callee), op.operands, frame)


@SEMANTICS.of(func.CallIndirect)
def _indirect(op: func.CallIndirect, frame: Frame) -> Results:
    return _call(frame[op.callee], op.arguments, frame)


@SEMANTICS.of(func.Constant)
def _reference(op: func.Constant, frame: Frame) -> Results:
    return frame.machine.resolve(op, op.value)
