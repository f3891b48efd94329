"""Spells out a `tensor.pad` as a tensor of padding, into which the source is inserted."""

from __future__ import annotations

from functools import reduce

from payload_ir.dialects import arith, tensor
from payload_ir.ir.cloning import clone_region
from payload_ir.ir.graph import Value
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import as_values
from payload_ir.transforms.building.linalg import filled
from payload_ir.transforms.building.pads import insert_source, padding_outside

DECOMPOSE_PADS = PatternSet()


@DECOMPOSE_PADS.of(tensor.Pad)
def decompose(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """tensor.pad %t {yield %p}    ->    tensor.insert_slice %t into (linalg.fill %p)"""
    builder, type = rewriter.before(op), op.result_type
    sizes = [_padded_size(builder, op, dim) for dim in type.dynamic_dims]
    if op.uniform_padding is None:
        padding = builder.value(tensor.Generate(dynamic_sizes=sizes, body=clone_region(op.body), result_types=[type]))
    else:
        empty = builder.value(tensor.Empty(dynamic_sizes=sizes, result_types=[type]))
        padding = filled(builder, padding_outside(builder, op), empty)
    rewriter.replace(op, insert_source(builder, op, padding))
    return True


def _padded_size(builder: Builder, pad: tensor.Pad, dim: int) -> Value:
    """Adds with `arith.addi` rather than `affine.apply`, as MLIR does in this pattern."""
    terms = as_values(builder, [shapes.dim(builder, pad.source, dim), pad.low[dim], pad.high[dim]])
    return reduce(lambda total, term: builder.fold(arith.AddI(lhs=total, rhs=term)), terms)
