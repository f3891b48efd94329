"""Where mlir-opt 22 is stricter than we are: it lacks our own ops, and holds some handles to one type."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from payload_ir.ir.diagnostics import Diagnostic, Severity
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.rewriting import Rewriter
from payload_ir.schema import Op
from payload_ir.schema.registry import Registry
from transform_ops.ops.handles import Cast
from transform_ops.schema.handles import NamedOp

_NAMED_HANDLES: Mapping[str, Mapping[str, str]] = {
    "bufferization.empty_tensor_to_alloc_tensor": {
        "target": "tensor.empty",
        "transformed": "bufferization.alloc_tensor",
    },
    "loop.peel": {"target": "scf.for"},
    "loop.pipeline": {"target": "scf.for"},
    "memref.alloca_to_global": {"target": "memref.alloca"},
    "memref.multibuffer": {"target": "memref.alloc"},
    "structured.lower_pack": {
        "target": "linalg.pack",
        "pad": "tensor.pad",
        "expand_shape": "tensor.expand_shape",
        "transpose": "linalg.transpose",
    },
    "structured.lower_unpack": {
        "target": "linalg.unpack",
        "empty": "tensor.empty",
        "transpose": "linalg.transpose",
        "collapse_shape": "tensor.collapse_shape",
        "extract_slice": "tensor.extract_slice",
    },
}


class Mistyped(NamedTuple):
    op: Op
    field: str
    handle: Value
    required: Type


def required_types(op_name: str) -> dict[str, Type]:
    """By field."""
    return {field: NamedOp(name) for field, name in _NAMED_HANDLES.get(op_name.removeprefix("transform."), {}).items()}


def mistyped_handles(script: Operation) -> Iterator[Mistyped]:
    for op in script.walk(Op):
        for field, required in required_types(op.name).items():
            if (handle := getattr(op, field)).type is not required:
                yield Mistyped(op, field, handle, required)


def foreign_ops(script: Operation, registry: Registry) -> list[Operation]:
    """The transform ops that MLIR does not have. Its builds for testing have the test ops."""
    ops = (op for op in script.walk() if op.dialect == "transform" and ".test_" not in op.name)
    return [op for op in ops if op.name not in registry.reserved]


def rejections(script: Operation, registry: Registry) -> Iterator[Diagnostic]:
    """A warning for each thing for which mlir-opt would reject the script."""
    for op, field, handle, required in mistyped_handles(script):
        message = f"mlir-opt requires the type '{required}' for '{field}' of '{op.name}', not '{handle.type}'"
        yield Diagnostic(Severity.WARNING, message, op.location).advise("write that type, or add a transform.cast")
    for foreign in foreign_ops(script, registry):
        yield Diagnostic(Severity.WARNING, f"mlir-opt does not have '{foreign.name}'", foreign.location)


def give_required_types(script: Operation) -> None:
    """Retypes the results, and casts the operands, that mlir-opt would reject.

    %pad, ... = lower_pack %any    ->    %pack = cast %any to op<"linalg.pack">
                                         %pad, ... = lower_pack %pack : ... -> op<"tensor.pad">, ...
    """
    rewriter = Rewriter()
    for op, field, handle, required in mistyped_handles(script):
        if handle.producer is not op:
            rewriter.update(op, **{field: rewriter.before(op).value(Cast.create([handle], [required]))})
            continue
        old_type = handle.type
        rewriter.set_type(handle, required)
        if handle.is_used:  # a user's other types may have to agree with the old one
            uses, general = handle.uses, rewriter.after(op).value(Cast.create([handle], [old_type]))
            for use in uses:
                rewriter.set_operand(use.op, use.position, general)
