"""The sizes of the results of bufferization ops."""

from __future__ import annotations

from payload_ir.dialects import bufferization
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import merge_mixed
from payload_ir.transforms.building.shapes import RESULT_SHAPES, ResultShapes, sizes


@RESULT_SHAPES.of(bufferization.AllocTensor)
def _alloc_tensor(op: bufferization.AllocTensor, builder: Builder) -> ResultShapes:
    return [sizes(builder, op.copy) if op.copy else merge_mixed(op.result.type_as(TensorType).shape, op.dynamic_sizes)]
