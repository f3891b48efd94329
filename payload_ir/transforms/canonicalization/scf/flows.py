"""Simplifies the results and block arguments of an op, knowing only how values flow through it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from payload_ir.dialects import scf
from payload_ir.ir.graph import Operation, Use, Value, types_of
from payload_ir.ir.reachability import explore
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import RegionBranch
from payload_ir.transforms.building.control import replace_partly
from payload_ir.transforms.canonicalization.tables import PATTERNS

_pattern = PATTERNS.of(scf.ExecuteRegion, scf.For, scf.If, scf.IndexSwitch, scf.While)


def _senders(op: RegionBranch) -> dict[Value, list[Use]]:
    """For each result and block argument that receives values, the operands that it gets them from."""
    senders: dict[Value, list[Use]] = {}
    for flow in op.flows() if op.carries_values else ():
        for position, receiver in zip(flow.positions, flow.inputs, strict=True):
            senders.setdefault(receiver, []).append(Use(flow.source, position))
    return senders


def _origins(receiver: Value, senders: dict[Value, list[Use]]) -> Iterator[Value]:
    """The values that can reach a receiver, through any number of others."""
    reached = explore([receiver], lambda value: [use.value for use in senders.get(value, ())])
    return (value for value in reached if value not in senders)


@_pattern
def forward_invariant_values(op: RegionBranch, rewriter: Rewriter) -> bool:
    """A result or block argument that only one value from outside can reach becomes that value."""
    senders, changed = _senders(op), False
    for receiver in senders:
        origins = list(islice(_origins(receiver, senders), 2)) if receiver.is_used else []
        if len(origins) == 1 and not op.contains(origins[0]):
            rewriter.replace_uses(receiver, origins[0])
            changed = True
    return changed or rewriter.no_match("no used result or argument is always one value from outside")


@_pattern
def merge_duplicate_values(op: RegionBranch, rewriter: Rewriter) -> bool:
    """Two results, or two arguments of a block, that always get the same values are one."""
    first: dict[object, Value] = {}
    changed = False
    for receiver, uses in _senders(op).items():
        twin = first.setdefault((receiver.block, *((use.op, use.value) for use in uses)), receiver)
        if twin is not receiver and receiver.is_used:
            rewriter.replace_uses(receiver, twin)
            changed = True
    return changed or rewriter.no_match("no used result or argument repeats another")


@_pattern
def drop_unused_values(op: RegionBranch, rewriter: Rewriter) -> bool:
    """Drops unused results and block arguments. Those that share an operand can only go together."""
    senders = _senders(op)
    dead = {receiver: uses for receiver, uses in senders.items() if not receiver.is_used}
    while dead:
        needed = {use for receiver, uses in senders.items() if receiver not in dead for use in uses}
        tied = [receiver for receiver, uses in dead.items() if not needed.isdisjoint(uses)]
        if not tied:
            _drop(rewriter, op, list(dead), [use for uses in dead.values() for use in uses])
            return True
        for receiver in tied:
            del dead[receiver]
    return rewriter.no_match("every value that it passes on is needed")


def _drop(rewriter: Rewriter, op: Operation, receivers: Sequence[Value], uses: Sequence[Use]) -> None:
    doomed = {*receivers, *uses}
    for source in dict.fromkeys(use.op for use in uses):
        rewriter.modify(source, operands=[v for at, v in enumerate(source.operands) if Use(source, at) not in doomed])
    for block in (region.entry for region in op.regions if region.blocks):
        if positions := [argument.position for argument in block.arguments if argument in doomed]:
            rewriter.erase_arguments(block, positions)
    kept = [result for result in op.results if result not in doomed]
    if len(kept) < len(op.results):
        new = rewriter.rebuild(op, types_of(kept))
        replace_partly(rewriter, op, new, dict(zip(kept, new.results, strict=True)))
