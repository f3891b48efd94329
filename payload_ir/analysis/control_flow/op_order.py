"""Which ops may run after which, as a comparison of numbers."""

from __future__ import annotations

from payload_ir.analysis.control_flow.dominance import reverse_post_order
from payload_ir.ir.graph import Block, Operation, Region
from payload_ir.ir.reachability import reachable_from
from payload_ir.schema import Loop, RegionBranch


def runs_one_region_once(op: Operation) -> bool:
    """Whether control goes from the op straight into at most one region, and from there straight out."""
    if not isinstance(op, RegionBranch) or isinstance(op, Loop):
        return False
    return all(flow.source is op or flow.target is None for flow in op.flows())


def _block_groups(region: Region) -> list[list[Block]]:
    """The reachable blocks, with those that can reach each other in one group. Edges lead to later groups."""
    order = reverse_post_order(region)
    left, groups = set(order), []
    for block in order:
        if block in left:
            groups.append(list(reachable_from([block], lambda each: filter(left.__contains__, each.predecessors))))
            left.difference_update(groups[-1])
    return groups


def _is_cycle(group: list[Block]) -> bool:
    return len(group) > 1 or group[0] in group[0].successors


def cyclic_blocks(region: Region) -> set[Block]:
    """The reachable blocks that can run again."""
    return {block for group in _block_groups(region) if _is_cycle(group) for block in group}


class Timeline:
    """Gives each op that can run a span of time. One op may run after another only if its span ends later than the
    other's starts. All the ops of a loop share one span.
    """

    def __init__(self, scope: Operation) -> None:
        self.spans: dict[Operation, range] = {}
        self._repeated: set[Operation] = set()
        self._clock = 0
        self._visit(scope)

    def repeats(self, op: Operation) -> bool:
        """Whether the op is in a loop, or may be one."""
        return op in self._repeated

    def _visit(self, parent: Operation) -> None:
        for group in (group for region in parent.regions for group in _block_groups(region)):
            ops = [op for block in group for op in block.ops]
            if _is_cycle(group):
                self._add_loop([member for op in ops for member in op.walk()])
                continue
            for op in ops:
                if op.regions and not runs_one_region_once(op):
                    self._add_loop(op.walk())
                else:
                    start = self._clock
                    self._visit(op)
                    self._clock += 1
                    self.spans[op] = range(start, self._clock)

    def _add_loop(self, ops: list[Operation]) -> None:
        self.spans |= dict.fromkeys(ops, range(self._clock, self._clock + len(ops)))
        self._repeated.update(ops)
        self._clock += len(ops)
