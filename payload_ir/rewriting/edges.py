"""Edits to the edges between blocks, which keep branches and block arguments in step."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.graph import Block, BlockArgument, Operation, Value
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.interfaces import Branch


def branches_into(block: Block) -> list[tuple[Branch, int]] | None:
    """The edges into a block; None if what any of them passes is unknown."""
    edges = block.incoming
    known = [(op, index) for op, index in edges if isinstance(op, Branch)]
    return known if len(known) == len(edges) else None


def passed_to(argument: BlockArgument) -> list[Value] | None:
    """What the argument receives along each edge, if that is known."""
    edges = branches_into(argument.owner)
    return None if edges is None else [op.operands[op.passed_positions(i)[argument.position]] for op, i in edges]


def redirect(rewriter: Rewriter, branch: Branch, index: int, target: Block, values: Sequence[Value]) -> None:
    """Makes one edge of a branch pass `values` to `target`."""
    operands, attributes = branch.with_fields(**branch.fields_passing(index, values))
    successors = (*branch.successors[:index], target, *branch.successors[index + 1 :])
    rewriter.modify(branch, operands=operands, attributes=attributes, successors=successors)


def erase_block_arguments(
    rewriter: Rewriter, arguments: Sequence[BlockArgument], along_with: Sequence[Operation] = ()
) -> None:
    """Also drops what branches pass to them. Only those branches and the ops `along_with` may still use any of it."""
    doomed: dict[Block, set[int]] = {}
    for argument in arguments:
        doomed.setdefault(argument.owner, set()).add(argument.position)
    for block, positions in doomed.items():
        for branch, index in branches_into(block) or ():
            kept = [value for position, value in enumerate(branch.passed(index)) if position not in positions]
            redirect(rewriter, branch, index, block, kept)
    rewriter.erase_together(along_with)
    for block, positions in doomed.items():
        rewriter.erase_arguments(block, positions)
