"""Loads and stores just the elements that are used."""

from __future__ import annotations

from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.dialects import arith, memref, vector
from payload_ir.dialects.arith.flags import Overflow
from payload_ir.ir.data_layout import layout_of
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import MemRefType, VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import folded
from payload_ir.transforms.building.arith import as_value

SINK_MEMORY_OPS = PatternSet()

_NOT_LIKE_AN_ARRAY = "its vector is scalable, is one element of the buffer, or has lanes that are packed into bytes"


def _has_layout_of_array(op: vector.Load | vector.Store) -> bool:
    """Whether lane i is element i of the buffer. A vector packs narrow lanes bit by bit, and a buffer does not."""
    type = op.vector.type_as(VectorType)
    lane = layout_of(type.element)
    is_dense = lane is not None and (lane.size_in_bits == 8 * lane.stride or isinstance(op, vector.Store))
    return is_dense and not any(type.scalable) and op.base.type_as(MemRefType).element is type.element


@SINK_MEMORY_OPS.of(vector.Extract)
def load_only_the_part(op: vector.Extract, rewriter: Rewriter) -> bool:
    """extract (vector.load %m[%i])[1]    ->    memref.load %m[%i + 1]"""
    load = op.source.producer
    if not isinstance(load, vector.Load) or not load.vector.has_one_use:
        return rewriter.no_match("its source is not a load that nothing else uses")
    if not _has_layout_of_array(load):
        return rewriter.no_match(_NOT_LIKE_AN_ARRAY)
    if not all(rewriter.analyses[Dominance].is_available(index, load) for index in op.dynamic_position):
        return rewriter.no_match("its position is computed after the load")
    builder, indices = rewriter.before(load), list(load.indices)
    for dim, step in enumerate(op.position, len(indices) - load.vector.type_as(VectorType).rank):
        if folded(step) != 0:
            moved = arith.AddI(lhs=indices[dim], rhs=as_value(builder, step), overflow=Overflow(frozenset({"nsw"})))
            indices[dim] = builder.value(moved)
    part: Operation
    if isinstance(op.result.type, VectorType):
        part = vector.Load(base=load.base, indices=indices, result_types=op.result_types)
    else:
        part = memref.Load(memref=load.base, indices=indices)
    rewriter.replace(op, builder.insert(part))
    rewriter.erase(load)
    return True


@SINK_MEMORY_OPS.of(vector.Store)
def store_only_the_source(op: vector.Store, rewriter: Rewriter) -> bool:
    """vector.store (broadcast %x : vector<1xf32>), %m[%i]    ->    memref.store %x, %m[%i]"""
    broadcast = op.vector.producer
    if not isinstance(broadcast, vector.Broadcast) or not op.vector.has_one_use or broadcast.type.element_count != 1:
        return rewriter.no_match("it does not store a broadcast to one lane that nothing else uses")
    if not _has_layout_of_array(op):
        return rewriter.no_match(_NOT_LIKE_AN_ARRAY)
    if isinstance(broadcast.source.type, VectorType):
        rewriter.update(op, vector=broadcast.source)
    else:
        rewriter.replace(op, memref.Store(value=broadcast.source, memref=op.base, indices=op.indices))
    return True
