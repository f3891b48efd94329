"""Which blocks can run more than once in one run of their region."""

from __future__ import annotations

from payload_ir.analysis.control_flow.dominance import reverse_post_order
from payload_ir.ir.graph import Block, Region
from payload_ir.ir.reachability import explore


def blocks_outside_cycles(region: Region) -> set[Block]:
    """The reachable blocks that are strongly connected components by themselves, found as Kosaraju does."""
    order = reverse_post_order(region)
    unassigned, alone = set(order), set()
    for block in order:
        if block in unassigned:
            component = list(explore([block], lambda each: filter(unassigned.__contains__, each.predecessors)))
            unassigned.difference_update(component)
            if len(component) == 1 and block not in block.successors:
                alone.add(block)
    return alone
