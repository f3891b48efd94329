"""Freeing buffers as early as their block allows."""

from __future__ import annotations

from payload_ir.analysis.buffers import CachedSummaries, Lifetimes, accessed
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import ALLOCATE
from payload_ir.schema.functions import FunctionLike


@define_pass("optimize-allocation-liveness")
def optimize_allocation_liveness(rewriter: Rewriter, root: Operation) -> None:
    """Moves each deallocation up to just after the last use of its buffer, within their block.

    use(%a)                use(%a)
    use(%b)        ->      dealloc %a
    dealloc %a             use(%b)
    """
    summaries = rewriter.analyses[CachedSummaries]
    for function in root.walk(FunctionLike):
        lifetimes = Lifetimes(function, summaries)
        for op in lifetimes.aliasing.flow.ops:
            for buffer in accessed(op, ALLOCATE):
                _shorten(rewriter, op, buffer, lifetimes)


def _shorten(rewriter: Rewriter, op: Operation, buffer: Value, lifetimes: Lifetimes) -> None:
    dealloc, block = lifetimes.sole_dealloc(buffer), op.block
    if dealloc is None or block is None or dealloc.block is not block or buffer in lifetimes.stored:
        return
    last = op
    for user in lifetimes.users(buffer):
        if (peer := block.ancestor_of(user)) is None:
            return
        if peer is not dealloc and last.is_before(peer):
            last = peer
    if last.is_before(dealloc):
        rewriter.after(last).move(dealloc)
