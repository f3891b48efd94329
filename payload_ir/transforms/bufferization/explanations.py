"""Puts conflicts into words."""

from __future__ import annotations

from payload_ir.ir.diagnostics import Diagnostic, Refusal, Severity
from payload_ir.ir.graph import Operation, OpResult, Use, Value
from payload_ir.ir.location import Location
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import FunctionLike
from payload_ir.transforms.bufferization.conflicts import Clash, Conflict, Overwrite, Race, ReadOnly
from payload_ir.transforms.bufferization.options import Options
from payload_ir.transforms.bufferization.tensors import owner_of

Reason = Conflict | str


def name_use(use: Use) -> str:
    return f"operand #{use.position} of '{use.op.name}'"


def name_value(value: Value) -> str:
    return f"{'result' if isinstance(value, OpResult) else 'argument'} #{value.position} of '{owner_of(value).name}'"


def refuse(op: Operation, message: str) -> Refusal:
    return Refusal(f"'{op.name}' op {message}", op.location)


def unavoidable(op: Operation, conflict: Conflict) -> Refusal:
    problem = "would write to read-only buffer" if isinstance(conflict, ReadOnly) else "cannot avoid RaW conflict"
    refusal = refuse(op, f"not bufferizable under the given constraints: {problem}")
    _add_notes(refusal.diagnostics[0], conflict)
    return refusal.advise(f"{name_use(conflict.write)} has to stay in place; give it a 'bufferization.alloc_tensor'")


def copy_remark(location: Location, action: str, reason: Reason) -> Diagnostic:
    if isinstance(reason, str):
        return Diagnostic(Severity.REMARK, f"{action}: {reason}", location)
    remark = Diagnostic(Severity.REMARK, f"{action}: {_describe(reason)}", location)
    _add_notes(remark, reason)
    return remark


def explain(rewriter: Rewriter, options: Options, remark: Diagnostic, new: Value) -> None:
    """Tells whoever asked why a buffer was made."""
    if options.explain_copies:
        rewriter.report(remark)
    if rewriter.explain:
        rewriter.explain(remark, [owner_of(new)])


def _describe(conflict: Conflict) -> str:
    writer = conflict.write.op.name
    match conflict:
        case Overwrite(_, read, definition):
            return f"'{writer}' would overwrite {name_value(definition)}, which '{read.op.name}' reads later"
        case Clash(_, other):
            return f"'{writer}' would write to a buffer that is in use as {name_use(other)}"
        case Race(_, origin, loop):
            return f"'{writer}' would write to {name_value(origin)} from every iteration of '{loop.name}' at once"
        case ReadOnly(_, value):
            return f"'{writer}' would write to {name_value(value)}, which is read-only"


def _add_notes(diagnostic: Diagnostic, conflict: Conflict) -> None:
    diagnostic.note(f"the write: {name_use(conflict.write)}", conflict.write.op.location)
    match conflict:
        case Overwrite(_, read, definition):
            diagnostic.note(f"the later read: {name_use(read)}", read.op.location)
        case Clash(_, other):
            diagnostic.note(f"the other write: {name_use(other)}", other.op.location)
            return
        case Race(_, definition, loop):
            diagnostic.note("the parallel loop", loop.location)
        case ReadOnly(_, definition):
            diagnostic.advise(_how_to_make_writable(definition))
    diagnostic.note(f"the definition: {name_value(definition)}", definition.location)


def _how_to_make_writable(value: Value) -> str | None:
    owner = owner_of(value)
    if isinstance(owner, FunctionLike):
        if "bufferization.writable" in owner.argument_attributes(value.position):
            return "an argument is writable with 'bufferize-function-boundaries' and 'bufferization.writable = true'"
        return "arguments are writable with 'bufferize-function-boundaries'"
    return "mark it 'writable' if its buffer may be changed" if owner.name == "bufferization.to_tensor" else None
