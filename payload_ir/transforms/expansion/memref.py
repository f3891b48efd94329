"""`memref.reshape` in terms of loads and a `reinterpret_cast`."""

from __future__ import annotations

from payload_ir.dialects import arith, memref
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import DYNAMIC, MemRefType, index
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building.arith import as_value, convert, index_constant
from payload_ir.transforms.expansion.driver import expand_each

MEMREF_EXPANSION = PatternSet()


@define_pass("memref-expand")
def expand_memref_ops(rewriter: Rewriter, root: Operation) -> None:
    """Replaces each `memref.reshape` to a known rank by a `reinterpret_cast`."""
    expand_each(rewriter, root, MEMREF_EXPANSION)


@MEMREF_EXPANSION.of(memref.Reshape)
def _reinterpret_with_loaded_sizes(op: memref.Reshape, rewriter: Rewriter) -> bool:
    """`reshape %m(%s)` to `?x8` becomes `reinterpret_cast %m, offset 0, sizes [load %s[0], 8], strides [8, 1]`."""
    if not isinstance(type := op.result.type, MemRefType):
        return rewriter.no_match("the result has no known rank")
    builder = rewriter.before(op)
    sizes: list[Mixed] = list(type.shape)
    strides: list[Mixed] = [1] * type.rank
    for dim in reversed(range(type.rank)):
        if sizes[dim] == DYNAMIC:
            loaded = builder.value(memref.Load(memref=op.shape, indices=[index_constant(builder, dim)]))
            sizes[dim] = convert(builder, loaded, index)
        size, stride = as_value(builder, sizes[dim]), strides[dim]
        if dim and isinstance(stride, int) and type.shape[dim] != DYNAMIC:
            strides[dim - 1] = stride * type.shape[dim]
        elif dim:
            strides[dim - 1] = builder.value(arith.MulI(lhs=as_value(builder, stride), rhs=size))
    rewriter.replace(op, memref.ReinterpretCast.of(op.source, 0, sizes, strides, type))
    return True
