"""Moving small buffers that nothing frees from the heap to the stack."""

from __future__ import annotations

from payload_ir.analysis.buffers import CachedSummaries, Lifetimes
from payload_ir.analysis.control_flow.block_order import cyclic_blocks
from payload_ir.analysis.control_flow.op_order import runs_one_region_once
from payload_ir.dialects import memref
from payload_ir.ir.data_layout import buffer_bytes
from payload_ir.ir.graph import Block, Operation
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import AllocationScope
from payload_ir.schema.functions import FunctionLike


@define_pass("promote-buffers-to-stack")
def promote_buffers_to_stack(
    rewriter: Rewriter, root: Operation, *, max_alloc_size_in_bytes: int = 1024, max_rank_of_allocated_memref: int = 1
) -> None:
    """Allocates small buffers on the stack, if nothing frees them and they stay in their scope."""
    summaries = rewriter.analyses[CachedSummaries]
    for function in root.walk(FunctionLike):
        lifetimes = Lifetimes(function, summaries)
        flow = lifetimes.aliasing.flow
        regions = dict.fromkeys(block.region for block in flow.blocks if block.region)
        cyclic = {block for region in regions for block in cyclic_blocks(region)}
        promoted = [
            op
            for op in flow.ops
            if isinstance(op, memref.Alloc) and _is_small(op, max_alloc_size_in_bytes, max_rank_of_allocated_memref)
            if _can_promote(op, lifetimes, cyclic)
        ]
        for op in promoted:
            rewriter.replace(op, memref.Alloca.create(op.operands, op.result_types, dict(op.attributes)))


def _is_small(op: memref.Alloc, most_bytes: int, highest_rank: int) -> bool:
    type = op.result.type_as(MemRefType)
    if not type.is_static:
        return type.rank <= highest_rank and all(isinstance(size.producer, memref.Rank) for size in op.operands)
    size = buffer_bytes(type)
    return size is not None and size <= most_bytes


def _can_promote(op: memref.Alloc, lifetimes: Lifetimes, cyclic: set[Block]) -> bool:
    """A stack buffer lives until its allocation scope ends, so in a loop that is no scope the stack would pile up."""
    if op.result in lifetimes.freed or op.result in lifetimes.stored:
        return False
    inner: Operation = op
    while inner.block not in cyclic and (parent := inner.parent) is not None:
        if isinstance(parent, AllocationScope):
            return not lifetimes.leaves(op.result, parent)
        if not runs_one_region_once(parent):
            return False
        inner = parent
    return False
