"""Rules for the blocks of a script, which the ops that own blocks share."""

from __future__ import annotations

from payload_ir.ir.graph import Block, Operation, Use, Value
from payload_ir.schema import Terminator
from transform_ops.schema import TransformOp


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
    uses = consuming_uses(handle)
    if len(uses) > 1:
        error = subject.error(f"{description} has more than one potential consumer")
        for use in uses[:2]:
            error.note(f"used here as operand #{use.position}", use.op.location)
        raise error.advise("a handle can be consumed once: give the second op a result of the first, or match again")
