"""Takes out the deallocations that a function has, with the flags that served them, so that all can be placed anew.

This undoes exactly what `emission` adds, which is why a second run gives the same result.
"""

from __future__ import annotations

from collections.abc import Container, Iterable

from payload_ir.analysis.buffers import AliasAnalysis, Origin, is_buffer, viewed
from payload_ir.analysis.buffers.frees import frees_only_new
from payload_ir.analysis.buffers.summaries import MANUAL
from payload_ir.analysis.control_flow.junctions import Junction, Slot, ValueFlow
from payload_ir.dialects import bufferization, memref, scf
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import GlobalAccess
from payload_ir.schema.traits import has_no_effects
from payload_ir.transforms.deallocation.lowering import lower_inline
from payload_ir.transforms.deallocation.rewiring import remove_slots

_Node = Operation | Slot


def strip_deallocations(rewriter: Rewriter, aliasing: AliasAnalysis, kept: Container[Value] = ()) -> bool:
    """Leaves those of the `kept` buffers, and of any that the function never allocates. Says whether it changed any."""
    function = aliasing.flow.scope

    def may_be_ours(buffer: Value) -> bool:
        return Origin.HEAP in aliasing.origins(buffer) and buffer not in kept

    ops = [op for op in aliasing.flow.ops if MANUAL not in op.attributes]
    compound = [op for op in ops if isinstance(op, bufferization.Dealloc) and any(map(may_be_ours, op.memrefs))]
    for each in compound:
        lower_inline(rewriter, each)
    flow = ValueFlow(function) if compound else aliasing.flow
    plain = (op for op in flow.ops if isinstance(op, memref.Dealloc) and MANUAL not in op.attributes)
    deallocs = [op for op in plain if may_be_ours(op.operands[0])]
    for op in deallocs:
        if not frees_only_new(op, op.operands[0], aliasing):
            raise Refusal("this frees a buffer that the function allocates on some paths only", op.location).advise(
                "remove it, or mark it and the allocations with 'bufferization.manual_deallocation'"
            )
    erase_deallocations(rewriter, deallocs, flow)
    return bool(deallocs)


def erase_deallocations(rewriter: Rewriter, deallocs: Iterable[Operation], flow: ValueFlow) -> None:
    """Also erases the conditions, flags and addresses that served only these."""
    orphaned = [operand for op in deallocs for operand in _erase_with_guard(rewriter, op)]
    _erase_unneeded(rewriter, orphaned, flow)


def _erase_with_guard(rewriter: Rewriter, dealloc: Operation) -> list[Value]:
    """Gives the values that lose a use."""
    guard = dealloc.parent
    rewriter.erase(dealloc)
    if isinstance(guard, scf.If) and not guard.results and _is_empty(guard):
        rewriter.erase(guard)
        return [*dealloc.operands, *guard.operands]
    return list(dealloc.operands)


def _is_empty(op: Operation) -> bool:
    return all(block.first is block.last for region in op.regions for block in region.blocks)


def _erase_unneeded(rewriter: Rewriter, orphaned: list[Value], flow: ValueFlow) -> None:
    """Erases the ops and slots that only computed these values, even those that feed each other round a loop."""
    slots_sent = flow.slots_sent()

    def definers(values: Iterable[Value]) -> Iterable[_Node]:
        for value in values:
            op = value.producer
            if is_buffer(value) and viewed(value) is None and not isinstance(op, GlobalAccess):
                continue
            if value in flow.slot_of:
                yield flow.slot_of[value]
            elif op is not None and not op.regions and has_no_effects(op):
                yield op

    def behind(node: _Node) -> Iterable[_Node]:
        return definers(map(node.passed_by, node.junction.senders) if isinstance(node, Slot) else node.operands)

    def is_used_elsewhere(node: _Node) -> bool:
        values = node.receivers if isinstance(node, Slot) else node.results
        return any(slots_sent.get(use, use.op) not in candidates for value in values for use in value.uses)

    candidates = reachable_from(definers(orphaned), behind)
    needed = reachable_from(filter(is_used_elsewhere, candidates), behind)
    unneeded = [node for node in candidates if node not in needed]
    removals: dict[Junction, set[int]] = {}
    for slot in unneeded:
        if isinstance(slot, Slot):
            removals.setdefault(slot.junction, set()).add(slot.position)
    remove_slots(rewriter, removals, [op for op in unneeded if isinstance(op, Operation)])
