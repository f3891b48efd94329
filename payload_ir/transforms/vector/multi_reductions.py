"""Lowers `vector.multi_reduction`, by way of a matrix with the reduced dimensions on one side."""

from __future__ import annotations

from functools import cache, partial
from math import prod
from typing import Literal

from payload_ir.dialects import vector
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.folding import FOLDER
from payload_ir.rewriting.greedy import GreedyDriver
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.reductions import can_reduce, combine
from payload_ir.transforms.building.vector import broadcast, insert_masked, masking_of, shape_cast, transpose
from payload_ir.transforms.vector.pieces import (
    Position,
    assemble,
    check_size,
    extract,
    extract_optional,
    positions,
    where,
    zeros,
)

MultiReductionStrategy = Literal["innerparallel", "innerreduction"]


@cache
def lower_multi_reductions(strategy: MultiReductionStrategy) -> PatternSet:
    patterns = PatternSet()
    patterns.of(vector.MultiReduction)(partial(lower_multi_reduction, inner_reduction=strategy == "innerreduction"))
    return patterns


@define_pass("lower-vector-multi-reduction", anchor="func.func")
def lower_vector_multi_reduction(
    rewriter: Rewriter,
    root: Operation,
    *,
    lowering_strategy: Literal["inner-parallel", "inner-reduction"] = "inner-parallel",
) -> None:
    """Lowers `vector.multi_reduction` to elementwise ops, or to reductions of rows."""
    patterns = lower_multi_reductions("innerparallel" if lowering_strategy == "inner-parallel" else "innerreduction")
    GreedyDriver(patterns=patterns, folder=FOLDER).rewrite_inside(rewriter, root)


def lower_multi_reduction(op: vector.MultiReduction, rewriter: Rewriter, *, inner_reduction: bool) -> bool:
    """inner parallel:   %acc + %v[0] + %v[1] + ...
    inner reduction:  [reduction <add> %v[i], %acc[i]  for each i]

    A scalable dimension cannot be unrolled, so it goes inside whatever the strategy.
    """
    dims, element = vector.dims_of(op.source.type), vector.lane_type(op.source.type)
    if not can_reduce(op.kind, element):
        return rewriter.no_match(f"arith has no '{op.kind}' for '{element}'")
    reduced = [position for position in range(len(dims)) if position in op.reduction_dims]
    kept = [position for position in range(len(dims)) if position not in reduced]
    scalable = [position for position, dim in enumerate(dims) if dim.scalable]
    if len(scalable) > 1:
        return rewriter.no_match("it has several scalable dimensions")
    if scalable:
        inner_reduction = scalable[0] in reduced
    root, mask = masking_of(op)
    builder = rewriter.before(root)
    if not reduced:
        rewriter.replace(root, [where(builder, mask, combine(builder, op.kind, op.source, op.acc), op.acc)])
        return True
    groups = [group for group in ((kept, reduced) if inner_reduction else (reduced, kept)) if group]
    flat = [vector.Dim(prod(dims[at].size for at in group), bool({*group} & {*scalable})) for group in groups]
    check_size(op, 0 if inner_reduction and not kept else 4 * flat[0].size)
    order = [position for group in groups for position in group]
    mask, source = mask and transpose(builder, mask, order), transpose(builder, op.source, order)
    mask = mask and _reshaped(builder, mask, flat)
    if kept:
        source = _reshaped(builder, source, flat)
        acc = _reshaped(builder, op.acc, [flat[0 if inner_reduction else 1]])
        lower = _reduce_each_row if inner_reduction else _combine_rows
        result = shape_cast(builder, lower(builder, op, source, acc, mask), op.result.type_as(VectorType))
    elif inner_reduction:
        result = _reduce_row(builder, op.kind, _reshaped(builder, source, flat), op.acc, mask)
    else:
        row = _reshaped(builder, source, [vector.UNIT_DIM, *flat])
        acc = broadcast(builder, op.acc, vector.vector_of([vector.UNIT_DIM], element))
        if mask is not None:
            mask = broadcast(builder, mask, row.type_as(VectorType).with_element(vector.lane_type(mask.type)))
            mask = transpose(builder, mask, [1, 0])
        result = extract(builder, _combine_rows(builder, op, transpose(builder, row, [1, 0]), acc, mask), 0)
    rewriter.replace(root, [result])
    return True


def _reshaped(builder: Builder, value: Value, dims: list[vector.Dim]) -> Value:
    return shape_cast(builder, value, vector.vector_of(dims, vector.lane_type(value.type)))


def _combine_rows(builder: Builder, op: vector.MultiReduction, matrix: Value, acc: Value, mask: Value | None) -> Value:
    for index in range(matrix.type_as(VectorType).shape[0]):
        row, active = extract(builder, matrix, index), extract_optional(builder, mask, index)
        acc = where(builder, active, combine(builder, op.kind, row, acc), acc)
    return acc


def _reduce_each_row(
    builder: Builder, op: vector.MultiReduction, matrix: Value, acc: Value, mask: Value | None
) -> Value:
    def total(at: Position) -> Value:
        row, start = extract(builder, matrix, *at), extract(builder, acc, *at)
        return _reduce_row(builder, op.kind, row, start, extract_optional(builder, mask, *at))

    return assemble(builder, zeros(builder, acc.type), positions(op, acc.type_as(VectorType).shape, 4), total)


def _reduce_row(builder: Builder, kind: str, row: Value, acc: Value, mask: Value | None) -> Value:
    return insert_masked(builder, vector.Reduction(kind=kind, source=row, acc=acc), mask).results[0]
