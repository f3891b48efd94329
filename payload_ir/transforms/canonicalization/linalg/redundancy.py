"""Structured ops that do nothing, and loop counters that never move."""

from __future__ import annotations

from payload_ir.dialects import linalg
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import MemRefType, TensorType, index
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building import shapes
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded


@FOLDS.of(linalg.Index)
def _index_of_unit_loop(op: linalg.Index) -> Folded:
    parent = op.parent
    if isinstance(parent, linalg.Structured) and parent.static_loop_ranges[op.dim] == 1:
        return IntegerAttr(0, index)
    return None


@PATTERNS.of(linalg.Structured)
def erase_op_on_empty_buffer(op: linalg.Structured, rewriter: Rewriter) -> bool:
    if not any(isinstance(operand.type, MemRefType) and 0 in operand.type.shape for operand in op.operands):
        return rewriter.no_match("no operand is a buffer without elements")
    rewriter.erase(op)
    return True


@PATTERNS.of(linalg.Copy)
def erase_self_copy(op: linalg.Copy, rewriter: Rewriter) -> bool:
    if op.inputs != op.inits:
        return rewriter.no_match("it copies to another destination")
    rewriter.replace(op, op.inputs if op.results else ())
    return True


@PATTERNS.of(linalg.Generic, linalg.Broadcast)
def erase_identity(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """An op whose body only yields its arguments, with all operands indexed alike, gives back those operands."""
    if op.body.first is not op.body.last or len(set(op.indexing_maps)) != 1:
        return rewriter.no_match("the body computes something, or the indexing maps differ")
    if any(value.block is not op.body for value in op.yielded):
        return rewriter.no_match("it yields a value from outside")
    sources = [op.operands[value.position] for value in op.yielded]
    if op.on_buffers:
        if len(op.operands) != 2 or op.inputs != op.inits:
            return rewriter.no_match("it does not copy one buffer onto itself")
        rewriter.erase(op)
        return True
    if not all(_is_whole_result(op, source, init) for source, init in zip(sources, op.inits, strict=True)):
        return rewriter.no_match("a yielded operand can't stand for the whole result")
    builder = rewriter.before(op)
    rewriter.replace(
        op, [shapes.cast(builder, source, init.type) for source, init in zip(sources, op.inits, strict=True)]
    )
    return True


def _is_whole_result(op: linalg.Structured, source: Value, init: Value) -> bool:
    """Whether copying `source` into `init` leaves nothing of the init. A copy of just the diagonal does."""
    if source is init:
        return True
    if not isinstance(source.type, TensorType) or source.type.encoding is not init.type_as(TensorType).encoding:
        return False
    map = op.indexing_maps[0]
    fixed = [dim for dim, loop in enumerate(map.dim_positions) if loop is None]
    if fixed:
        unit = all(linalg.shape_of(value)[dim] == 1 for value in (source, init) for dim in fixed)
        return unit and map.drop_results(fixed).is_permutation
    return map.is_permutation
