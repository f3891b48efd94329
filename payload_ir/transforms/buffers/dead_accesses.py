"""Erases reads that repeat a write, writes that are overwritten unread, and buffers that are never read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from payload_ir.analysis.buffers import AliasAnalysis
from payload_ir.analysis.buffers.unread import users_if_unread
from payload_ir.analysis.control_flow.op_order import runs_one_region_once
from payload_ir.analysis.indices.footprints import is_transfer_beside
from payload_ir.analysis.vector.transfers import same_lanes
from payload_ir.dialects import vector
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import FREE, MEMORY, READ, WRITE, Allocation, RecursiveEffects
from payload_ir.schema.effects import Access
from payload_ir.schema.traits import all_effects

_MOST_WRITES = 64
"""How many writes are remembered at a time, which keeps the work linear."""

_Writes = list[vector.TransferWrite]


def erase_dead_accesses(rewriter: Rewriter, root: Operation) -> None:
    """Forwards vector transfers, drops those that are overwritten, and then erases the buffers that nothing reads.

    transfer_write %u, %m[0]
    transfer_write %v, %m[0]     ->    transfer_write %v, %m[0]
    use(transfer_read %m[0])           use(%v)
    """
    may_alias = AliasAnalysis(root).may_alias
    for read, write in list(_Sweep(may_alias, forwards=True).pairs(root, [])):
        rewriter.replace(read, [write.vector])
    for overwritten, _ in list(_Sweep(may_alias, forwards=False).pairs(root, [])):
        rewriter.erase(overwritten)
    for allocation in root.walk(Allocation):
        if allocation is not root and (users := users_if_unread(allocation.results[0])) is not None:
            rewriter.erase_together([*reversed(users), allocation])


@dataclass(frozen=True)
class _Sweep:
    """Walks the code forwards or backwards, remembering each write until an op may touch its elements."""

    may_alias: Callable[[Value, Value], bool]
    forwards: bool

    def pairs(self, parent: Operation, known: _Writes) -> Iterator[tuple[vector.Transfer, vector.TransferWrite]]:
        """Forwards, each read with the write that it repeats. Backwards, each write with one that overwrites it."""
        for region in parent.regions:
            for block in region.blocks:
                yield from self._pairs_in(block, known if len(region.blocks) == 1 else [])

    def _pairs_in(self, block: Block, known: _Writes) -> Iterator[tuple[vector.Transfer, vector.TransferWrite]]:
        for op in block.ops if self.forwards else reversed(block.ops):
            surviving = self._surviving(known, op)
            if op.regions:  # in a loop, what comes later in the body also comes earlier
                yield from self.pairs(op, known if _only_branches(op) else surviving)
            elif isinstance(op, vector.Transfer) and self._is_candidate(op):
                yield from ((op, write) for write in [each for each in known if _same_elements(op, each)][-1:])
            known = surviving
            if isinstance(op, vector.TransferWrite) and _is_plain(op):
                known = [*known[-_MOST_WRITES:], op]

    def _is_candidate(self, op: vector.Transfer) -> bool:
        if self.forwards:
            return isinstance(op, vector.TransferRead) and _is_plain(op) and op.is_in_bounds
        return isinstance(op, vector.TransferWrite) and not isinstance(op.parent, vector.Mask)

    def _surviving(self, known: _Writes, op: Operation) -> _Writes:
        effects = all_effects(op) if known else None
        if effects is None:
            return []
        spoiling: Access = WRITE | FREE if self.forwards else READ
        touched = [effect.value for effect in effects if effect.access & spoiling and effect.resource == MEMORY]
        return [
            write
            for write in known
            if not any(buffer is None or self.may_alias(buffer, write.base) for buffer in touched)
            or is_transfer_beside(op, write, constants_only=True)
        ]


def _only_branches(op: Operation) -> bool:
    """Whether the op runs one of its regions at most once, and touches no memory itself."""
    return isinstance(op, RecursiveEffects) and runs_one_region_once(op) and not op.effects()


def _is_plain(op: vector.Transfer) -> bool:
    return isinstance(op.base.type, MemRefType) and not op.is_masked


def _same_elements(one: vector.Transfer, other: vector.Transfer) -> bool:
    return one.base is other.base and same_lanes(one, other)
