"""The sizes of the results of memref ops."""

from __future__ import annotations

from payload_ir.dialects import memref
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.building.shapes import RESULT_SHAPES, ResultShapes, sizes


@RESULT_SHAPES.of(memref.ExpandShape)
def _expand_shape(op: memref.ExpandShape, builder: Builder) -> ResultShapes:
    return [op.sizes]


@RESULT_SHAPES.of(memref.AssumeAlignment)
def _assume_alignment(op: memref.AssumeAlignment, builder: Builder) -> ResultShapes:
    return [sizes(builder, op.source)]
