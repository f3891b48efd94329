"""How long a DMA uses its buffers: from its start until a wait, which names only the tag."""

from __future__ import annotations

from payload_ir.analysis.buffers.accesses import without_views
from payload_ir.analysis.buffers.aliasing import AliasAnalysis
from payload_ir.ir.graph import Operation, Value
from payload_ir.schema import AsyncStart, AsyncWait
from payload_ir.schema.functions import CallLike
from payload_ir.schema.mixed import folded


def waits_for(start: AsyncStart, aliasing: AliasAnalysis) -> list[Operation] | None:
    """The ops that may end the transfer, at all of which its buffers are in scope, as they were at the start.

    None if it may outlive them, as one does that the next iteration or the caller waits for.
    """
    if wait := _wait_in_same_block(start):
        return [wait]
    entry = aliasing.flow.scope.regions[0].entry
    buffers = [without_views(buffer) for buffer in start.transferred]
    if any(buffer.block is not entry for buffer in buffers):
        return None
    tags = aliasing.downstream(*aliasing.upstream(start.tag_operands[0]))
    users = dict.fromkeys(user for tag in tags for user in tag.users if isinstance(user, AsyncWait | CallLike))
    waits: list[Operation] = [user for user in users if not _runs_only_before(user, start)]
    return waits or None


def used_by_waits(aliasing: AliasAnalysis) -> dict[Operation, list[Value]]:
    """The buffers that ops use without naming them."""
    used: dict[Operation, list[Value]] = {}
    for start in aliasing.flow.ops:
        if isinstance(start, AsyncStart):
            for wait in waits_for(start, aliasing) or ():
                used.setdefault(wait, []).extend(map(without_views, start.transferred))
    return used


def _wait_in_same_block(start: AsyncStart) -> Operation | None:
    cell, op = list(map(folded, start.tag_operands)), start.next
    while op is not None:
        same_operands = isinstance(op, AsyncWait) and list(map(folded, op.tag_operands)) == cell
        if same_operands and op.attributes.get("tag_map") is start.attributes.get("tag_map"):
            return op
        op = op.next
    return None


def _runs_only_before(op: Operation, start: AsyncStart) -> bool:
    """Whether the op is over before one of the buffers exists. Those are defined in the entry block."""
    producers = filter(None, (without_views(buffer).producer for buffer in start.transferred))
    peers = ((each.block.ancestor_of(op) if each.block else None, each) for each in producers)
    return any(peer is not None and not producer.is_before(peer) for peer, producer in peers)
