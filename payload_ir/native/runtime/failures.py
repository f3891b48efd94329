"""Turns the places where a program would end the process into ones that end only the call."""

from __future__ import annotations

from payload_ir.dialects import llvm
from payload_ir.dialects.builtin import Module
from payload_ir.execution.machine.faults import Fault, FaultKind
from payload_ir.ir.attributes import IntegerAttr, StringAttr
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import i32
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.symbols import Symbols

FAIL_DECLARATION = "declare void @runtime.fail(i32) noreturn cold\n"


class AssertionFailed(DiagnosticError):
    """Compiled code reached a `cf.assert` that does not hold. The buffers that the call had allocated are lost."""


def intercept_aborts(rewriter: Rewriter, module: Module) -> list[Fault]:
    """Gives the faults, which are numbered from 1.

    call @puts(message); call @abort()   ->   call @runtime.fail(number)
    """
    faults, symbols = [], Symbols()
    for op in module.walk():
        if isinstance(op, llvm.intr.Trap) or _calls(op, "abort", symbols):
            announcement = op.previous
            message = _printed_by(announcement, symbols)
            faults.append(Fault(FaultKind.ASSERTION, "the program aborts" if message is None else message, op.location))
            if announcement and message is not None:
                rewriter.erase(announcement)
            number = rewriter.before(op).value(llvm.Constant(value=IntegerAttr(len(faults), i32), result_types=[i32]))
            rewriter.replace(op, llvm.Call(callee="runtime.fail", arguments=[number], result_types=[]))
    return faults


def _calls(op: Operation, name: str, symbols: Symbols) -> bool:
    if not isinstance(op, llvm.Call) or op.callee != name or any(result.is_used for result in op.results):
        return False
    return isinstance(callee := symbols.resolve(op, name), llvm.Func) and callee.is_declaration


def _printed_by(op: Operation | None, symbols: Symbols) -> str | None:
    """The text, if the op is a `puts` of a whole global."""
    if op is None or not _calls(op, "puts", symbols) or not op.operands:
        return None
    source = op.operands[0].producer
    if isinstance(source, llvm.GetElementPtr) and not any(source.static_indices):
        source = source.base.producer
    found = symbols.resolve(source, source.global_name) if isinstance(source, llvm.AddressOf) else None
    match found.value if isinstance(found, llvm.Global) else None:
        case StringAttr(text):
            return text.partition("\0")[0]
        case DenseElementsAttr(data=data):
            return data.partition(b"\0")[0].decode(errors="replace")
    return None
