"""`buffer_deallocation`: frees every heap buffer exactly once, after its last use."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from payload_ir.analysis.buffers import AliasAnalysis, CachedSummaries, FunctionSummaries, Origin, is_buffer
from payload_ir.analysis.control_flow.dominance import is_graph
from payload_ir.dialects import scf
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import AsyncStart, ReturnLike
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.transforms.deallocation.copies import Copies
from payload_ir.transforms.deallocation.emission import carry_out
from payload_ir.transforms.deallocation.helper_calls import inline_helper_calls
from payload_ir.transforms.deallocation.ownership import Ownership
from payload_ir.transforms.deallocation.placement import plan_deallocation
from payload_ir.transforms.deallocation.rewiring import edges_split
from payload_ir.transforms.deallocation.stripping import strip_deallocations

Strategy = Literal["auto", "clone", "ownership"]


@define_pass("buffer-deallocation")
def buffer_deallocation(rewriter: Rewriter, root: Operation, *, strategy: Strategy = "auto") -> None:
    """Frees every heap buffer exactly once, after its last use.

    %a = alloc             %a = alloc
    use(%a)        ->      use(%a)
    other()                dealloc %a
                           other()
    """
    with rewriter.transaction():
        for refusal in deallocate(rewriter, root.walk(FunctionLike), strategy).values():
            raise refusal


def deallocate(
    rewriter: Rewriter, functions: Sequence[FunctionLike], strategy: Strategy = "auto"
) -> dict[FunctionLike, Refusal]:
    """Frees the buffers of each function where it can, and returns the reason for each where it can't."""
    summaries, targets, refused = rewriter.analyses[CachedSummaries], set(functions), {}
    summaries.forget_with_callers(functions)  # or they would be skipped
    for function in summaries.callees_first(functions):
        if function in targets and any(is_buffer(result) for op in function.walk() for result in op.results):
            try:
                with rewriter.transaction():
                    _deallocate_in(rewriter, function, strategy, summaries)
            except Refusal as refusal:
                refused[function] = refusal
            summaries.forget(function)
    return refused


def _deallocate_in(
    rewriter: Rewriter, function: FunctionLike, strategy: Strategy, summaries: FunctionSummaries
) -> None:
    inline_helper_calls(rewriter, function)
    with edges_split(rewriter, function):
        aliasing = summaries.aliasing(function)
        refuse_unordered_uses(aliasing)
        if strip_deallocations(rewriter, aliasing):
            aliasing = summaries.aliasing(function)
        if _add_missing_arms(rewriter, aliasing, summaries):
            aliasing = summaries.aliasing(function)
        refuse_escapes(aliasing, summaries)
        ownership = Ownership(aliasing)
        if strategy != "ownership" and _should_copy(copies := Copies(ownership, summaries), strategy):
            copies.insert(rewriter)
            ownership = Ownership(summaries.aliasing(function))
        carry_out(rewriter, plan_deallocation(ownership, summaries), ownership.aliasing, summaries)


def _add_missing_arms(rewriter: Rewriter, aliasing: AliasAnalysis, summaries: FunctionSummaries) -> bool:
    """Where a callee frees a buffer under a condition, the other path needs a place to do the same."""
    skippable = dict.fromkeys(
        op
        for call in aliasing.flow.ops
        if isinstance(call, CallLike)
        for buffer, _ in summaries.frees(call)
        if Origin.HEAP in aliasing.origins(buffer)
        for op in call.ancestors()
        if isinstance(op, scf.If) and not op.regions[1].blocks and not op.contains(buffer)
    )
    for op in skippable:
        rewriter.at_end(rewriter.add_block(op.regions[1])).insert(scf.Yield())
    return bool(skippable)


def _should_copy(copies: Copies, strategy: Strategy) -> bool:
    if strategy == "auto" and any(map(copies.is_in_loop, copies.needed)):
        return False
    objection = next(filter(None, map(copies.objection, copies.needed)), None)
    if objection and strategy == "clone":
        raise objection
    return bool(copies.needed) and not objection


def refuse_escapes(aliasing: AliasAnalysis, summaries: FunctionSummaries) -> None:
    """Refuses a heap buffer that is stored in memory, as its last use can't be known."""
    for op in aliasing.flow.ops:
        for stored in summaries.stores(op, aliasing):
            if Origin.HEAP in aliasing.origins(stored):
                behind = aliasing.upstream(stored)
                allocation = next(each for each in behind if Origin.HEAP in aliasing.definitions[each].origin)
                if isinstance(op, AsyncStart):
                    raise Refusal("a DMA may be in flight when its buffer goes out of scope", op.location).advise(
                        "wait for it in the same block, or allocate the buffer at the top of the function that waits"
                    )
                if isinstance(op, ReturnLike) or op in aliasing.references.escaping:
                    raise (
                        Refusal("an address or a cast of a buffer may outlive the buffer's scope", op.location)
                        .note("the buffer is allocated here", allocation.location)
                        .advise("pass the buffer itself, or mark it 'bufferization.manual_deallocation' and free it")
                    )
                how = "the callee stores it" if isinstance(op, CallLike) else "it is stored here"
                raise (
                    Refusal("a buffer escapes into memory, where its later uses can't be followed", allocation.location)
                    .note(f"the buffer escapes: {how}", op.location)
                    .advise("mark the allocation with 'bufferization.manual_deallocation', and free it yourself")
                )


def refuse_unordered_uses(aliasing: AliasAnalysis) -> None:
    """The region of an unknown op may be a graph, where a use can come before its definition."""
    for buffer in aliasing.definitions:
        op, block = buffer.producer, buffer.block
        if op and block and block.region and is_graph(block.region):
            for peer in filter(None, map(block.ancestor_of, buffer.users)):
                if not op.is_before(peer):
                    raise Refusal("this uses a buffer before its definition, so it has no last use", peer.location)
