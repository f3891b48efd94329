"""A plan in words: the remarks of `--explain-memory`, and the refusal of a plan that is over its limit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.diagnostics import Diagnostic, Refusal, Severity
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.allocation.planning.plan import ArenaPlan, MemoryPlan, PlannedBuffer, PlanObservers

_MOST_NAMED = 20
_PLACES = {"heap": "on the heap", "stack": "on the stack", "global": "in a global", "argument": "in an argument"}


def report_plans(rewriter: Rewriter) -> None:
    """From now on, the rewriter reports the remarks on each plan."""

    def report(plan: MemoryPlan) -> None:
        for remark in remarks(plan):
            rewriter.report(remark)

    rewriter.memo(PlanObservers).callbacks.append(report)


def remarks(plan: MemoryPlan) -> Iterator[Diagnostic]:
    for arena in plan.arenas:
        number = sum(len(buffer.held) for buffer in arena.buffers)
        message = (
            f"{arena_name(plan, arena)} takes {arena.size:,} bytes {_PLACES[arena.kind]}, "
            f"for {number:,} buffer{'s' * (number != 1)} of {arena.bytes_apart:,} bytes; "
            f"the lower bound is {arena.lower_bound:,} bytes"
        )
        yield Diagnostic(Severity.REMARK, message, arena.scope.location)
        yield from (_on_slots(buffer) for buffer in arena.buffers if buffer.slots > 1)
    yield from plan.unplanned


def as_remark(reason: Diagnostic) -> Diagnostic:
    return replace(reason, severity=Severity.REMARK, message=f"this buffer is not planned: {reason.message}")


def _on_slots(buffer: PlannedBuffer) -> Diagnostic:
    subject = "this buffer takes" if len(buffer.held) == 1 else f"this buffer and {len(buffer.held) - 1:,} more take"
    slots = f"one of {buffer.slots} slots of {buffer.size // buffer.slots:,} bytes"
    return Diagnostic(Severity.REMARK, f"{subject} {slots}, as an earlier one may still be alive", buffer.op.location)


def arena_name(plan: MemoryPlan, arena: ArenaPlan) -> str:
    owner = f"@{plan.function.sym_name}"
    if arena.scope is not plan.function:
        owner = f"each iteration of '{arena.scope.name}' in {owner}"
    space = arena.memory_space.value if isinstance(arena.memory_space, IntegerAttr) else arena.memory_space
    return f"the arena of {owner}" + ("" if space is None else f" in memory space {space}")


def over_limit(plan: MemoryPlan, nest: list[ArenaPlan], limit: int) -> Refusal:
    """`nest` is an arena, and then those around it."""
    size, peak = sum(arena.size for arena in nest), [buffer for arena in nest for buffer in arena.peak]
    needs = "needs" if len(nest) == 1 else "needs, with those around it,"
    message = f"{arena_name(plan, nest[0])} {needs} {size:,} bytes, which exceeds the limit of {limit:,}"
    refusal = Refusal(message, nest[0].scope.location)
    peak.sort(key=lambda buffer: -buffer.size)
    for buffer in peak[:_MOST_NAMED]:
        refusal.note(f"alive at the peak: {_describe(buffer)}", buffer.op.location)
    if rest := peak[_MOST_NAMED:]:
        refusal.note(f"alive at the peak: {len(rest):,} more, of {sum(each.size for each in rest):,} bytes together")
    if (bound := sum(buffer.size for buffer in peak)) > limit:
        return refusal.advise(f"no placement takes fewer than {bound:,} bytes; tile or fuse to shrink these buffers")
    return refusal.advise(f"these buffers take {bound:,} bytes, and the rest is alignment and gaps between buffers")


def _describe(buffer: PlannedBuffer) -> str:
    return f"'{buffer.type}', {buffer.size:,} bytes" + (f" in {buffer.slots} slots" if buffer.slots > 1 else "")
