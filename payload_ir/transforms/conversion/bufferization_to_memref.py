"""Rewrites the ops of the bufferization dialect that work on buffers alone."""

from __future__ import annotations

from payload_ir.dialects import arith, bufferization, memref, scf
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, MemRefType, UnrankedMemRefType, index
from payload_ir.rewriting.conversion import Conversion, ConversionBuilder, ConversionPatterns, ConversionTarget
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.arith import index_constant
from payload_ir.transforms.deallocation.lowering import lower_deallocations

BUFFERIZATION_TO_MEMREF = ConversionPatterns()


@define_pass("convert-bufferization-to-memref")
def convert_bufferization_to_memref(rewriter: Rewriter, root: Operation) -> None:
    """Rewrites `bufferization.clone` and `bufferization.dealloc` into memref ops.

    %copy = bufferization.clone %m    ->    %copy = memref.alloc()
                                            memref.copy %m, %copy
    """
    with rewriter.transaction():
        lower_deallocations(rewriter, root)
        target = ConversionTarget().legal(Operation).illegal("bufferization")
        Conversion(target).add(BUFFERIZATION_TO_MEMREF).apply(rewriter, root)


@BUFFERIZATION_TO_MEMREF.of(bufferization.Clone)
def _clone(op: bufferization.Clone, builder: ConversionBuilder) -> bool:
    (source,), type = op.operands, op.results[0].type
    if isinstance(type, MemRefType):
        dense = type.replace(layout=None)
        if not memref.Cast.is_legal(dense, type):
            return builder.no_match(f"a new buffer does not have the layout of '{type}'")
        sizes = [builder.fold(memref.Dim(source=source, index=index_constant(builder, d))) for d in type.dynamic_dims]
        copy = builder.value(memref.Alloc.of(dense, sizes))
        copy = copy if dense is type else builder.value(memref.Cast.of(copy, type))
    else:
        copy = _allocate_unranked(builder, source)
    builder.insert(memref.Copy(source=source, target=copy))
    return builder.replace([copy])


def _allocate_unranked(builder: Builder, like: Value) -> Value:
    """Allocates a flat buffer of as many elements, and reshapes it."""
    type = like.type_as(UnrankedMemRefType)
    zero, one = index_constant(builder, 0), index_constant(builder, 1)
    rank = builder.value(memref.Rank(source=like))
    shape = builder.value(memref.Alloca.of(MemRefType((DYNAMIC,), index), [rank]))
    loop = builder.insert(scf.For.of(zero, rank, one, [one]))
    inside = builder.rewriter.at_end(loop.body.entry)
    size = inside.value(memref.Dim(source=like, index=loop.induction_variable))
    inside.insert(memref.Store(value=size, memref=shape, indices=[loop.induction_variable]))
    inside.insert(scf.Yield(values=[inside.value(arith.MulI(lhs=loop.iter_args[0], rhs=size))]))
    flat = builder.value(memref.Alloc.of(MemRefType((DYNAMIC,), type.element, None, type.memory_space), loop.results))
    return builder.value(memref.Reshape(source=flat, shape=shape, result_types=[type]))
