"""Rules for the blocks of a script, which the ops that own blocks share."""

from __future__ import annotations

from payload_ir.ir.attributes import StringAttr
from payload_ir.ir.diagnostics import DiagnosticError, did_you_mean
from payload_ir.ir.graph import Block, Operation, Use, Value
from payload_ir.schema import Terminator
from payload_ir.schema.symbols import SymbolTable
from transform_ops.schema import TransformOp

_MARKS = ("with_named_sequence", "target_tag", "consumed", "readonly", "silence_tracking_failures")
_DIALECT_ATTRIBUTES = [f"transform.{mark}" for mark in _MARKS]


def check_dialect_attributes(root: Operation) -> None:
    """The `transform.` attributes, which any op may carry."""
    for op in root.walk():
        for key in op.attributes:
            if key.startswith("transform."):
                _check_dialect_attribute(op, key)


def _check_dialect_attribute(op: Operation, key: str) -> None:
    if key not in _DIALECT_ATTRIBUTES:
        raise DiagnosticError(f'unknown attribute: "{key}"', op.location).advise(did_you_mean(key, _DIALECT_ATTRIBUTES))
    if key == "transform.with_named_sequence" and not isinstance(op, SymbolTable):
        raise DiagnosticError(f'"{key}" attribute can only be attached to operations with symbol tables', op.location)
    if key == "transform.target_tag" and not isinstance(op.attributes[key], StringAttr):
        raise DiagnosticError(f'"{key}" attribute must be a string', op.location)


def check_holds_transforms(owner: Operation, block: Block) -> None:
    for op in block.ops:
        if not isinstance(op, TransformOp | Terminator):
            raise owner.error("expected children ops to implement TransformOpInterface").note(
                "op without interface", op.location
            )


def check_single_consumers(owner: Operation, block: Block) -> None:
    for argument in block.arguments:
        _check_single_consumer(owner, argument, f"block argument #{argument.position}")
    for op in block.ops:
        for result in op.results:
            _check_single_consumer(op, result, f"result #{result.position}")


def consuming_uses(handle: Value) -> list[Use]:
    return [
        use for use in handle.uses if isinstance(use.op, TransformOp) and use.position in use.op.consumed_positions()
    ]


def _check_single_consumer(subject: Operation, handle: Value, description: str) -> None:
    """As in mlir-opt, a yield counts, since whoever gets the handle may consume it."""
    uses = [*consuming_uses(handle), *(use for use in handle.uses if not isinstance(use.op, TransformOp))]
    if len(uses) > 1:
        error = subject.error(f"{description} has more than one potential consumer")
        for use in uses[:2]:
            error.note(f"used here as operand #{use.position}", use.op.location)
        raise error.advise("a handle can be consumed once: give the second op a result of the first, or match again")
