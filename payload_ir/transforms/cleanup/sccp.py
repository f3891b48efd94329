"""Sparse conditional constant propagation."""

from __future__ import annotations

from collections.abc import Hashable

from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.rewriting.folding import home_of_constants
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import ConstantLike
from payload_ir.schema.traits import Wrapper, is_removable
from payload_ir.transforms.cleanup.known_constants import KnownConstants


@define_pass("sccp")
def propagate_constants(rewriter: Rewriter, root: Operation) -> None:
    """Replaces the values that are constant on every path that can be taken, across branches, regions and calls.

    %r = scf.if %true { yield %c1 } else { yield %x }    ->    return %c2
    return (addi %r, %r)
    """
    known = KnownConstants(root)
    made: dict[Hashable, Value] = {}

    def replace(value: Value, block: Block) -> bool:
        if (constant := known.constant(value)) is None:
            return False
        home = home_of_constants(block)
        key = home, constant.dialect, constant.constant, value.type
        if key not in made:
            made[key] = rewriter.at_start(home.entry).value(_bare_copy(constant))
        rewriter.replace_uses(value, made[key])
        return True

    pending = _blocks_of(root)
    while pending:
        block = pending.pop()
        for op in block.ops:
            replaced = [replace(result, block) for result in op.results]
            if replaced and all(replaced) and is_removable(op):
                rewriter.erase(op)
            elif not isinstance(op, Wrapper):  # which must keep the one op that it holds
                pending += _blocks_of(op)
        for argument in block.arguments:
            replace(argument, block)


def _blocks_of(op: Operation) -> list[Block]:
    """In the order in which mlir-opt stacks them, which decides that of the constants."""
    return [block for region in op.regions for block in reversed(region.blocks)]


def _bare_copy(constant: ConstantLike) -> Operation:
    copy = constant.like()
    for key in constant.discardable_attributes:
        del copy.attributes[key]
    return copy
