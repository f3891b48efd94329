"""The short way through `buffer-deallocation-pipeline`, for code in which no buffer changes its owner.

There every ownership flag is a constant. The pipeline would make the flags, fold them away again, and leave each
buffer freed at the end of the block that allocates it. This puts those deallocations there at once.
"""

from __future__ import annotations

from payload_ir.analysis.buffers import accessed, is_buffer, shifts_address, viewed, without_views
from payload_ir.analysis.buffers.accesses import stored_by
from payload_ir.analysis.buffers.summaries import MANUAL
from payload_ir.dialects import arith, memref
from payload_ir.ir.graph import Operation, Value, children_of
from payload_ir.ir.types import i1
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import (
    ALLOCATE,
    FREE,
    Allocation,
    AsyncStart,
    Cast,
    ConditionalFree,
    GlobalAccess,
    Op,
    ReturnLike,
    SharesMemory,
)
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.schema.traits import GraphRegions, Terminator
from payload_ir.transforms.canonicalization.driver import apply_patterns_to_ops, canonicalize
from payload_ir.transforms.canonicalization.tables import CANONICALIZATION
from payload_ir.transforms.cleanup.cse import eliminate_common_subexpressions

_HANDS_ON = (Terminator, CallLike, AsyncStart, SharesMemory, Cast)


def scoped_buffers(root: Operation) -> list[Value] | None:
    """The buffers to free, if each one inside `root` either dies in its own block or is plainly returned."""
    buffers: list[Value] = []
    for function in _functions(root):
        if not isinstance(function, FunctionLike) or (found := _scoped_in(function)) is None:
            return None
        buffers += found
    return buffers


def deallocate_by_scope(rewriter: Rewriter, root: Operation, buffers: list[Value]) -> None:
    """Frees the scoped buffers of code that is canonical, and leaves it as the long way would.

    %a = alloc          %a = alloc
    use(%a)       ->    use(%a)
    other()             other()
    return              dealloc %a
                        return
    """
    touched: list[Operation] = []
    for buffer in buffers:
        assert buffer.producer is not None and buffer.block is not None
        touched += buffer.producer, rewriter.before(buffer.block.terminator).insert(memref.Dealloc(memref=buffer))
    changed = eliminate_common_subexpressions(rewriter, root)
    if changed or apply_patterns_to_ops(rewriter, touched, CANONICALIZATION).changed:
        canonicalize(rewriter, root)


def _functions(op: Operation) -> list[Operation]:
    """With whatever else has operands or results, outside any function."""
    if isinstance(op, FunctionLike) or op.operands or op.results:
        return [op]
    return [each for child in children_of(op) for each in _functions(child)]


def _scoped_in(function: FunctionLike) -> list[Value] | None:
    if len(function.body.blocks) > 1:
        return None
    allocated: dict[Value, None] = {}
    returned: set[Value] = set()
    for op in function.body.walk():
        if not _is_plain(op):
            return None
        if isinstance(op, Allocation) and accessed(op, ALLOCATE):
            allocated[op.results[0]] = None
        elif buffers := [without_views(operand) for operand in op.operands if is_buffer(operand)]:
            if isinstance(op, ReturnLike) and op.parent is function:
                returned.update(buffers)
            elif not _only_uses(op, borrowed=allocated.keys().isdisjoint(buffers)):
                return None
    return [each for each in allocated if each not in returned] if returned <= allocated.keys() else None


def _is_plain(op: Operation) -> bool:
    """Whether the op is structured control flow, if it has regions, and each buffer that it defines has one source."""
    if not isinstance(op, Op) or MANUAL in op.attributes:
        return False
    for region in op.regions:
        if len(region.blocks) > 1 or any(is_buffer(each) for block in region.blocks for each in block.arguments):
            return False
        if region.blocks and (last := region.entry.last) and not _runs_in_order(op, last):
            return False
    for result in op.results:
        if is_buffer(result) and not isinstance(op, Allocation | GlobalAccess):
            if viewed(result) is None or shifts_address(op):
                return False
        elif result.type is i1 and isinstance(op, arith.Constant):  # the flags would change the order of constants
            return False
    return True


def _runs_in_order(op: Operation, last_inside: Operation) -> bool:
    return isinstance(last_inside, Terminator) and not isinstance(op, FunctionLike | GraphRegions)


def _only_uses(op: Operation, borrowed: bool) -> bool:
    """Whether the op neither frees its buffers, nor keeps one that the function owns."""
    if isinstance(op, CallLike) and borrowed:
        return True
    effects = op.effects() if isinstance(op, Op) else None
    if effects is None or isinstance(op, ConditionalFree) or any(effect.access is FREE for effect in effects):
        return False
    if borrowed or (op.results and viewed(op.results[0])):
        return True
    is_storable = len([operand for operand in op.operands if is_buffer(operand)]) > 1
    return not isinstance(op, _HANDS_ON) and not (is_storable and any(map(is_buffer, stored_by(op))))
