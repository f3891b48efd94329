"""Simplifications of whole regions, which no pattern on one op could make."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from payload_ir.ir.graph import Block, BlockArgument, Operation, Region, Value
from payload_ir.rewriting.block_merging import merge_identical_blocks
from payload_ir.rewriting.edges import branches_into, erase_block_arguments, passed_to
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.interfaces import Branch
from payload_ir.schema.traits import is_removable


def simplify_region(rewriter: Rewriter, region: Region, *, merge_blocks: bool) -> bool:
    """Also simplifies the regions inside. Says whether anything changed."""
    changed = erase_unreachable_blocks(rewriter, region)
    changed |= erase_dead_values(rewriter, region)
    if merge_blocks:
        for graph in _with_several_blocks(region):
            changed |= merge_identical_blocks(rewriter, graph)
            for block in graph.blocks[1:]:
                changed |= _inline_uniform_arguments(rewriter, block)
    return changed


def _with_several_blocks(region: Region) -> list[Region]:
    nested = [each for op in region.walk() if op.regions for each in op.regions]
    return [each for each in (region, *nested) if len(each.blocks) > 1]


def erase_unreachable_blocks(rewriter: Rewriter, region: Region) -> bool:
    changed = False
    for graph in reversed(_with_several_blocks(region)):
        reached, pending = {graph.entry}, [graph.entry]
        while pending:
            fresh = [block for block in pending.pop().successors if block not in reached]
            reached.update(fresh)
            pending += fresh
        changed |= len(reached) < len(graph.blocks)
        rewriter.erase_blocks([block for block in graph.blocks if block not in reached])
    return changed


def erase_dead_values(rewriter: Rewriter, region: Region) -> bool:
    """Erases the ops and block arguments that nothing observable depends on, even those that feed each other."""
    ops = region.walk()
    blocks = list(dict.fromkeys([block for op in ops if op.successors for block in op.successors]))
    if not blocks and _all_feed_forward(ops):
        return False
    live = _find_live(ops, blocks)
    dead_ops = [op for op in reversed(ops) if op not in live]
    dead_arguments = [argument for block in blocks for argument in block.arguments if argument not in live]
    erase_block_arguments(rewriter, dead_arguments, along_with=dead_ops)
    return bool(dead_ops or dead_arguments)


def _all_feed_forward(ops: Sequence[Operation]) -> bool:
    """Whether each op has to stay, or is used by a later one that does. This spares most regions the full search."""
    needed: set[Operation | None] = set()
    for op in reversed(ops):
        if op not in needed and is_removable(op):
            return False
        for operand in op.operands:
            needed.add(operand.producer)
    return True


def _find_live(ops: Sequence[Operation], blocks: Sequence[Block]) -> Collection[Operation | Value]:
    pending: list[Operation | Value] = [op for op in ops if not is_removable(op)]
    for block in blocks:
        if branches_into(block) is None:  # its arguments have to stay, and so does all that is passed to them
            pending += block.arguments
            pending += (operand for branch, _ in block.incoming for operand in branch.operands)
    live: set[Operation | Value] = set()
    while pending:
        item = pending.pop()
        if item in live:
            continue
        live.add(item)
        if isinstance(item, Operation):
            pending += _own_operands(item)
        elif isinstance(item, BlockArgument):
            pending += passed_to(item) or ()
        elif item.producer is not None:
            pending.append(item.producer)
    return live


def _own_operands(op: Operation) -> Sequence[Value]:
    """Without those that a branch only hands on."""
    if not isinstance(op, Branch):
        return op.operands
    handed_on = {position for index in range(len(op.successors)) for position in op.passed_positions(index)}
    return [operand for position, operand in enumerate(op.operands) if position not in handed_on]


def _inline_uniform_arguments(rewriter: Rewriter, block: Block) -> bool:
    """Drops the arguments that get the same value along every edge."""
    uniform = []
    for argument in block.arguments:
        values = passed_to(argument)
        if values and values[0] is not argument and all(value is values[0] for value in values):
            rewriter.replace_uses(argument, values[0])
            uniform.append(argument)
    erase_block_arguments(rewriter, uniform)
    return bool(uniform)
