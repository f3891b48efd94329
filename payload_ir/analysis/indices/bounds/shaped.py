"""What the ops that tensors and buffers have in common say of sizes."""

from __future__ import annotations

from math import prod

from payload_ir.analysis.indices.bounds.facts import SIZE_FACTS, VALUE_FACTS, Facts, Size
from payload_ir.analysis.indices.bounds.inequalities import combined
from payload_ir.dialects import memref, tensor
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, RankedType


@VALUE_FACTS.of(tensor.Dim, memref.Dim)
def _dim(op: tensor.Dim | memref.Dim, value: Value, facts: Facts) -> None:
    facts.at_most(0, value)
    if isinstance(type := op.source.type, RankedType) and op.dimension is not None and 0 <= op.dimension < type.rank:
        facts.equal(value, Size(op.source, op.dimension))


@VALUE_FACTS.of(tensor.Rank, memref.Rank)
def _rank(op: tensor.Rank | memref.Rank, value: Value, facts: Facts) -> None:
    if isinstance(op.source.type, RankedType):
        facts.equal(value, op.source.type.rank)


@SIZE_FACTS.of(tensor.Empty, tensor.Generate, tensor.Splat, memref.Alloc, memref.Alloca, memref.View)
def _given_size(op: tensor.Empty, size: Size, facts: Facts) -> None:
    facts.equal(size, op.dynamic_sizes[size.shaped.type_as(RankedType).dynamic_dims.index(size.dimension)])


@SIZE_FACTS.of(tensor.Cast, tensor.Bitcast, memref.Cast, memref.MemorySpaceCast, memref.AssumeAlignment)
def _kept_size(op: Operation, size: Size, facts: Facts) -> None:
    if isinstance(op.operands[0].type, RankedType):
        facts.equal(size, Size(op.operands[0], size.dimension))


@SIZE_FACTS.of(tensor.ExtractSlice, memref.SubView)
def _slice_size(op: tensor.ExtractSlice | memref.SubView, size: Size, facts: Facts) -> None:
    facts.equal(size, op.part_sizes[size.dimension])


@SIZE_FACTS.of(tensor.ExpandShape, memref.ExpandShape)
def _expanded_size(op: tensor.ExpandShape | memref.ExpandShape, size: Size, facts: Facts) -> None:
    facts.equal(size, op.output_shape[size.dimension])


@SIZE_FACTS.of(tensor.CollapseShape, memref.CollapseShape)
def _collapsed_size(op: tensor.CollapseShape | memref.CollapseShape, size: Size, facts: Facts) -> None:
    """The product is linear if only one of its factors is dynamic."""
    group, shape = op.reassociation[size.dimension], op.source_type.shape
    dynamic = [dimension for dimension in group if shape[dimension] == DYNAMIC]
    if len(dynamic) == 1:
        factor = prod(shape[dimension] for dimension in group if dimension not in dynamic)
        facts.system.equate(facts.row(size), combined((facts.row(Size(op.source, dynamic[0])), factor)))
