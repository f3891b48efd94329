"""Lowers `vector.broadcast` of vectors to inserts, and to broadcasts of scalars."""

from __future__ import annotations

from payload_ir.dialects import vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.vector.pieces import assemble, extract, poison, positions

LOWER_BROADCASTS = PatternSet()


@LOWER_BROADCASTS.of(vector.Broadcast)
def broadcast_by_rows(op: vector.Broadcast, rewriter: Rewriter) -> bool:
    """broadcast %v to vector<2x4xf32>    ->    %result[i] = broadcast %v to vector<4xf32>  for each i"""
    source, builder = op.source.type, rewriter.before(op)
    if not isinstance(source, VectorType) or source is op.type:
        return rewriter.no_match("it broadcasts a scalar, or changes nothing")
    if op.type.rank == 1:
        rewriter.replace(op, vector.Broadcast.of(extract(builder, op.source, *[0] * source.rank), op.type))
        return True
    first, *rest = vector.dims_of(op.type)
    if first.scalable:
        return rewriter.no_match("the number of rows is scalable")

    def row(value: Value) -> Value:
        return builder.value(vector.Broadcast.of(value, vector.vector_of(rest, source.element)))

    places = positions(op, [first.size], 3)
    if source.rank < op.type.rank:
        repeated = row(op.source)
        rewriter.replace(op, [assemble(builder, poison(builder, op.type), places, lambda _: repeated)])
        return True
    blank = poison(builder, op.type)
    if source.shape[0] == first.size:
        result = assemble(builder, blank, places, lambda at: row(extract(builder, op.source, *at)))
    else:
        repeated = row(extract(builder, op.source, 0))
        result = assemble(builder, blank, places, lambda _: repeated)
    rewriter.replace(op, [result])
    return True
