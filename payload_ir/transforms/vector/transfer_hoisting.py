"""Keeps a vector in a loop-carried value, in place of reading and writing its buffer in every iteration."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.buffers import ModRef
from payload_ir.analysis.indices.footprints import Access, Meetings, is_transfer_beside
from payload_ir.analysis.indices.trip_counts import surely_runs, trip_count
from payload_ir.analysis.vector.transfers import can_carry
from payload_ir.dialects import func, vector
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import READ, Op
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.transforms.building.control import carry_one_more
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
        changed, memory = False, ModRef(function, rewriter.analyses)
        for read in function.walk(vector.TransferRead):
            loop = read.parent
            if isinstance(loop, CountingLoop) and _may_leave(loop, only_if_loop_runs):
                changed |= _hoist(rewriter, read, loop, memory)


def _may_leave(loop: CountingLoop, only_if_loop_runs: bool) -> bool:
    return surely_runs(loop) if only_if_loop_runs else not trip_count(loop).never


def _hoist(rewriter: Rewriter, read: vector.TransferRead, loop: CountingLoop, memory: ModRef) -> bool:
    if not isinstance(read.base.type, MemRefType) or (sources := invariant_sources([read], loop)) is None:
        return False
    others = [op for op in loop.walk() if op is not read and memory.may_touch(op, read.base)]
    meetings = Meetings(loop)
    others = [op for op in others if not _uses_other_views(op, read, memory, meetings)]
    if all(map(_only_reads, others)):
        return _move_before(rewriter, read, loop, sources)
    others = [op for op in others if not is_transfer_beside(op, read)]
    if len(others) != 1 or not isinstance(write := others[0], vector.TransferWrite) or not _writes_back(write, read):
        return False
    if not _move_before(rewriter, read, loop, [*sources, write]):
        return False
    _carry(rewriter, loop, read, write)
    return True


def _move_before(rewriter: Rewriter, read: Operation, loop: CountingLoop, companions: Sequence[Operation]) -> bool:
    """`companions` leave the loop too: the ops that compute the operands, and the write."""
    if not make_safe_to_leave(rewriter, [read, *companions], loop):
        return False
    if any(map(loop.contains, read.operands)):
        hoist_loop_invariants(rewriter, loop)
    rewriter.before(loop).move(read)
    return True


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


def _carry(rewriter: Rewriter, loop: CountingLoop, read: vector.TransferRead, write: vector.TransferWrite) -> None:
    carrying = carry_one_more(rewriter, loop, read.vector, write.vector)
    rewriter.replace_uses(read.vector, carrying.iter_args[-1], lambda use: use.op is not carrying)
    rewriter.after(carrying).move(write)
    rewriter.update(write, vector=carrying.results[-1])
