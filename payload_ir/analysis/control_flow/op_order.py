"""When ops may run relative to each other. It knows control flow only through interfaces."""

from __future__ import annotations

from collections.abc import Iterator

from payload_ir.analysis.control_flow.block_order import BlockOrder, block_groups, is_cycle
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.analysis.indices.trip_counts import constant_trip_counts
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.reachability import blocks_after
from payload_ir.schema import GraphRegions, Loop, RegionBranch, Terminator
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.symbols import SymbolTable
from payload_ir.schema.traits import Wrapper


def runs_one_region_once(op: Operation) -> bool:
    """Whether control goes from the op straight into at most one region, and from there straight out."""
    if not isinstance(op, RegionBranch) or isinstance(op, Loop):
        return False
    return all(flow.source is op or flow.target is None for flow in op.flows())


def repeats_regions(op: Operation) -> bool:
    """Whether one run of the op may run a region several times (MLIR's `isRepetitiveRegion`). If in doubt, it may.

    As in MLIR, a sequential loop counts as repeating whatever its bounds.
    """
    if isinstance(op, Loop):
        return not (op.is_parallel and op.bounds is not None and {*constant_trip_counts(op)} <= {0, 1})
    combines_results = isinstance(op, Terminator) and isinstance(op, GraphRegions)  # as `scf.forall.in_parallel` does
    return not (combines_results or isinstance(op, FunctionLike | SymbolTable | Wrapper) or runs_one_region_once(op))


def _regions_around(block: Block | None) -> Iterator[tuple[Block, Region, Operation]]:
    """The regions around a block, innermost first: each with its block on the way, and with the op that holds it."""
    while block is not None and (region := block.region) is not None and region.op is not None:
        yield block, region, region.op
        block = region.op.block


def parallel_loop_around(block: Block | None) -> Operation | None:
    loops = (
        op for _, _, op in _regions_around(block) if isinstance(op, Loop) and op.is_parallel and repeats_regions(op)
    )
    return next(loops, None)


def _block_in(region: Region | None, inner: Block | None) -> Block | None:
    return next((block for block, around, _ in _regions_around(inner) if around is region), None)


def covering(*ranges: range) -> range:
    """The shortest range that holds them all."""
    return range(min(each.start for each in ranges), max(each.stop for each in ranges))


class OpOrder:
    """Answers questions on the order of the ops in `root`. Make a new one after changing the IR.

    Ops are numbered in the order in which they would finish if no loop went round: an op comes after those inside it,
    and a block after those that dominate it.
    """

    def __init__(self, root: Operation) -> None:
        self.times: dict[Operation, range] = {}
        """For each op inside `root` that can run: its `extent`, or that of the outermost loop around it.

        One op may run after another only if its range ends later than the other's starts.
        """
        self._root = root
        self._dominance = Dominance()
        self._extents: dict[Operation, range] = {}
        self._in_loops: set[Operation] = set()
        self._block_orders: dict[Region, BlockOrder] = {}
        self._number(root, records_times=True)

    def _number(self, parent: Operation, *, records_times: bool) -> None:
        start = len(self._extents)
        for region in parent.regions:
            groups = block_groups(region)
            for group in groups:
                self._number_group(group, records_times=records_times)
            reachable = {block for group in groups for block in group}
            for block in region.blocks:
                if block not in reachable:
                    self._number_group([block], records_times=False)
        self._extents[parent] = range(start, len(self._extents) + 1)

    def _number_group(self, group: list[Block], *, records_times: bool) -> None:
        ops, repeats = [op for block in group for op in block.ops], is_cycle(group)
        for op in ops:
            may_loop = bool(op.regions) and not runs_one_region_once(op)
            self._number(op, records_times=records_times and not (repeats or may_loop))
            if records_times and not repeats:
                if may_loop:
                    self._record_loop([op])
                else:
                    self.times[op] = self._extents[op]
        if records_times and repeats:
            self._record_loop(ops)

    def _record_loop(self, ops: list[Operation]) -> None:
        members = [member for op in ops for member in op.walk()]
        self.times |= dict.fromkeys(members, covering(self._extents[ops[0]], self._extents[ops[-1]]))
        self._in_loops.update(members)

    # By the numbers

    def extent(self, op: Operation) -> range:
        """The numbers of the op and of all inside it. An op outside the root counts as all of the root."""
        return self._extents.get(op) or self._extents[self._root]

    def is_in_loop(self, op: Operation) -> bool:
        """Whether the op is in a loop, or may be one, so that it shares its entry in `times`."""
        return op in self._in_loops

    def is_defined_before(self, first: Value, second: Value) -> bool:
        """By the numbers of their ops. The values of one op are in no order."""
        return self._extent_of_definer(first).stop <= self._extent_of_definer(second).start

    def live_range(self, definition: Value, reader: Operation) -> range:
        """Covers every op that might run after the definition and before a read of it."""
        extent, start = self.extent(reader), self._extent_of_definer(definition)[:1]
        homes = {region: block for block, region, _ in _regions_around(definition.block)}
        for block, region, op in _regions_around(reader.block):
            if region not in homes and repeats_regions(op):
                extent = self.extent(op)
            elif len(region.blocks) > 1:
                home = homes.get(region, region.entry)
                order = self._block_order(region)
                if not (order.is_reachable(home) and order.is_reachable(block)):
                    extent = self.extent(op)
                    continue
                unordered = order.last_not_after(block) + order.cycle_around(block, avoiding=home)
                if definition.producer is None and definition.block is home:
                    start = self._extent_of_block(home)[:1]
                else:
                    unordered += order.first_not_before(home)
                extent = covering(extent, *map(self._extent_of_block, unordered))
        return covering(extent, start)

    def _block_order(self, region: Region) -> BlockOrder:
        if region not in self._block_orders:
            self._block_orders[region] = BlockOrder(region, self._dominance.tree(region))
        return self._block_orders[region]

    def _extent_of_block(self, block: Block) -> range:
        return covering(self.extent(block.first or self._root), self.extent(block.terminator))

    def _extent_of_definer(self, value: Value) -> range:
        return self.extent(value.definer or self._root)

    # By dominance and reachability

    def happens_before(self, first: Operation, second: Operation) -> bool:
        """Whether `first`, or an op around it, has finished whenever `second` starts."""
        op: Operation | None = first
        while op is not None and not (op is not second and op.regions and op.contains(second)):
            if self._dominance.precedes(op, second):
                # In a graph region each op dominates all others, but their effects come in the order of the text.
                return op.block is not second.block or not second.is_before(op)
            op = op.parent
        return False

    def are_exclusive(self, first: Operation, second: Operation) -> bool:
        """Whether they lie in different branches of one conditional."""
        for _, region, op in _regions_around(first.block):
            if op is not second and op.contains(second):
                return runs_one_region_once(op) and not region.contains(second)
        return False

    def may_repeat(self, reader: Operation, writer: Operation, definition: Value) -> bool:
        """Whether a loop holds both ops and not the definition, so that the write may come before the next read."""
        for block, region, op in _regions_around(reader.block):
            is_defined_inside = region.contains(definition)
            if len(region.blocks) > 1 and (other := _block_in(region, writer.block)):
                barrier = _block_in(region, definition.block)
                if self._block_order(region).share_cycle(block, other, avoiding=barrier):
                    return True
            if is_defined_inside:
                break
            if repeats_regions(op) and op.contains(writer):
                return True
        return False

    def may_intervene(self, writer: Operation, definition: Value, reader: Operation) -> bool:
        """Whether the writer may run after the definition, on some path to the reader."""
        if (producer := definition.producer) is not None:
            is_part_of_it = producer is not writer and producer.contains(writer)
            return not is_part_of_it and not self.happens_before(writer, producer)
        home = definition.block
        assert home is not None
        writing, reading = _block_in(home.region, writer.block), _block_in(home.region, reader.block)
        if writing is None or writing is home:
            return writing is home
        if reading is None or reading is writing or reading is home:
            return reading is not home
        assert home.region is not None
        return self._block_order(home.region).may_lead(writing, reading) and reading in blocks_after(writing, home)
