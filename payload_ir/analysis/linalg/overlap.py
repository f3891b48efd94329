"""Whether the buffers that one structured op works on share elements."""

from __future__ import annotations

from collections.abc import Collection
from itertools import product

from payload_ir.analysis.buffers import ModRef, buffers_among, is_buffer
from payload_ir.analysis.indices.footprints import views_are_disjoint
from payload_ir.dialects import linalg, memref
from payload_ir.ir.graph import Value
from payload_ir.rewriting.analyses import AnalysisManager


def overlapping_buffers(op: linalg.Structured, among: Collection[int], analyses: AnalysisManager) -> str | None:
    """Names one of these operands and another buffer of the op, if a write to one may show in the other.

    Buffers that reach the function separately count as distinct, unless the module shows how they may be one.
    An elementwise update in place does not count.
    """
    steps = op.region.walk()
    in_body = buffers_among(value for step in steps for value in step.operands if not op.contains(value))
    in_body += buffers_among(step.result for step in steps if isinstance(step, memref.GetGlobal))
    changed = {value for step in steps if not isinstance(step, memref.Load | memref.Dim) for value in step.operands}
    buffers = [*op.operands, *in_body]
    written = {*op.init_positions, *(p for p in range(len(op.operands), len(buffers)) if buffers[p] in changed)}
    pairs = [
        (ours, theirs)
        for ours, theirs in product(among, range(len(buffers)))
        if ours != theirs and {ours, theirs} & written and is_buffer(buffers[ours]) and is_buffer(buffers[theirs])
    ]
    if not pairs:
        return None
    memory = ModRef(op, analyses)
    for ours, theirs in pairs:
        if _may_overlap(memory, buffers[ours], buffers[theirs]) and not _updates_in_place(op, ours, theirs):
            other = f"operand #{theirs}" if theirs < len(op.operands) else "a buffer that its body uses"
            return f"operand #{ours} may overlap {other}"
    return None


def _may_overlap(memory: ModRef, first: Value, second: Value) -> bool:
    return memory.is_shown_to_alias(first, second) and not views_are_disjoint(first, second)


def _updates_in_place(op: linalg.Structured, first: int, second: int) -> bool:
    """Whether an input is also an init, and each of its elements is read and written by one iteration alone."""
    input, init = sorted((first, second))
    if input in op.init_positions or init not in op.init_positions:
        return False
    map = op.indexing_maps[init]
    return map.is_permutation and map is op.indexing_maps[input] and _are_same(op.operands[input], op.operands[init])


def _are_same(first: Value, second: Value) -> bool:
    while first is not second:
        ours, theirs = first.producer, second.producer
        if not (isinstance(ours, memref.SubView) and isinstance(theirs, memref.SubView)):
            return False
        if first.type is not second.type or ours.slice.folded() != theirs.slice.folded():
            return False
        first, second = ours.source, theirs.source
    return True
