"""Result sizes of linalg ops. They come from inputs where they can, so that an init is not kept alive for its shape."""

from __future__ import annotations

from payload_ir.dialects import linalg
from payload_ir.ir.types import DYNAMIC
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.shapes import RESULT_SHAPES, ResultShapes
from payload_ir.transforms.structured.ranges import loop_range


@RESULT_SHAPES.of(linalg.Structured)
def _structured(op: linalg.Structured, builder: Builder) -> ResultShapes:
    return [
        [
            loop_range(builder, op, loop) if size == DYNAMIC and loop is not None else shapes.dim(builder, init, dim)
            for dim, (size, loop) in enumerate(zip(linalg.shape_of(init), map.dim_positions, strict=True))
        ]
        for init, map in zip(op.inits, op.init_maps, strict=True)
        if op.results
    ]


@RESULT_SHAPES.of(linalg.Softmax)
def _softmax(op: linalg.Softmax, builder: Builder) -> ResultShapes:
    return [
        [
            shapes.dim(builder, op.input, dim) if size == DYNAMIC else size
            for dim, size in enumerate(linalg.shape_of(result))
        ]
        for result in op.results
    ]
