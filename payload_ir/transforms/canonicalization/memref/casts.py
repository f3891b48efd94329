"""Casts, the ops that can do without them, and copies."""

from __future__ import annotations

from payload_ir.dialects import memref
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, MemRefType, sizes_compatible
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded


def before_cast(value: Value) -> Value | None:
    """The ranked buffer of which this one is a cast."""
    cast = value.producer
    return cast.source if isinstance(cast, memref.Cast) and isinstance(cast.source.type, MemRefType) else None


def before_forgetting(value: Value) -> Value | None:
    """Like `before_cast`, where the cast only forgets sizes, strides or the offset."""
    source = before_cast(value)
    if source is None or (old := _known(source)) is None or (new := _known(value)) is None:
        return None
    return source if all(after in (before, DYNAMIC) for before, after in zip(old, new, strict=True)) else None


def _known(buffer: Value) -> tuple[int, ...] | None:
    if not isinstance(buffer.type, MemRefType) or (layout := buffer.type.strided) is None:
        return None
    return *buffer.type.shape, layout.offset, *layout.strides


def replace_and_cast(rewriter: Rewriter, op: Operation, new: Operation | Value) -> bool:
    """Replaces an op by a buffer of perhaps another type, unless no cast could give the old type back."""
    value, type = new if isinstance(new, Value) else new.results[0], op.results[0].type
    if value.type is type:
        rewriter.replace(op, new if isinstance(new, Operation) else [new])
    elif memref.Cast.is_legal(value.type, type):
        if isinstance(new, Operation):
            rewriter.before(op).insert(new)
        rewriter.replace(op, memref.Cast.of(value, type))
    else:
        return rewriter.no_match("the new buffer can't be cast to the old type")
    return True


def use_instead(rewriter: Rewriter, op: Operation, position: int, value: Value | None) -> bool:
    """Sets an operand, unless the value is None, and says whether it did."""
    if value is not None:
        rewriter.set_operand(op, position, value)
    return value is not None


@FOLDS.of(memref.Cast, memref.MemorySpaceCast)
def _to_same_type(op: memref.Cast | memref.MemorySpaceCast) -> Folded:
    return op.source if op.source.type is op.result.type else None


@IN_PLACE_FOLDS.of(memref.Cast)
def _join_casts(op: memref.Cast, rewriter: Rewriter) -> bool:
    source = before_cast(op.source)
    if source is None:
        return rewriter.no_match("the source is not a cast of a ranked buffer")
    if not op.is_legal(source.type, op.result.type):
        return rewriter.no_match("no single cast gives the result type")
    return use_instead(rewriter, op, 0, source)


@IN_PLACE_FOLDS.of(memref.MemorySpaceCast)
def _join_space_casts(op: memref.MemorySpaceCast, rewriter: Rewriter) -> bool:
    earlier = op.source.producer
    if not isinstance(earlier, memref.MemorySpaceCast):
        return rewriter.no_match("the source is not a memory space cast")
    return use_instead(rewriter, op, 0, earlier.source)


@IN_PLACE_FOLDS.of(memref.Load, memref.Store, memref.AtomicRMW, memref.Prefetch, memref.Dealloc)
def _access_before_cast(op: memref.ElementAccess | memref.Dealloc, rewriter: Rewriter) -> bool:
    return use_instead(rewriter, op, op.positions_of("memref").start, before_cast(op.memref)) or rewriter.no_match(
        "the buffer is not a cast of a ranked one"
    )


@IN_PLACE_FOLDS.of(memref.DmaStart, memref.DmaWait)
def _transfer_before_casts(op: Operation, rewriter: Rewriter) -> bool:
    changed = any(use_instead(rewriter, op, i, before_cast(operand)) for i, operand in enumerate(op.operands))
    return changed or rewriter.no_match("no operand is a cast of a ranked buffer")


@IN_PLACE_FOLDS.of(memref.Copy)
def _copy_before_casts(op: memref.Copy, rewriter: Rewriter) -> bool:
    for position, (own, other) in enumerate([(op.source, op.target), (op.target, op.source)]):
        source = before_forgetting(own)
        if source is not None and _may_match(source, other):
            return use_instead(rewriter, op, position, source)
    return rewriter.no_match("neither buffer is a cast that the copy can do without")


def _may_match(buffer: Value, other: Value) -> bool:
    shape = buffer.type_as(MemRefType).shape
    return not isinstance(other.type, MemRefType) or sizes_compatible(shape, other.type.shape)


@PATTERNS.of(memref.Copy)
def _drop_idle_copy(op: memref.Copy, rewriter: Rewriter) -> bool:
    is_empty = any(isinstance(buffer.type, MemRefType) and 0 in buffer.type.shape for buffer in op.operands)
    if not is_empty and op.source is not op.target:
        return rewriter.no_match("it may copy elements to another buffer")
    rewriter.erase(op)
    return True


@FOLDS.of(memref.AssumeAlignment)
def _assumed_already(op: memref.AssumeAlignment) -> Folded:
    earlier = op.source.producer
    return op.source if isinstance(earlier, memref.AssumeAlignment) and earlier.alignment == op.alignment else None
