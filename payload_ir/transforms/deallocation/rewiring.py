"""Adds and removes block arguments and region results with the operands that feed them, and splits critical edges."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from payload_ir.analysis.control_flow.dominance import reverse_post_order
from payload_ir.analysis.control_flow.junctions import Junction, Sender
from payload_ir.dialects import cf
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Block, Operation, Value, types_of
from payload_ir.ir.terms import Type
from payload_ir.rewriting.edges import redirect
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Branch, Op
from payload_ir.schema.slots import Arity


class NewSlot(NamedTuple):
    """A further value for a junction to pass. Code can use the stand-ins before the real receivers exist."""

    stand_ins: list[Value]
    """One for each list of receivers."""
    sent: dict[Sender, Value]

    @classmethod
    def of(cls, junction: Junction, type: Type) -> NewSlot:
        return cls([Value(type) for _ in junction.receivers], {})


def add_slots(rewriter: Rewriter, additions: Mapping[Junction, Sequence[NewSlot]]) -> None:
    """Ops that gain results are replaced, so what was known of the IR no longer holds."""
    for junction, slots in additions.items():
        for sender in junction.senders:
            _send(rewriter, sender, [*_sent(sender), *(slot.sent[sender] for slot in slots)])
    real: dict[Value, Value] = {}
    for junction, slots in additions.items():
        for index, receivers in enumerate(junction.receivers):
            stand_ins, op, block = [slot.stand_ins[index] for slot in slots], receivers[0].producer, receivers[0].block
            if op is not None:
                added = add_results(rewriter, op, types_of(stand_ins))
            else:
                assert block is not None
                added = [rewriter.add_argument(block, stand_in.type) for stand_in in stand_ins]
            real.update(zip(stand_ins, added, strict=True))
    replace_stand_ins(rewriter, real)


def replace_stand_ins(rewriter: Rewriter, real: Mapping[Value, Value]) -> None:
    """Edits each user once, since one `bufferization.dealloc` can use them all."""
    for user in dict.fromkeys(user for stand_in in real for user in stand_in.users):
        rewriter.modify(user, operands=[real.get(operand, operand) for operand in user.operands])


def add_results(rewriter: Rewriter, op: Operation, types: Sequence[Type]) -> Sequence[Value]:
    count = len(op.results)
    wider = rewriter.rebuild(op, [*types_of(op.results), *types])
    rewriter.replace(op, wider.results[:count])
    return wider.results[count:]


def remove_slots(
    rewriter: Rewriter, removals: Mapping[Junction, Collection[int]], along_with: Sequence[Operation]
) -> None:
    """Only these slots and the ops `along_with` may still use any of what goes."""
    for junction, positions in removals.items():
        for sender in junction.senders:
            _send(rewriter, sender, [value for index, value in enumerate(_sent(sender)) if index not in positions])
    rewriter.erase_together(along_with)
    for junction, positions in removals.items():
        for receivers in junction.receivers:
            doomed, op, block = [receivers[i].position for i in positions], receivers[0].producer, receivers[0].block
            if op is not None:
                _remove_results(rewriter, op, doomed)
            else:
                assert block is not None
                rewriter.erase_arguments(block, doomed)


def _remove_results(rewriter: Rewriter, op: Operation, positions: Collection[int]) -> None:
    kept = [result for result in op.results if result.position not in positions]
    for old, new in zip(kept, rewriter.rebuild(op, types_of(kept)).results, strict=True):
        rewriter.replace_uses(old, new)
    rewriter.erase(op)


def _sent(sender: Sender) -> Sequence[Value]:
    """A branch is asked again, as an edit to one edge moves the operands of the next."""
    return sender.op.passed(sender.edge) if isinstance(sender.op, Branch) and sender.edge is not None else sender.passed


def _send(rewriter: Rewriter, sender: Sender, values: Sequence[Value]) -> None:
    op, edge, positions = sender
    if isinstance(op, Branch) and edge is not None:
        redirect(rewriter, op, edge, op.successors[edge], values)
        return
    assert isinstance(op, Op)
    for slot in op.definition.operands.slots:
        own = op.positions_of(slot.field)
        if slot.arity is Arity.VARIADIC and own.start <= positions.start and own.stop == positions.stop:
            rewriter.update(op, **{slot.field: [*op.operands[own.start : positions.start], *values]})
            return
    raise Refusal(f"'{op.name}' has no variadic operand that could pass an ownership flag", op.location)


@contextmanager
def edges_split(rewriter: Rewriter, function: Operation) -> Iterator[None]:
    """Gives a block of its own to each edge from a fork to a join. Those that stay empty are taken out again."""
    regions = [region for op in function.walk() for region in op.regions if len(region.blocks) > 1]
    forks = [
        block.terminator for region in regions for block in reverse_post_order(region) if len(block.successors) > 1
    ]
    edges = [(fork, i) for fork in forks for i, target in enumerate(fork.successors) if not target.only_edge]
    detours = [(fork, index, _split_edge(rewriter, fork, index)) for fork, index in reversed(edges)]
    yield
    for fork, index, detour in detours:
        if detour.first is detour.last:
            _point(rewriter, fork, index, detour.successors[0], detour.terminator.operands)
            rewriter.erase_blocks([detour])


def _split_edge(rewriter: Rewriter, fork: Operation, index: int) -> Block:
    target, source = fork.successors[index], fork.block
    if target.arguments and not isinstance(fork, Branch):
        raise Refusal(f"'{fork.name}' does not say what it passes to its successors", fork.location)
    assert source is not None and source.region is not None
    detour = rewriter.add_block(source.region, index=source.region.blocks.index(source) + 1)
    passed = fork.passed(index) if isinstance(fork, Branch) else ()
    rewriter.at_end(detour).insert(cf.Br(target=target, values=passed, location=fork.location))
    _point(rewriter, fork, index, detour, ())
    return detour


def _point(rewriter: Rewriter, fork: Operation, index: int, target: Block, values: Sequence[Value]) -> None:
    if isinstance(fork, Branch):
        redirect(rewriter, fork, index, target, values)
    else:
        rewriter.modify(fork, successors=(*fork.successors[:index], target, *fork.successors[index + 1 :]))
