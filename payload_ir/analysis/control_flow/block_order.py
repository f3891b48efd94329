"""The blocks of a region in an order in which they can run, and which of them can run again."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate, pairwise

from payload_ir.analysis.control_flow.dominance import DominatorTree, reverse_post_order
from payload_ir.ir.graph import Block, Region
from payload_ir.ir.reachability import reachable_from


def block_groups(region: Region) -> list[list[Block]]:
    """The reachable blocks, with those that can reach each other in one group. Edges lead to later groups."""
    if len(region.blocks) < 2:
        return [[block] for block in region.blocks]
    order = reverse_post_order(region)
    rank = {block: position for position, block in enumerate(order)}
    left, groups = set(order), []
    for block in order:
        if block in left:
            group = reachable_from([block], lambda each: filter(left.__contains__, each.predecessors))
            groups.append(sorted(group, key=rank.__getitem__))
            left.difference_update(groups[-1])
    return groups


def is_cycle(group: list[Block]) -> bool:
    return len(group) > 1 or group[0] in group[0].successors


def cyclic_blocks(region: Region) -> set[Block]:
    """The reachable blocks that can run again."""
    return {block for group in block_groups(region) if is_cycle(group) for block in group}


def blocks_outside_cycles(region: Region) -> set[Block]:
    """The reachable blocks that run at most once in one run of their region."""
    return {group[0] for group in block_groups(region) if not is_cycle(group)}


class BlockOrder:
    """Bounds, in the order of `block_groups`, the blocks that may run out of turn with a given one."""

    def __init__(self, region: Region, tree: DominatorTree) -> None:
        self._tree, self._groups = tree, block_groups(region)
        self._group_of = {block: number for number, group in enumerate(self._groups) for block in group}
        self._blocks = list(self._group_of)
        self._dominators_of_rest = [*accumulate(reversed(self._blocks), tree.common_dominator)][::-1]
        breaks = (i for i, pair in enumerate(pairwise(self._blocks), 1) if not tree.dominates(*pair))
        self._chain = self._blocks[: next(breaks, None)]
        """The first blocks, as far as each dominates the next."""

    def is_reachable(self, block: Block) -> bool:
        return block in self._group_of

    def may_lead(self, start: Block, end: Block) -> bool:
        """False only if there is no path along at least one edge."""
        if not (self.is_reachable(start) and self.is_reachable(end)):
            return True
        first, last = self._group_of[start], self._group_of[end]
        return first < last or (first == last and is_cycle(self._groups[first]))

    def first_not_before(self, block: Block) -> list[Block]:
        """The first block that does not dominate this one, if that comes in no later group."""
        count = bisect_left(self._chain, True, key=lambda each: not self._tree.dominates(each, block))
        return [each for each in self._blocks[count : count + 1] if self._group_of[each] <= self._group_of[block]]

    def last_not_after(self, block: Block) -> list[Block]:
        """The ends of the cycle that holds this block, and the last later block that it does not dominate."""
        group = self._groups[self._group_of[block]]
        count = bisect_left(self._dominators_of_rest, True, key=lambda each: self._tree.dominates(block, each))
        later = [each for each in self._blocks[count - 1 : count] if self._group_of[each] > self._group_of[block]]
        return [group[0], group[-1], *later] if is_cycle(group) else later
