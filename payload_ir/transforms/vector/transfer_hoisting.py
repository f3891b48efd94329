"""Keeps a vector in a loop-carried value, in place of reading and writing its buffer in every iteration."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable

from payload_ir.analysis.buffers import ModRef
from payload_ir.analysis.indices.footprints import Access, Locator, Meetings, Neighbours, is_transfer_beside
from payload_ir.analysis.indices.trip_counts import surely_runs, trip_count
from payload_ir.analysis.speculation import may_leave
from payload_ir.analysis.vector.transfers import can_carry
from payload_ir.dialects import func, vector
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import READ, Op
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.transforms.building.control import carry_more
from payload_ir.transforms.building.entry_guards import make_safe_to_leave
from payload_ir.transforms.cleanup.licm import hoist_invariants_within, hoist_loop_invariants, invariant_sources


def hoist_redundant_transfers(rewriter: Rewriter, function: func.Func, *, only_if_loop_runs: bool = False) -> None:
    """Moves a read that is the same in each iteration before its loop, and the write back to that place after it.

    for ... { v = read m[k]; write f(v), m[k] }
    ->  r = for ... iter_args(v = read m[k]) { yield f(v) }; write r, m[k]

    A loop that may not run gets a guard if the transfers may fault. With `only_if_loop_runs` it is left alone.
    """
    changed = True
    while changed:
        hoist_invariants_within(rewriter, function)
        changed, sweep = False, _Sweep(rewriter, ModRef(function, rewriter.analyses))
        for read in function.walk(vector.TransferRead):
            if isinstance(read.parent, CountingLoop) and _may_leave(read.parent, only_if_loop_runs):
                changed |= sweep.hoist(read)
        sweep.carry()


def _may_leave(loop: CountingLoop, only_if_loop_runs: bool) -> bool:
    return surely_runs(loop) if only_if_loop_runs else not trip_count(loop).never


class _Sweep:
    """Transfers leave a loop one by one. It takes on their vectors together, since that takes a new loop."""

    def __init__(self, rewriter: Rewriter, memory: ModRef) -> None:
        self._rewriter, self._memory = rewriter, memory
        self._accesses: dict[Block, _Accesses] = {}
        self._loop: CountingLoop | None = None
        self._to_carry: dict[Value, vector.TransferWrite] = {}
        """The vectors that are read before that loop now, each with its write."""

    def hoist(self, read: vector.TransferRead) -> bool:
        if read.parent is not self._loop:
            self.carry()
        loop = read.parent
        assert isinstance(loop, CountingLoop)
        if not isinstance(read.base.type, MemRefType) or (sources := invariant_sources([read], loop)) is None:
            return False
        if (writes := self._writes_to_take_along(read, loop)) is None:
            return False
        leaving = [read, *sources, *writes]
        is_ready = not sources and self._to_carry.keys().isdisjoint(read.operands)
        if self._to_carry and not (is_ready and all(may_leave(op, loop) for op in leaving)):
            self.carry()
            return self.hoist(read)
        if not make_safe_to_leave(self._rewriter, leaving, loop):
            return False
        if sources:
            hoist_loop_invariants(self._rewriter, loop)
        self._rewriter.before(loop).move(read)
        for write in writes:
            self._rewriter.after(loop).move(write)
            self._loop, self._to_carry[read.vector] = loop, write
        return True

    def carry(self) -> None:
        if self._loop is None:
            return
        rewriter, pairs, known = self._rewriter, self._to_carry, len(self._loop.results)
        loop = carry_more(rewriter, self._loop, list(pairs), [write.vector for write in pairs.values()])
        for write, last in zip(pairs.values(), loop.results[known:], strict=True):
            rewriter.update(write, vector=last)
        for first, carried in zip(pairs, loop.iter_args[known:], strict=True):
            rewriter.replace_uses(first, carried, lambda use: use.op is not loop)
        self._loop, self._to_carry = None, {}

    def _writes_to_take_along(self, read: vector.TransferRead, loop: CountingLoop) -> list[vector.TransferWrite] | None:
        """The write back, if the read has one. None if another op keeps the read in the loop."""
        memory, meetings, body = self._memory, Meetings(loop), loop.regions[0].entry
        if body not in self._accesses:
            self._accesses[body] = _Accesses(loop, memory)
        others = [op for op in self._accesses[body].rivals(read, loop) if memory.may_touch(op, read.base)]
        others = [op for op in others if not _uses_other_views(op, read, memory, meetings)]
        if all(map(_only_reads, others)):
            return []
        match [op for op in others if not is_transfer_beside(op, read)]:
            case [vector.TransferWrite() as write] if _writes_back(write, read):
                return [write]
        return None


class _Accesses:
    """The ops that used memory in a loop when it was first looked at."""

    def __init__(self, loop: CountingLoop, memory: ModRef) -> None:
        accesses = [Access(op, buffer) for op in loop.walk() for buffer in _buffers_of(op)]
        self._ops = [access.op for access in accesses]
        self._whereabouts = dict(zip(accesses, map(Locator(loop).locate, accesses), strict=True))
        self._neighbours = Neighbours(memory, list(self._whereabouts.values()))
        self._kinds = defaultdict[Value | None, dict[Hashable, list[Operation]]](dict)
        for op, buffer in accesses:
            kind = _only_reads(op), isinstance(op, vector.Transfer) and op.vector.type
            self._kinds[buffer].setdefault(kind, []).append(op)

    def rivals(self, read: vector.TransferRead, loop: CountingLoop) -> list[Operation]:
        """Those near the read, and one of each kind on its base: as in MLIR, such count wherever they lie."""
        whereabouts = self._whereabouts.get(Access(read, read.base), (read.base, ()))
        found = [self._ops[position] for position in self._neighbours.of(*whereabouts)]
        for ops in self._kinds[read.base].values():
            while ops and not loop.contains(ops[-1]):
                ops.pop()
            found += ops[-1:]
        return [op for op in dict.fromkeys(found) if op is not read and loop.contains(op)]


def _buffers_of(op: Operation) -> Iterable[Value | None]:
    """None stands for any."""
    effects = op.effects() if isinstance(op, Op) else None
    return [None] if effects is None else dict.fromkeys(effect.value for effect in effects)


def _only_reads(op: Operation) -> bool:
    effects = op.effects() if isinstance(op, Op) else None
    return effects is not None and all(effect.access is READ for effect in effects)


def _uses_other_views(op: Operation, read: vector.TransferRead, memory: ModRef, meetings: Meetings) -> bool:
    """Whether the op reaches the buffer only through other views, and never where the read does."""
    effects = op.effects() if isinstance(op, Op) else None
    if effects is None or any(effect.value in (None, read.base) for effect in effects):
        return False
    views = (effect.value for effect in effects if effect.value and memory.may_alias(effect.value, read.base))
    return not any(meetings.ever(Access(read, read.base), Access(op, view)) for view in views)


def _writes_back(write: vector.TransferWrite, read: vector.TransferRead) -> bool:
    """Whether the next iteration reads just what this one writes."""
    if write.block is not read.block or write.is_before(read) or write.base is not read.base:
        return False
    return can_carry(read, write)
