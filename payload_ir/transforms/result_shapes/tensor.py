"""The sizes of the results of tensor ops."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import add

from payload_ir.dialects import tensor
from payload_ir.ir.affine import dim_exprs
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, RankedType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine
from payload_ir.transforms.building.shapes import RESULT_SHAPES, ResultShapes, dim


def _shape(result: Value, dynamic_size: Callable[[int], Mixed]) -> ResultShapes:
    """Asks only for the sizes that the type lacks."""
    return [[dynamic_size(at) if size == DYNAMIC else size for at, size in enumerate(result.type_as(RankedType).shape)]]


@RESULT_SHAPES.of(tensor.Sized, tensor.ExpandShape)
def _stated(op: tensor.Sized | tensor.ExpandShape, builder: Builder) -> ResultShapes:
    return [op.sizes]


@RESULT_SHAPES.of(tensor.ExtractSlice)
def _extract_slice(op: tensor.ExtractSlice, builder: Builder) -> ResultShapes:
    return [op.part_sizes]


@RESULT_SHAPES.of(tensor.CollapseShape)
def _collapse_shape(op: tensor.CollapseShape, builder: Builder) -> ResultShapes:
    def size(at: int) -> Mixed:
        return affine.product(builder, [dim(builder, op.source, member) for member in op.reassociation[at]])

    return _shape(op.result, size)


@RESULT_SHAPES.of(tensor.Pad)
def _pad(op: tensor.Pad, builder: Builder) -> ResultShapes:
    total = reduce(add, dim_exprs(3))
    return _shape(
        op.result, lambda at: affine.apply(builder, total, [dim(builder, op.source, at), op.low[at], op.high[at]])
    )


@RESULT_SHAPES.of(tensor.Concat)
def _concat(op: tensor.Concat, builder: Builder) -> ResultShapes:
    (inferred,) = op.infer_result_types()

    def size(at: int) -> Mixed:
        if inferred.shape[at] != DYNAMIC:
            return inferred.shape[at]
        if at != op.dim:
            return dim(builder, op.inputs[0], at)
        terms = [dim(builder, value, at) for value in op.inputs]
        return affine.apply(builder, reduce(add, dim_exprs(len(terms))), terms)

    return _shape(op.result, size)
