"""Splits the ops that do more than allocate or free one buffer."""

from __future__ import annotations

from payload_ir.analysis.buffers import FunctionSummaries, Origin
from payload_ir.analysis.buffers.summaries import MANUAL
from payload_ir.analysis.indices.bounds import largest_at
from payload_ir.dialects import bufferization, memref
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import FunctionLike
from payload_ir.transforms.deallocation.helper_calls import inline_helper_calls
from payload_ir.transforms.deallocation.lowering import lower_inline
from payload_ir.transforms.deallocation.reallocation import replace_by_copy


def spell_out_frees(rewriter: Rewriter, function: FunctionLike, summaries: FunctionSummaries) -> None:
    """Leaves frees of one buffer each, which can be erased or guarded by themselves."""
    inline_helper_calls(rewriter, function)
    for op in function.walk(bufferization.Dealloc):
        lower_inline(rewriter, op)
    for realloc in _temporary_reallocs(function, summaries):
        rewriter.after(realloc).insert(memref.Dealloc(memref=realloc.source))
        replace_by_copy(rewriter, realloc)


def _temporary_reallocs(function: FunctionLike, summaries: FunctionSummaries) -> list[memref.Realloc]:
    """Those that turn a buffer of the function into one of a bounded size, which is not returned."""
    reallocs = [op for op in function.walk(memref.Realloc) if MANUAL not in op.attributes]
    bounded = [op for op in reallocs if op.dynamic_size is None or largest_at(op.dynamic_size, op) is not None]
    if not bounded:
        return []
    aliasing = summaries.aliasing(function)
    returned = aliasing.upstream(*(value for op in function.returns for value in op.operands))
    return [op for op in bounded if aliasing.origins(op.source) is Origin.HEAP and op.result not in returned]
