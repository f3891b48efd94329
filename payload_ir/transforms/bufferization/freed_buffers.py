"""A tensor keeps its contents when the buffer that it came from dies. After bufferization only a copy does.

%t = bufferization.to_tensor %m          %t = bufferization.to_tensor %m
memref.dealloc %m                  ->    %copy = bufferization.alloc_tensor() copy(%t)
%x = tensor.extract %t[%i]               memref.dealloc %m
                                         %x = tensor.extract %copy[%i]
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from payload_ir.analysis.buffers import accessed, without_views
from payload_ir.analysis.buffers.calls import CallGraph
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.dialects import bufferization, func, memref, tensor
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.ir.reachability import blocks_after, reachable_from
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import ALLOCATE_ON_STACK
from payload_ir.schema.interfaces import exits
from payload_ir.schema.traits import AllocationScope
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.options import Options
from payload_ir.transforms.bufferization.tensors import tensors


def copy_out_of_freed_buffers(rewriter: Rewriter, root: Operation, options: Options) -> None:
    """Copies the tensors that are used after their buffer is freed, or after the scope of their stack buffer ends."""
    views: dict[Value, list[bufferization.ToTensor]] = {}
    for view in root.walk(bufferization.ToTensor):
        views.setdefault(without_views(view.buffer), []).append(view)
    ends: list[tuple[Operation, Value]] = [(free, without_views(free.memref)) for free in root.walk(memref.Dealloc)]
    ends += ((end, buffer) for buffer in views for end in _ends_of_scope(buffer) if root.contains(end))
    ends += _returns_to_owners(views, root)
    dominance = Dominance()
    for end, buffer in ends:
        for view in views.get(buffer, ()):
            _copy_late_uses(rewriter, view, end, TensorFlow(options), dominance)


def _ends_of_scope(buffer: Value) -> list[Operation]:
    op = buffer.producer
    scope = op.enclosing(AllocationScope) if op and buffer in accessed(op, ALLOCATE_ON_STACK) else None
    return [end for region in scope.regions if region.contains(buffer) for end in exits(region)] if scope else []


def _returns_to_owners(buffers: Iterable[Value], root: Operation) -> Iterator[tuple[Operation, Value]]:
    """A caller may free or write the buffer that it passed, as soon as the call is over."""
    calls = cache(lambda: CallGraph(root.root))
    for buffer in buffers:
        if isinstance(function := buffer.definer, func.Func) and buffer.block is function.body.entry:
            ends = (end for end in function.returns if root.contains(end) and tensors(end.operands))
            yield from ((end, buffer) for end in ends if calls().is_referenced(function))


def _copy_late_uses(
    rewriter: Rewriter, view: bufferization.ToTensor, end: Operation, flow: TensorFlow, dominance: Dominance
) -> None:
    def is_late(op: Operation) -> bool:
        return _may_follow(op, end, view) if isinstance(end, memref.Dealloc) else op is end

    def is_served(use: Use) -> bool:
        """Whether a copy right before the end, or before an earlier use, would do. Unranked tensors have none."""
        if not isinstance(use.value.type, TensorType):
            return False
        comes_after = use.op is end or dominance.precedes(end, use.op)
        return not is_late(use.op) or (comes_after and dominance.is_available(use.value, end))

    copies: dict[tuple[Value, Operation], Value] = {}
    late = list(_late_uses(view.result, is_late, flow))
    if not isinstance(view.result.type, TensorType):
        late = [use for use in late if isinstance(use.value.type, TensorType)]
    if not all(map(is_served, late)):
        # No place near the free serves all uses, as when the buffer is freed on some paths only.
        copy = rewriter.after(view).value(_copy_of(view.result))
        rewriter.replace_uses(view.result, copy, lambda use: use.op is not copy.producer)
        return
    for use in late:
        key = use.value, (place := end if is_late(use.op) else use.op)
        if key not in copies:
            copies[key] = rewriter.before(place).value(_copy_of(use.value))
        rewriter.set_operand(use.op, use.position, copies[key])


def _copy_of(value: Value) -> Operation:
    return bufferization.AllocTensor(dynamic_sizes=(), copy=value, result_types=[value.type])


def _late_uses(start: Value, is_late: Callable[[Operation], bool], flow: TensorFlow) -> Iterator[Use]:
    """The uses of a tensor and its aliases that come too late, or that take a buffer which is then used too late."""

    def is_spoiled(use: Use) -> bool:
        return is_late(use.op) or any(map(is_late, flow.model(use.op).readers))

    def aliases(value: Value) -> list[Value]:
        return [alias.value for use in value.uses if not is_spoiled(use) for alias in flow.aliases(use)]

    for value in reachable_from([start], aliases):
        yield from (use for use in value.uses if is_spoiled(use) and _needs_buffer(use, flow))


def _may_follow(op: Operation, free: Operation, view: Operation) -> bool:
    """Whether the op may run after the free, on a tensor that the view gave before it."""
    for outer in (free, *free.ancestors()):
        block = outer.block
        if block is None or block.region is None or (outer is not free and outer.contains(view)):
            return False
        if not block.region.contains(op):
            continue
        peer = next(each for each in (op, *op.ancestors()) if each.block and each.block.region is block.region)
        if peer.block is not block:
            return peer.block is not view.block and any(peer.block is b for b in blocks_after(block, view.block))
        is_new = (made := block.ancestor_of(view)) is not None and outer.is_before(made)
        return outer.is_before(peer) and not is_new
    return False


def _needs_buffer(use: Use, flow: TensorFlow) -> bool:
    """Whether the op will access the buffer. One that stays on tensors, as a `func.return` may, will not."""
    return flow.is_bufferizable(use.op) and not isinstance(use.op, tensor.Dim)
