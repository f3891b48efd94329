"""What ownership-based deallocation does before it adds any flag."""

from __future__ import annotations

from collections.abc import Container, Sequence

from payload_ir.analysis.buffers import (
    AliasAnalysis,
    CachedSummaries,
    Origin,
    buffers_among,
    shifts_address,
    viewed,
    without_views,
)
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.transforms.deallocation.arenas import needing_no_owner
from payload_ir.transforms.deallocation.driver import refuse_escapes, refuse_unordered_uses
from payload_ir.transforms.deallocation.helper_calls import inline_helper_calls
from payload_ir.transforms.deallocation.ownership import Ownership
from payload_ir.transforms.deallocation.reallocation import expand_reallocs
from payload_ir.transforms.deallocation.stripping import strip_deallocations


def prepare_for_flags(rewriter: Rewriter, functions: Sequence[FunctionLike]) -> None:
    """Leaves the freeing of each function's own buffers to this pass, and refuses what flags can't describe."""
    for function in functions:
        inline_helper_calls(rewriter, function)
        expand_reallocs(rewriter, function, emit_deallocs=False)
    summaries = rewriter.analyses[CachedSummaries]
    for function in functions:
        aliasing = summaries.aliasing(function)
        refuse_unordered_uses(aliasing)
        refuse_escapes(aliasing, summaries)
        for call in function.walk(CallLike):
            if any(Origin.HEAP in aliasing.origins(buffer) for buffer, _ in summaries.frees(call)):
                raise Refusal("the callee may free a buffer that this call passes", call.location)
        planned = needing_no_owner(function)
        _refuse_merged_windows(function, aliasing, planned)
        strip_deallocations(rewriter, aliasing, planned)


def _refuse_merged_windows(function: FunctionLike, aliasing: AliasAnalysis, planned: Container[Value]) -> None:
    """`bufferization.dealloc` tells allocations apart by address, which a `memref.view` changes."""
    windows = [buffer for buffer in aliasing.definitions if buffer.producer and shifts_address(buffer.producer)]
    windows = [buffer for buffer in windows if Origin.HEAP in aliasing.origins(buffer) and buffer not in planned]
    if not windows:
        return
    ownership = Ownership(aliasing)
    returned = aliasing.upstream(*(value for op in function.returns for value in op.operands))
    merged = dict.fromkeys(each for each in buffers_among(aliasing.downstream(*windows)) if viewed(each) is None)
    for buffer in merged:
        crosses_blocks = buffer.block and buffer.block.region and len(buffer.block.region.blocks) > 1
        if crosses_blocks or buffer in returned or _is_taken_over_by_address(buffer, merged, ownership):
            raise Refusal(
                "this may be a 'memref.view' of another buffer, so its address does not show who owns it",
                buffer.location,
            ).advise("--buffer-deallocation can follow such views")


def _is_taken_over_by_address(buffer: Value, merged: Container[Value], ownership: Ownership) -> bool:
    """Whether only addresses could show who owns the buffer. A direct view with one new owner needs none."""
    if (slot := ownership.slot_of(buffer)) is None or slot not in ownership.owning:
        return False
    inputs, aliasing = ownership.flow.inputs, ownership.aliasing
    rivals = (other for other in ownership.slots_at(slot.junction) if other != slot)
    return any(without_views(each) in merged for each in inputs(slot)) or any(
        any(map(aliasing.may_share_heap, inputs(slot), inputs(rival))) for rival in rivals
    )
