"""What the deallocations that a function already has can free, given the ownership flags that guard them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from payload_ir.analysis.buffers.accesses import only_frees
from payload_ir.analysis.buffers.aliasing import AliasAnalysis, Origin
from payload_ir.analysis.control_flow.junctions import ValueFlow
from payload_ir.dialects import arith, scf
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import explore
from payload_ir.schema import ConditionalFree, SelectLike
from payload_ir.schema.functions import CallLike
from payload_ir.schema.mixed import constant_int


def frees_only_new(op: Operation, buffer: Value, aliasing: AliasAnalysis) -> bool:
    """Whether the op frees only what the function allocates. A call's result is assumed to be new if it is freed."""

    def sources(value: Value) -> Iterable[Value]:
        is_new = isinstance(value.producer, CallLike) and Origin.HEAP in aliasing.definitions[value].origin
        return () if is_new else aliasing.sources(value)

    if Origin.HEAP not in (origins := aliasing.origins(buffer)):
        return False
    if origins is Origin.HEAP or _is_guarded(op):
        return True
    defined = (aliasing.definitions[value].origin for value in explore([buffer], sources))
    return all(not origin or Origin.HEAP in origin for origin in defined)


def _is_guarded(op: Operation) -> bool:
    """Whether a condition decides on the op, as where a flag says that a buffer is owned."""
    if isinstance(op, ConditionalFree) or (only_frees(op) and isinstance(op.parent, scf.If)):
        return True
    assert op.block is not None
    is_alone = op.previous is None and op.next is op.block.last
    sources = op.block.predecessors
    return is_alone and (isinstance(op.parent, scf.If) or (len(sources) == 1 and len(sources[0].successors) > 1))


def never_runs(op: Operation, aliasing: AliasAnalysis) -> bool:
    """Whether the op is under a flag that is always false. MLIR's passes leave such deallocations of arguments."""
    guard = op.parent
    is_in_then = isinstance(guard, scf.If) and op.block is guard.regions[0].entry
    return guard is not None and is_in_then and _is_never_true(guard.operands[0], aliasing.flow)


def always_frees_argument(op: Operation, buffer: Value, aliasing: AliasAnalysis) -> bool:
    """Whether the buffer is an argument, and every path through the function passes this op, which frees it."""
    body = aliasing.flow.scope.regions[0]
    if op.block is None or op.block.region is not body or aliasing.base(buffer) not in body.entry.arguments:
        return False
    around = explore([body.entry], lambda block: () if block is op.block else block.successors)
    return all(block is op.block or block.successors for block in around)


def _is_never_true(flag: Value, flow: ValueFlow) -> bool:
    """Spreads truth forward from all that may be true, so that a flag which only goes round a loop stays false."""

    def inputs(value: Value) -> Sequence[Value]:
        if slot := flow.slot_of.get(value):
            return list(flow.inputs(slot))
        op = value.producer
        if isinstance(op, SelectLike):
            return [op.true_value, op.false_value]
        return op.operands if isinstance(op, arith.AndI | arith.OrI) else ()

    followers: dict[Value, list[Value]] = {}
    pending = []
    for value in explore([flag], inputs):
        for earlier in inputs(value):
            followers.setdefault(earlier, []).append(value)
        if not inputs(value) and constant_int(value) != 0:
            pending.append(value)
    possible = set(pending)
    while pending:
        for value in followers.get(pending.pop(), ()):
            needed = inputs(value) if isinstance(value.producer, arith.AndI) else ()
            if value not in possible and possible.issuperset(needed):
                possible.add(value)
                pending.append(value)
    return flag not in possible
