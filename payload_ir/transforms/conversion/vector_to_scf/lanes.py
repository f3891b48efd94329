"""Splits a one-dimensional transfer whose lanes are not next to each other in memory."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.vector.transfers import has_contiguous_rows
from payload_ir.dialects import memref, vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.control import choose
from payload_ir.transforms.building.vector import broadcast
from payload_ir.transforms.conversion.vector_to_scf.rows import Counting, Rows


def loop_over_lanes(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """A lane that may be out of bounds or masked off is moved inside an `scf.if`.

    transfer_write %v, %m[%i, %j] {(d0, d1) -> (d0)}    ->    for %l = 0 to 4 { store %v[%l], %m[%i + %l, %j] }
    """
    if op.vector_type.rank != 1 or not isinstance(op.base.type, MemRefType):
        return rewriter.no_match("it does not move a one-dimensional vector to or from a buffer")
    if op.permutation_map.is_minor_identity and has_contiguous_rows(op.base.type):
        return rewriter.no_match("its lanes are next to each other in memory")
    builder, lanes = rewriter.before(op), Rows.of(op, 1)

    def iteration(builder: Builder, lane: Value, *read: Value) -> Sequence[Value]:
        indices = lanes.indices_of(builder, lane)

        def move(builder: Builder) -> Sequence[Value]:
            if read:
                element = builder.value(memref.Load(memref=op.base, indices=indices))
                return [builder.value(vector.Insert.of(element, read[0], [lane]))]
            element = builder.value(vector.Extract.of(op.vector, [lane]))
            return builder.insert(memref.Store(value=element, memref=op.base, indices=indices)).results

        if op.mask is not None and op.has_broadcast:
            return choose(builder, builder.value(vector.Extract.of(op.mask, [0])), move, lambda _: read)
        return lanes.guard(builder, lane, move, lambda _: read)

    counting = Counting.along(builder, vector.dims_of(op.vector.type)[0])
    inits = [broadcast(builder, op.padding, op.vector_type)] if isinstance(op, vector.TransferRead) else []
    rewriter.replace(op, counting.loop(builder, inits, iteration))
    return True
