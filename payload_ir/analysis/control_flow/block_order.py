"""The blocks of a region in an order in which they can run, and which of them can run again."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise

from payload_ir.analysis.control_flow.dominance import DominatorTree, reverse_post_order
from payload_ir.ir.graph import Block, Region
from payload_ir.ir.reachability import blocks_after, reachable_from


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
        self._position = at = {block: position for position, block in enumerate(self._blocks)}
        self._headers = sorted({at[each] for block in at for each in block.successors if at[each] <= at[block]})
        """The positions to which an edge leads back."""
        self._dominators_of_rest = [*accumulate(reversed(self._blocks), tree.common_dominator)][::-1]
        breaks = (i for i, pair in enumerate(pairwise(self._blocks), 1) if not tree.dominates(*pair))
        self._chain = self._blocks[: next(breaks, None)]
        """The first blocks, as far as each dominates the next."""

    def is_reachable(self, block: Block) -> bool:
        return block in self._position

    def may_lead(self, start: Block, end: Block) -> bool:
        """False only if there is no path along at least one edge."""
        if not (self.is_reachable(start) and self.is_reachable(end)):
            return True
        first, last = self._group_of[start], self._group_of[end]
        return first < last or (first == last and is_cycle(self._groups[first]))

    def share_cycle(self, one: Block, other: Block, avoiding: Block | None) -> bool:
        """Whether each leads to the other without passing a third."""
        if avoiding in (one, other) or not (self.may_lead(one, other) and self.may_lead(other, one)):
            return False
        if avoiding in self._position and one in self._position and not self.cycle_around(one, avoiding):
            return False
        return other in blocks_after(one, avoiding) and one in blocks_after(other, avoiding)

    def cycle_around(self, block: Block, avoiding: Block) -> list[Block]:
        """The ends of the block's group, if it may run again before the other does. Otherwise none."""
        group = self._groups[self._group_of[block]]
        before, up_to = (bisect_right(self._headers, self._position[each]) for each in (avoiding, block))
        is_barred = before == up_to and self._tree.dominates(avoiding, block)
        return [group[0], group[-1]] if is_cycle(group) and not is_barred else []

    def first_not_before(self, block: Block) -> list[Block]:
        """The first block that does not dominate this one, if that comes earlier."""
        count = bisect_left(self._chain, True, key=lambda each: not self._tree.dominates(each, block))
        return [self._blocks[count]] if count < self._position[block] else []

    def last_not_after(self, block: Block) -> list[Block]:
        """The last block that this one does not dominate, if that comes later."""
        count = bisect_left(self._dominators_of_rest, True, key=lambda each: self._tree.dominates(block, each))
        return [self._blocks[count - 1]] if count - 1 > self._position[block] else []
