"""Moving allocations out of branches."""

from __future__ import annotations

from collections.abc import Iterable

from payload_ir.analysis.buffers import CachedSummaries, FunctionSummaries, Lifetimes, accessed
from payload_ir.analysis.control_flow.block_order import cyclic_blocks
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.analysis.control_flow.op_order import runs_one_region_once
from payload_ir.analysis.indices.bounds import proves
from payload_ir.analysis.speculation import cannot_fault
from payload_ir.dialects import arith, scf
from payload_ir.dialects.memref.allocation import AllocLike
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.reachability import explore
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import ALLOCATE, Allocation, IsolatedFromAbove, RegionBranch
from payload_ir.schema.functions import FunctionLike
from payload_ir.transforms.building.arith import index_constant


@define_pass("buffer-hoisting")
def hoist_buffers(rewriter: Rewriter, root: Operation) -> None:
    """Moves allocations up to the block that dominates all uses of their aliases, but out of no loop.

    %r = if %c {               %a = alloc
      %a = alloc       ->      %r = if %c {
      yield %a                   yield %a
    } else ...                 } else ...

    A size that may be negative where the branch is not taken is raised to 0.
    """
    summaries = rewriter.analyses[CachedSummaries]
    for function in root.walk(FunctionLike):
        if not function.is_declaration:
            _BranchHoisting(function, summaries).run(rewriter)


class _BranchHoisting:
    def __init__(self, function: FunctionLike, summaries: FunctionSummaries) -> None:
        self._function = function
        self._lifetimes = Lifetimes(function, summaries)
        self._dominance = Dominance()
        self._cyclic: dict[Region, set[Block]] = {}
        self._covering: dict[Value, Block] = {}
        """For an alias, a block that dominates the uses of all that it flows into."""
        self._climbed: dict[tuple[Operation, Block, tuple[Value, ...]], Operation] = {}

    def run(self, rewriter: Rewriter) -> None:
        lifetimes = self._lifetimes
        on_heap = (op for op in self._function.walk(Allocation) if accessed(op, ALLOCATE))
        # One that is freed already would leak on the paths that it is moved onto.
        movable = [
            op
            for op in filter(lifetimes.can_run, on_heap)
            if op.results[0] not in lifetimes.freed and op.results[0] not in lifetimes.stored
        ]
        anchors = {op: self._destination(op) for op in reversed(movable)}  # so that each builds on those after it
        for op in movable:
            if (anchor := anchors[op]) is op or cannot_fault(op):
                rewriter.before(anchor).move(op)
            elif isinstance(op, AllocLike):
                sizes = [self._valid_size(rewriter, size, anchor) for size in op.dynamic_sizes]
                rewriter.before(anchor).move(op)
                rewriter.update(op, dynamic_sizes=sizes)

    def _valid_size(self, rewriter: Rewriter, size: Value, anchor: Operation) -> Value:
        if self._is_valid_before(size, anchor) or self._is_valid_in(size, anchor, anchor):
            return size
        builder = rewriter.before(anchor)
        return builder.value(arith.MaxSI(lhs=size, rhs=index_constant(builder, 0)))

    def _is_valid_before(self, size: Value, anchor: Operation) -> bool:
        requests = (user for user in size.users if _requests(user, size))
        return proves(size, ">=", 0) or any(self._dominance.precedes(request, anchor) for request in requests)

    def _is_valid_in(self, size: Value, op: Operation, anchor: Operation) -> bool:
        """Whether each way through the op allocates with this size, or has seen that it equals a valid one."""
        if not isinstance(op, scf.If) or op.else_block is None:
            return _requests(op, size)
        arms, test = [op.then_block, op.else_block], op.condition.producer
        if (
            isinstance(test, arith.CmpI)
            and test.predicate in ("eq", "ne")
            and size in test.operands
            and any(self._is_valid_before(side, anchor) for side in test.operands)
        ):
            del arms[test.predicate == "ne"]
        return all(any(self._is_valid_in(size, inner, anchor) for inner in arm.ops) for arm in arms)

    def _destination(self, op: Operation) -> Operation:
        anchor, visited = op, []

        def still_to_cover(alias: Value) -> Iterable[Value]:
            is_covered = alias in self._covering and self._dominates(anchor, self._covering[alias])
            return () if is_covered else self._lifetimes.aliasing.derived(alias)

        for alias in explore(list[Value](op.results[:1]), still_to_cover):
            visited.append(alias)
            for block in filter(None, (alias.block, *(user.block for user in alias.users))):
                anchor = self._climb(anchor, block, op.operands)
                if not self._dominates(anchor, block):
                    return anchor
            if anchor.block is self._function.body.entry:
                break
        assert anchor.block is not None
        for alias in visited:
            self._covering.setdefault(alias, anchor.block)
        return anchor

    def _climb(self, anchor: Operation, block: Block, operands: tuple[Value, ...]) -> Operation:
        """Up to where the anchor dominates a block, or as far as the operands are available."""
        passed = []
        while (key := (anchor, block, operands)) not in self._climbed and not self._dominates(anchor, block):
            higher = self._step_up(anchor)
            if higher is None or not self._are_available(operands, higher):
                break
            passed.append(key)
            anchor = higher
        top = self._climbed.get(key, anchor)
        self._climbed |= dict.fromkeys(passed, top)
        return top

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
            self._cyclic[region] = cyclic_blocks(region)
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


def _requests(op: Operation, size: Value) -> bool:
    return isinstance(op, AllocLike) and size in op.dynamic_sizes
