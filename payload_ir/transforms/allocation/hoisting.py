"""Moving allocations out of loops, and out of branches."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from payload_ir.analysis.aliasing import Aliasing
from payload_ir.analysis.dominance import Dominance
from payload_ir.analysis.timeline import block_groups, is_cycle, runs_one_region_once
from payload_ir.dialects import memref
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import IsolatedFromAbove, Loop, RegionBranch
from payload_ir.schema.functions import FunctionLike
from payload_ir.transforms.allocation.lifetimes import Lifetime
from payload_ir.transforms.deallocation.contracts import Contracts


def hoist_buffers_from_loops(rewriter: Rewriter, root: Operation) -> None:
    """Moves allocations out of loop nests, as far as their operands and aliases allow."""
    contracts = Contracts()
    analyses: dict[Operation, Aliasing] = {}
    for op in root.walk(memref.AllocLike):
        if not _can_leave(op, op.parent, root):
            continue
        scope = op.enclosing(FunctionLike) or root.root
        if scope not in analyses:
            analyses[scope] = contracts.aliasing(scope)
        if op.block in analyses[scope].flow.blocks:
            _hoist_from_loops(rewriter, op, Lifetime(op.result, analyses[scope], contracts), root)


LOOP_HOISTING = define_pass("buffer-loop-hoisting")(hoist_buffers_from_loops)


def _hoist_from_loops(rewriter: Rewriter, op: memref.AllocLike, life: Lifetime, root: Operation) -> None:
    dealloc = life.sole_dealloc
    if life.is_stored or (life.frees and (dealloc is None or dealloc.block is not op.block)):
        return
    outermost: Operation = op
    while _can_leave(op, outermost.parent, root) and outermost.block and not life.leaves_by(outermost.block.terminator):
        assert outermost.parent is not None
        outermost = outermost.parent
    if outermost is not op:
        rewriter.before(outermost).move(op)
        if dealloc is not None:
            rewriter.after(outermost).move(dealloc)
            rewriter.update(dealloc, memref=op.result)


def _can_leave(op: Operation, loop: Operation | None, root: Operation) -> bool:
    if not isinstance(loop, Loop) or loop.is_parallel or loop is root:
        return False
    return all(len(region.blocks) == 1 for region in loop.regions) and not any(map(loop.contains, op.operands))


@define_pass("buffer-hoisting")
def hoist_buffers(rewriter: Rewriter, root: Operation) -> None:
    """Moves allocations up to the block that dominates all uses of their aliases, but out of no loop."""
    contracts = Contracts()
    for function in root.walk(FunctionLike):
        if not function.is_declaration:
            _BranchHoisting(function, contracts).run(rewriter)


class _BranchHoisting:
    def __init__(self, function: FunctionLike, contracts: Contracts) -> None:
        self._function = function
        self._contracts = contracts
        self._dominance = Dominance()
        self._cyclic: dict[Region, set[Block]] = {}

    @cached_property
    def _aliasing(self) -> Aliasing:
        return self._contracts.aliasing(self._function)

    def run(self, rewriter: Rewriter) -> None:
        for op in self._function.walk(memref.Alloc):
            if op.block not in self._aliasing.flow.blocks:
                continue
            life = Lifetime(op.result, self._aliasing, self._contracts)
            # One that is freed already would leak on the paths that it is moved onto.
            if not life.frees and not life.is_stored and (anchor := self._destination(op, life.blocks)) is not op:
                rewriter.before(anchor).move(op)

    def _destination(self, op: Operation, needed_in: Iterable[Block]) -> Operation:
        anchor = op
        uncovered = [block for block in needed_in if block in self._aliasing.flow.blocks]
        while uncovered := [block for block in uncovered if not self._dominates(anchor, block)]:
            higher = self._step_up(anchor)
            if higher is None or not self._are_available(op.operands, higher):
                break
            anchor = higher
        return anchor

    def _step_up(self, anchor: Operation) -> Operation | None:
        block = anchor.block
        assert block is not None and block.region is not None and block.parent is not None
        if block.is_entry:
            is_known = isinstance(block.parent, RegionBranch) and not isinstance(block.parent, IsolatedFromAbove)
            return block.parent if is_known and runs_one_region_once(block.parent) else None
        above = self._dominance.tree(block.region).parent[block]
        return None if self._is_cyclic(block) or self._is_cyclic(above) else above.terminator

    def _is_cyclic(self, block: Block) -> bool:
        region = block.region
        assert region is not None
        if region not in self._cyclic:
            self._cyclic[region] = {member for group in block_groups(region) if is_cycle(group) for member in group}
        return block in self._cyclic[region]

    def _dominates(self, anchor: Operation, block: Block) -> bool:
        """Whether the anchor's block dominates or encloses another."""
        upper, lower = anchor.block, block
        assert upper is not None and upper.region is not None
        while lower.region is not upper.region:
            if lower.parent is None or lower.parent.block is None:
                return False
            lower = lower.parent.block
        return lower is upper or self._dominance.tree(upper.region).dominates(upper, lower)

    def _are_available(self, values: Iterable[Value], at: Operation) -> bool:
        return all(self._dominance.is_available(value, at) for value in values)
