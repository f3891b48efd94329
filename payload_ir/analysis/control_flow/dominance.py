"""Which blocks and ops must have run before others."""

from __future__ import annotations

from payload_ir.ir.graph import Block, Operation, Region, UnregisteredOp, Value
from payload_ir.ir.reachability import post_order
from payload_ir.rewriting.analyses import CachedAnalysis, edited_ops
from payload_ir.rewriting.events import BlockMoved, Edit, OpErased, OpInserted, OpModified, OpMoved
from payload_ir.schema.traits import GraphRegions


def reverse_post_order(region: Region) -> list[Block]:
    """The reachable blocks, each before its successors except along a back edge."""
    if len(region.blocks) < 2:
        return region.blocks[:]
    return post_order([region.entry], lambda block: block.successors)[::-1]


class DominatorTree:
    """Of the reachable blocks of one region, by the iteration of Cooper, Harvey and Kennedy."""

    def __init__(self, region: Region) -> None:
        self.order = reverse_post_order(region)
        self._rank = {block: rank for rank, block in enumerate(self.order)}
        self.parent: dict[Block, Block] = {region.entry: region.entry}
        changed = True
        while changed:
            changed = False
            for block in self.order[1:]:
                sources = [source for source in block.predecessors if source in self.parent]
                # Deepest first, so that the edges from a long chain of blocks climb it once between them.
                first, *others = sorted(sources, key=self._rank.__getitem__, reverse=True)
                for other in others:
                    first = self.common_dominator(first, other)
                changed |= self.parent.get(block) is not first
                self.parent[block] = first
        del self.parent[region.entry]
        self.children: dict[Block, list[Block]] = {block: [] for block in self.order}
        for block in self.order[1:]:
            self.children[self.parent[block]].append(block)
        self._spans = self._number_subtrees()

    def _number_subtrees(self) -> dict[Block, range]:
        sizes: dict[Block, int] = {}
        for block in reversed(self.order):
            sizes[block] = 1 + sum(sizes[child] for child in self.children[block])
        spans = {self.order[0]: range(len(self.order))}
        for block in self.order:
            start = spans[block].start + 1
            for child in self.children[block]:
                spans[child] = range(start, start := start + sizes[child])
        return spans

    def is_reachable(self, block: Block) -> bool:
        return block in self._rank

    def common_dominator(self, left: Block, right: Block) -> Block:
        while left is not right:
            if self._rank[left] > self._rank[right]:
                left = self.parent[left]
            else:
                right = self.parent[right]
        return left

    def dominates(self, upper: Block, lower: Block) -> bool:
        """Every block dominates itself, and any that is unreachable."""
        return lower not in self._spans or self._spans[lower].start in self._spans.get(upper, ())


def is_graph(region: Region) -> bool:
    return len(region.blocks) == 1 and isinstance(region.op, GraphRegions | UnregisteredOp)


def _changes_edges(edit: Edit) -> bool:
    if isinstance(edit, OpModified):
        return edit.op.successors != edit.old_successors
    if isinstance(edit, (OpInserted, OpErased, OpMoved)):
        return bool(edit.op.successors)
    return isinstance(edit, BlockMoved)


class Dominance(CachedAnalysis):
    """Builds each region's tree on first use. Unless it is a rewriter's, it holds only until edges change."""

    def __init__(self) -> None:
        self._trees: dict[Region, DominatorTree] = {}

    def follow(self, edit: Edit) -> None:
        if self._trees and _changes_edges(edit):
            for op in [edit.op.parent] if isinstance(edit, OpModified) else edited_ops(edit):
                for region in op.regions if op else ():
                    self._trees.pop(region, None)

    def tree(self, region: Region) -> DominatorTree:
        if region not in self._trees:
            self._trees[region] = DominatorTree(region)
        return self._trees[region]

    def is_reachable(self, block: Block) -> bool:
        return block.region is None or block.is_entry or self.tree(block.region).is_reachable(block)

    def is_available(self, value: Value, at: Operation) -> bool:
        """Whether `at` may use the value."""
        return value.block is not None and self._reaches(value.block, value.producer, at)

    def precedes(self, first: Operation, second: Operation) -> bool:
        """Whether `first` has finished whenever `second` starts."""
        return first.block is not None and self._reaches(first.block, first, second)

    def _reaches(self, block: Block, after: Operation | None, op: Operation) -> bool:
        region = block.region
        peer: Operation | None = op
        while peer is not None and peer.block is not None and peer.block.region is not region:
            peer = peer.parent
        if peer is None or peer.block is None or region is None:
            return False
        if peer.block is not block:
            return self.tree(region).dominates(block, peer.block)
        return after is None or after.is_before(peer) or is_graph(region)
