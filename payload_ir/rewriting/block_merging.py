"""Merges blocks that do the same to different values into one that takes those values as arguments."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from payload_ir.ir.equivalence import signature
from payload_ir.ir.graph import Block, Region, Use, Value, types_of
from payload_ir.rewriting.edges import branches_into, redirect
from payload_ir.rewriting.rewriter import Rewriter


def merge_identical_blocks(rewriter: Rewriter, region: Region) -> bool:
    """Repeats, since merging blocks can make their predecessors identical."""
    changed = False
    while True:
        clusters: dict[Hashable, list[Block]] = {}
        for block in region.blocks[1:]:
            if _is_self_contained(block):
                clusters.setdefault(_shape(block), []).append(block)
        merged = [_merge(rewriter, cluster) for cluster in clusters.values() if len(cluster) > 1]
        if not any(merged):
            return changed
        changed = True


def _definitions(block: Block) -> list[Value]:
    return [*block.arguments, *(result for op in block.ops for result in op.results)]


def _is_self_contained(block: Block) -> bool:
    if any(region.blocks for op in block.ops for region in op.regions):
        return False
    return all(user.block is block for value in _definitions(block) for user in value.users)


def _shape(block: Block) -> Hashable:
    """All about a block but which values it takes from outside."""
    numbers = {value: number for number, value in enumerate(_definitions(block))}
    ops = [(signature(op), op.successors, *(numbers.get(v, v.type) for v in op.operands)) for op in block.ops]
    return types_of(block.arguments), *ops


def _merge(rewriter: Rewriter, blocks: Sequence[Block]) -> bool:
    edges = [branches_into(block) for block in blocks]
    if None in edges or len(set(map(_shape, blocks))) > 1:  # merging another cluster may have changed their branches
        return False
    leader = blocks[0]
    differences = _differences(blocks)
    for values, uses in differences.items():
        argument = rewriter.add_argument(leader, values[0].type)
        for use in uses:
            rewriter.set_operand(use.op, use.position, argument)
    for number, incoming in enumerate(edges):
        for branch, index in incoming or ():
            redirect(rewriter, branch, index, leader, [*branch.passed(index), *(each[number] for each in differences)])
    rewriter.erase_blocks(blocks[1:])
    return True


def _differences(blocks: Sequence[Block]) -> dict[tuple[Value, ...], list[Use]]:
    """Each choice of one outside value per block, with where the first block uses its own."""
    found: dict[tuple[Value, ...], list[Use]] = {}
    for ops in zip(*(block.ops for block in blocks), strict=True):
        for position, values in enumerate(zip(*(op.operands for op in ops), strict=True)):
            if values[0].block is not blocks[0] and len(set(values)) > 1:
                found.setdefault(values, []).append(Use(ops[0], position))
    return found
