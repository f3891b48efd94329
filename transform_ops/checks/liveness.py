"""Finds, without running a script, the uses of handles that an earlier op may have invalidated."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from payload_ir.ir.graph import Block, Operation, Use, Value
from payload_ir.ir.reachability import blocks_after, reachable_from
from transform_ops.schema import TransformOp
from transform_ops.schema.op import Relation


class StaleUse(NamedTuple):
    use: Use
    consumer: Use


def stale_uses(script: Operation, *, through_aliases: bool) -> list[StaleUse]:
    """Each stale use once, in the order of the script, with the first op that may be to blame."""
    ops = script.walk(TransformOp)
    overlaps = _Overlaps(ops if through_aliases else ())
    found: dict[Use, Use] = {}
    for consumer in (Use(op, position) for op in ops for position in op.consumed_positions()):
        for handle in overlaps.invalidated_with(consumer.value):
            for use in handle.uses:
                if use not in found and _may_follow(use, consumer):
                    found[use] = consumer
    order = {op: position for position, op in enumerate(script.walk())}
    return sorted(map(StaleUse, found, found.values()), key=lambda stale: (order[stale.use.op], stale.use.position))


class _Overlaps:
    """What the script shows of how the payloads of its handles relate."""

    def __init__(self, ops: Iterable[TransformOp]) -> None:
        self._inside: dict[Value, list[Value]] = defaultdict(list)
        self._supersets: dict[Value, list[Value]] = defaultdict(list)
        queries: dict[object, Value] = {}
        for op in ops:
            for part, relation, whole in op.relations():
                self._relate(part, relation, whole)
                if relation is Relation.NESTED and part.producer is op:
                    twin = queries.setdefault((op.name, op.operands, frozenset(op.attributes.items())), part)
                    self._relate(part, Relation.SAME, twin)

    def _relate(self, part: Value, relation: Relation, whole: Value) -> None:
        self._inside[whole].append(part)
        if relation is not Relation.NESTED:
            self._supersets[part].append(whole)
        if relation is Relation.SAME:
            self._inside[part].append(whole)
            self._supersets[whole].append(part)

    def invalidated_with(self, consumed: Value) -> Iterable[Value]:
        nested = reachable_from([consumed], self._inside.__getitem__)
        return reachable_from(nested, self._supersets.__getitem__)


def _may_follow(use: Use, consumer: Use) -> bool:
    """Whether control can get from the consumer to the use while the used handle keeps the binding it had."""
    handle, home = use.value, use.value.block
    if home is None or home.region is None or not home.region.contains(consumer.op):
        return False
    if handle.producer is not None and (peer := home.ancestor_of(consumer.op)) and not handle.producer.is_before(peer):
        return False
    if use.op is consumer.op and use.position > consumer.position:
        return not (isinstance(use.op, TransformOp) and use.op.allows_repeated_handles)
    if use.op is not consumer.op and consumer.op.contains(use.op):
        return True
    return any(_leads_to(op, use.op, home) for op in _out_to(consumer.op, home))


def _leads_to(op: Operation, user: Operation, home: Block) -> bool:
    """Whether the user can run after the op within the op's region, without `home` starting over."""
    assert op.block is not None
    peer, loop = op.block.ancestor_of(user), op.parent
    repeats = op.block.region is not home.region and isinstance(loop, TransformOp) and loop.repeats
    if peer and (repeats or op.is_before(peer)):
        return True
    return any(block.ancestor_of(user) for block in blocks_after(op.block, avoiding=home))


def _out_to(op: Operation, home: Block) -> Iterator[Operation]:
    """An op and its ancestors, as far as the region of a block."""
    for enclosing in (op, *op.ancestors()):
        yield enclosing
        if enclosing.block is None or enclosing.block.region is home.region:
            return
