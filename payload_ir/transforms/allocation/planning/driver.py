"""`plan_memory`: one allocation for all the temporaries of a function."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import count

from payload_ir.analysis.buffers import AliasAnalysis, CachedSummaries, FunctionSummaries, accessed
from payload_ir.analysis.buffers.arenas import is_arena
from payload_ir.analysis.buffers.calls import CallGraph
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import post_order
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import ALLOCATE, AllocationScope
from payload_ir.schema.functions import FunctionLike
from payload_ir.transforms.allocation.byte_views import MOST_BYTES_ON_STACK
from payload_ir.transforms.allocation.planning.arenas import Arenas
from payload_ir.transforms.allocation.planning.explanations import as_remark, over_limit
from payload_ir.transforms.allocation.planning.layout import lay_out
from payload_ir.transforms.allocation.planning.lifetimes import LiveRanges
from payload_ir.transforms.allocation.planning.plan import ArenaKind, ArenaPlan, MemoryPlan, PlanObservers
from payload_ir.transforms.allocation.planning.preparation import spell_out_frees
from payload_ir.transforms.allocation.planning.rewriting import free_unless_planned, replace_by_views
from payload_ir.transforms.allocation.planning.temporaries import Temporaries, Temporary
from payload_ir.transforms.deallocation.stripping import erase_deallocations


@define_pass("plan-memory")
def plan_memory(rewriter: Rewriter, root: Operation, *, arena: ArenaKind = "heap", limit: int | None = None) -> None:
    """Gives the temporaries of each function offsets in one arena, where those never alive together share bytes.

    %a = alloc : 64 bytes          %arena = alloc : 96 bytes
    %b = alloc : 32 bytes          %a = view %arena[0]
    use(%a, %b)              ->    %b = view %arena[64]
    %c = alloc : 48 bytes          use(%a, %b)
    use(%b, %c)                    %c = view %arena[0]
                                   use(%b, %c)
                                   dealloc %arena
    """
    plan_functions(rewriter, root.walk(FunctionLike), arena, limit)


def plan_functions(rewriter: Rewriter, functions: Sequence[FunctionLike], kind: ArenaKind, limit: int | None) -> None:
    """Plans them all, or raises a `Refusal` and changes none."""
    if not functions:
        return
    if limit is not None and limit < 0:
        raise Refusal(f"the limit is a number of bytes, and can't be {limit}", functions[0].location)
    summaries = rewriter.analyses[CachedSummaries]
    calls = summaries.call_graph(functions[0])
    arenas = Arenas(rewriter, calls, functions[0].root, has_limit=limit is not None)
    planner = _Planner(rewriter, summaries, arenas, kind, limit)
    with rewriter.transaction():
        plans = [planner.plan(each) for each in (_callees_first(functions, calls) if kind == "argument" else functions)]
    for plan in plans:
        for observer in rewriter.memo(PlanObservers).callbacks:
            observer(plan)


def _callees_first(functions: Sequence[FunctionLike], calls: CallGraph) -> list[FunctionLike]:
    """Then the arena that a call passes becomes a part of the caller's."""

    def callees(caller: FunctionLike) -> list[FunctionLike]:
        return [callee for call in calls.calls_in(caller) for callee in calls.callees(call)]

    return list(filter(set(functions).__contains__, post_order(functions, callees)))


class _Planner:
    def __init__(
        self, rewriter: Rewriter, summaries: FunctionSummaries, arenas: Arenas, kind: ArenaKind, limit: int | None
    ) -> None:
        self._rewriter, self._summaries, self._arenas = rewriter, summaries, arenas
        self._kind, self._limit = kind, limit

    def plan(self, function: FunctionLike) -> MemoryPlan:
        """Where that would gain nothing, the function stays exactly as it is."""
        plan = MemoryPlan(function, [], [])
        if any(accessed(op, ALLOCATE) for op in function.walk()):
            with suppress(_NothingToGain), self._rewriter.transaction():
                self._carry_out(plan)
        return plan

    def _carry_out(self, plan: MemoryPlan) -> None:
        rewriter, function = self._rewriter, plan.function
        spell_out_frees(rewriter, function, self._summaries)
        aliasing = self._summaries.aliasing(function)
        temporaries = Temporaries(aliasing, self._summaries)
        plan.unplanned.extend(map(as_remark, temporaries.unplanned))
        needless_frees, shared_frees = temporaries.frees()
        if needless_frees:  # they and their flags would keep buffers alive
            erase_deallocations(rewriter, needless_frees, aliasing.flow)
            aliasing = self._summaries.aliasing(function)
        ranges = LiveRanges(aliasing, [each.op for each in temporaries.found])
        groups: dict[tuple[Operation, Attribute | None], list[Temporary]] = defaultdict(list)
        for each in temporaries.found:
            groups[each.scope, each.op.results[0].type_as(MemRefType).memory_space].append(each)
        for (scope, _), group in groups.items():
            arena = lay_out(group, self._kind, aliasing, ranges)
            plan.arenas.append(arena if scope is function else arena._replace(kind=_kind_for_iteration(arena)))
        self._check_limit(plan)
        if all(map(_is_done, plan.arenas)):
            raise _NothingToGain
        self._rewrite(plan, aliasing, shared_frees)

    def _check_limit(self, plan: MemoryPlan) -> None:
        """An iteration of a parallel loop needs its own arena as well as those around it."""
        if self._limit is None:
            return
        arenas = {(arena.scope, arena.memory_space): arena for arena in plan.arenas}
        for scope, space in arenas:
            nest = [arenas[op, space] for op in (scope, *scope.ancestors()) if (op, space) in arenas]
            if sum(arena.size for arena in nest) > self._limit:
                raise over_limit(plan, nest, self._limit)

    def _rewrite(self, plan: MemoryPlan, aliasing: AliasAnalysis, shared_frees: list[Operation]) -> None:
        rewriter, numbers = self._rewriter, count()
        homes: dict[Value, dict[Value, Operation]] = defaultdict(dict)
        """The arenas in which each family of buffers has members, and their scopes."""
        families = [aliasing.family(free.operands[0]) for free in shared_frees]
        for arena in plan.arenas:
            builder = rewriter.at_start(arena.scope.regions[0].entry)
            builder.location = arena.scope.location
            memory = self._arenas.make(builder, arena)
            for buffer in arena.buffers:
                homes[aliasing.family(buffer.op.results[0])][memory] = arena.scope
                replace_by_views(rewriter, buffer, memory, numbers)
        for free, family in zip(shared_frees, families, strict=True):
            free_unless_planned(rewriter, free, [it for it, scope in homes[family].items() if scope.contains(free)])
        for arena in plan.arenas:
            if arena.kind == "argument":
                self._arenas.pass_to(plan.function, arena)


def _kind_for_iteration(arena: ArenaPlan) -> ArenaKind:
    """Iterations can't share a global or an argument. Whoever asks for one wants no `malloc`, so the stack is next."""
    if arena.kind in ("heap", "stack"):
        return arena.kind
    fits = arena.size <= MOST_BYTES_ON_STACK and arena.memory_space is None
    return "stack" if fits and isinstance(arena.scope, AllocationScope) else "heap"


class _NothingToGain(Exception):
    pass


def _is_done(arena: ArenaPlan) -> bool:
    """Whether it would hold nothing but the arena of an earlier plan."""
    return arena.kind == "heap" and len(arena.buffers) == 1 and is_arena(arena.buffers[0].op)
