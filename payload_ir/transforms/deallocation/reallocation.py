"""`memref.realloc` in terms of simpler ops."""

from __future__ import annotations

from payload_ir.dialects import arith, memref, scf
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building.arith import as_value, index_constant


def expand_reallocs(rewriter: Rewriter, root: Operation, *, emit_deallocs: bool = True) -> None:
    """Replaces each `memref.realloc` by a new buffer where it grows, and by a view where it doesn't.

    %b = realloc %a(%n)    ->    %b = if (dim %a < %n) { alloc, copy, dealloc %a } else { reinterpret_cast %a }
    """
    for op in root.walk(memref.Realloc):
        _expand(rewriter, op, emit_deallocs)


EXPAND_REALLOC = define_pass("expand-realloc")(expand_reallocs)


def _expand(rewriter: Rewriter, op: memref.Realloc, emit_dealloc: bool) -> None:
    builder, type = rewriter.before(op), op.result.type
    old, new = _sizes(builder, op)
    grows = builder.value(arith.CmpI(predicate="ult", lhs=as_value(builder, old), rhs=as_value(builder, new)))
    arms = [Region(Block()), Region(Block())]
    choice = builder.insert(scf.If.create([grows], [type], regions=arms))
    growing, shrinking = (rewriter.at_end(arm.entry) for arm in arms)
    buffer = _allocate(growing, op)
    growing.insert(memref.Copy(source=op.source, target=_prefix(growing, buffer, old)))
    if emit_dealloc:
        growing.insert(memref.Dealloc(memref=op.source))
    growing.insert(scf.Yield(values=[buffer]))
    shrinking.insert(scf.Yield(values=[shrinking.value(memref.ReinterpretCast.of(op.source, 0, [new], [1], type))]))
    rewriter.replace(op, choice)


def replace_by_copy(rewriter: Rewriter, op: memref.Realloc) -> None:
    """The result is always a new buffer, and the source is not freed."""
    builder = rewriter.before(op)
    old, new = _sizes(builder, op)
    if isinstance(old, int) and isinstance(new, int):
        common: Mixed = min(old, new)
    else:
        common = builder.value(arith.MinUI(lhs=as_value(builder, old), rhs=as_value(builder, new)))
    buffer = _allocate(builder, op)
    builder.insert(memref.Copy(source=_prefix(builder, op.source, common), target=_prefix(builder, buffer, common)))
    rewriter.replace(op, [buffer])


def _sizes(builder: Builder, op: memref.Realloc) -> tuple[Mixed, Mixed]:
    source = op.source.type_as(MemRefType)
    old: Mixed = source.shape[0]
    if not source.is_static:
        old = builder.value(memref.Dim(source=op.source, index=index_constant(builder, 0)))
    return old, op.dynamic_size or op.result.type_as(MemRefType).shape[0]


def _allocate(builder: Builder, op: memref.Realloc) -> Value:
    sizes = [op.dynamic_size] if op.dynamic_size else []
    return builder.value(memref.Alloc.of(op.result.type_as(MemRefType), sizes, op.alignment))


def _prefix(builder: Builder, buffer: Value, size: Mixed) -> Value:
    return builder.value(memref.SubView.of(buffer, Slice.of([0], [size])))
