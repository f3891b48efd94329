"""Lowers `vector.scan` to elementwise ops on slices."""

from __future__ import annotations

from payload_ir.dialects import vector
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.reductions import can_reduce, combine
from payload_ir.transforms.building.vector import broadcast, shape_cast
from payload_ir.transforms.vector.pieces import check_size, extract, zeros

LOWER_SCANS = PatternSet()


@LOWER_SCANS.of(vector.Scan)
def scan_by_slices(op: vector.Scan, rewriter: Rewriter) -> bool:
    """inclusive:  [a, a + b, a + b + c]        exclusive:  [init, init + a, init + a + b]"""
    type, initial, along = op.source.type_as(VectorType), op.initial_value.type_as(VectorType), op.reduction_dim
    if type.scalable[along]:
        return rewriter.no_match("the scanned dimension is scalable")
    if not can_reduce(op.kind, type.element):
        return rewriter.no_match(f"arith has no '{op.kind}' for '{type.element}'")
    check_size(op, 3 * type.shape[along])
    builder = rewriter.before(op)
    sizes = [1 if dim == along else size for dim, size in enumerate(type.shape)]
    result, total, previous = zeros(builder, type), op.initial_value, op.source
    for index in range(type.shape[along]):
        offsets = [index if dim == along else 0 for dim in range(type.rank)]
        term = builder.value(vector.ExtractStridedSlice.of(op.source, offsets, sizes))
        if index:
            total = combine(builder, op.kind, total, term if op.inclusive else previous)
        elif op.inclusive:
            total = term
        else:
            total = (shape_cast if initial.rank else broadcast)(builder, total, term.type_as(VectorType))
        result, previous = builder.value(vector.InsertStridedSlice.of(total, result, offsets)), term
    last = (
        shape_cast(builder, total, initial) if initial.rank else broadcast(builder, extract(builder, total, 0), initial)
    )
    rewriter.replace(op, [result, last])
    return True
