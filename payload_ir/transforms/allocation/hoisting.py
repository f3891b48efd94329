"""Moving allocations out of loops."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from payload_ir.analysis.buffers import CachedSummaries, Lifetimes, accessed
from payload_ir.analysis.control_flow.op_order import runs_one_region_once
from payload_ir.analysis.speculation import may_leave
from payload_ir.dialects import arith, memref, scf
from payload_ir.dialects.memref.allocation import AllocLike
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import ALLOCATE, Allocation, AllocationScope, CountingLoop, IsolatedFromAbove, Loop, RegionBranch
from payload_ir.schema.functions import FunctionLike
from payload_ir.transforms.allocation.enlarging import enlarge
from payload_ir.transforms.building.arith import index_constant
from payload_ir.transforms.building.entry_guards import (
    bound_operands,
    entry_condition,
    has_entry_condition,
    make_safe_to_leave,
)


def hoist_buffers_from_loops(rewriter: Rewriter, root: Operation, *, bounded: bool = False) -> None:
    """Moves allocations out of loop nests, as far as their operands and aliases allow.

    for %i {                   %a = alloc
      %a = alloc               for %i {
      use(%a)          ->        use(%a)
      dealloc %a               }
    }                          dealloc %a

    A buffer whose size may be sensible only if a loop runs has size 0 when it doesn't. With `bounded`, one whose size
    varies by iteration moves out at its largest, and a view takes its place.
    """
    summaries = rewriter.analyses[CachedSummaries]
    analyse = cache(lambda scope: Lifetimes(scope, summaries))
    for op in root.walk(Allocation):
        if (loop := _loop_around(op, op, root)) and (bounded or not _depends_on(op, loop)):
            lifetimes = analyse(op.enclosing(FunctionLike) or root.root)
            if lifetimes.can_run(op) and op.results[0] not in lifetimes.stored:
                _hoist_from_exits(rewriter, op, lifetimes, root)
                _hoist_from_loops(rewriter, op, lifetimes, root, bounded)


LOOP_HOISTING = define_pass("buffer-loop-hoisting")(hoist_buffers_from_loops)


def _hoist_from_exits(rewriter: Rewriter, op: Allocation, lifetimes: Lifetimes, root: Operation) -> None:
    """Out of each `scf.while` that passes the buffer on, though never to its next iteration.

    The last buffer is the loop's result, and keeps its free. Those of the earlier ones go.
    """
    (buffer,) = op.results
    while isinstance(loop := _loop_around(op, op, root), scf.While) and not _depends_on(op, loop):
        frees, before = lifetimes.own_deallocs(buffer), loop.regions[0]
        if frees is None or any(map(before.contains, frees)) or not lifetimes.leaves_only_at_exit(buffer, loop):
            return
        for free in filter(loop.contains, frees):
            rewriter.erase(free)
        rewriter.before(loop).move(op)


def _hoist_from_loops(rewriter: Rewriter, op: Allocation, lifetimes: Lifetimes, root: Operation, bounded: bool) -> None:
    buffer: Value = op.results[0]
    dealloc = lifetimes.sole_dealloc(buffer)
    if buffer in lifetimes.freed and (dealloc is None or _surely_with(dealloc).block is not _surely_with(op).block):
        return

    def holding_loops(allocation: Allocation) -> Iterator[Loop]:
        """Innermost first, for as long as the buffer lives within one iteration."""
        inner: Operation = allocation
        while (loop := _loop_around(inner, allocation, root)) and not lifetimes.leaves(buffer, loop):
            yield (inner := loop)

    moved, outermost = op, None
    if bounded and isinstance(op, memref.Alloc | memref.Alloca):
        with suppress(Refusal), rewriter.transaction():
            whole = enlarge(rewriter, op, [loop for loop in holding_loops(op) if _depends_on(op, loop)])
            if (outermost := _move_out(rewriter, whole, holding_loops(whole))) is None:
                raise Refusal("it can't leave at its largest size either", op.location)
            moved = whole
    outermost = outermost or _move_out(rewriter, op, holding_loops(op))
    if outermost is not None and dealloc is not None:
        rewriter.after(outermost).move(dealloc)
        rewriter.set_operand(dealloc, 0, moved.results[0])


def _move_out(rewriter: Rewriter, op: Allocation, loops: Iterable[Loop]) -> Loop | None:
    """Gives the last of the loops that it could leave."""
    outermost = None
    doubtful: list[Loop] = []
    for loop in loops:
        if _depends_on(op, loop) or any(loop.contains(each) for at in doubtful for each in bound_operands(at)):
            break
        if not may_leave(op, loop):
            if isinstance(op, AllocLike) and op.dynamic_sizes and has_entry_condition(loop):
                doubtful.append(loop)
            elif not (isinstance(loop, CountingLoop) and make_safe_to_leave(rewriter, [op], loop)):
                break
        outermost = loop
    if outermost is not None:
        rewriter.before(outermost).move(op)
        if isinstance(op, AllocLike):
            _empty_unless_entered(rewriter, op, doubtful)
    return outermost


def _empty_unless_entered(rewriter: Rewriter, op: AllocLike, loops: Iterable[Loop]) -> None:
    """Guarding the sizes, rather than the loops, lets the buffer leave a whole nest."""
    builder = rewriter.before(op)
    for loop in loops:
        runs, zero = entry_condition(builder, loop), index_constant(builder, 0)
        sizes = (arith.Select(condition=runs, true_value=size, false_value=zero) for size in op.dynamic_sizes)
        rewriter.update(op, dynamic_sizes=[builder.value(size) for size in sizes])


def _loop_around(inner: Operation, op: Allocation, root: Operation) -> Loop | None:
    """The sequential loop inside `root` whose iterations each run `inner` once, and which `op` might leave."""
    outer = _surely_with(inner, crosses_frames=bool(accessed(op, ALLOCATE)))
    loop = outer.parent
    if not isinstance(loop, Loop) or loop.is_parallel or loop.contains(root):
        return None
    return loop if all(len(region.blocks) == 1 for region in loop.regions) else None


def _surely_with(op: Operation, *, crosses_frames: bool = True) -> Operation:
    """The outermost op that runs this one exactly once, as an `scf.execute_region` does."""
    while isinstance(parent := op.parent, RegionBranch) and op.block is not None and op.block.is_entry:
        entries = [flow.target for flow in parent.flows() if flow.source is parent]
        is_barrier = isinstance(parent, IsolatedFromAbove) or (
            isinstance(parent, AllocationScope) and not crosses_frames
        )
        if is_barrier or entries != [op.block.region] or not runs_one_region_once(parent):
            break
        op = parent
    return op


def _depends_on(op: Allocation, loop: Loop) -> bool:
    return any(map(loop.contains, op.operands))
