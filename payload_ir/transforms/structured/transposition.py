"""Gives a matrix product or a convolution one operand in another layout."""

from __future__ import annotations

from payload_ir.analysis.linalg.overlap import overlapping_buffers
from payload_ir.dialects import func, linalg, memref
from payload_ir.dialects.linalg import convolutions
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import TensorType, i64
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.linalg import transposed

_FEATURES_LAST: dict[type[Operation], type[linalg.StridedConvolution]] = {
    convolutions.Conv2DNhwcFhwc: convolutions.Conv2DNhwcHwcf,
    convolutions.Conv2DNhwcFhwcQ: convolutions.Conv2DNhwcHwcfQ,
}


def transpose_matmul(rewriter: Rewriter, op: Operation, position: int) -> linalg.Structured:
    """Transposes one input, and reads it transposed.

    matmul(a[m, k], b)    ->    matmul(transpose(a)[k, m], b)
    """
    if not isinstance(op, linalg.Matmul | linalg.BatchMatmul) or not op.results:
        raise Refusal("it is no `linalg.matmul` or `linalg.batch_matmul` on tensors", op.location)
    maps, inputs = list(op.indexing_maps), list(op.inputs)
    if (rank := len(maps[position].results)) != len(maps[-1].results):
        raise Refusal(f"operand #{position} is broadcast", op.location)
    order = [*range(rank - 2), rank - 1, rank - 2]
    inputs[position] = transposed(rewriter.before(op), inputs[position], order)
    maps[position] = maps[position].with_results(maps[position].results[dim] for dim in order)
    new = rewriter.rebuild(op, inputs=inputs, indexing_maps=maps)
    rewriter.replace(op, new)
    return new


def transpose_filter(rewriter: Rewriter, op: Operation) -> linalg.Structured:
    """`conv_2d_nhwc_fhwc(image, filter)` becomes `conv_2d_nhwc_hwcf(image, transpose(filter))`."""
    if (kind := _FEATURES_LAST.get(type(op))) is None or not isinstance(op, linalg.StridedConvolution):
        raise Refusal("it is no `linalg.conv_2d_nhwc_fhwc`, plain or quantized", op.location)
    if overlap := overlapping_buffers(op, [1], rewriter.analyses):
        raise Refusal(f"{overlap}, and a copy would miss writes to it", op.location)
    builder, (image, filter, *zero_points) = rewriter.before(op), op.inputs
    filter = transposed(builder, filter, [1, 2, 3, 0])
    ones = DenseElementsAttr.of_numbers([1, 1], TensorType((2,), i64))
    steps = {key: op.attributes.get(key, ones) for key in ("strides", "dilations")}
    new = builder.insert(kind(inputs=[image, filter, *zero_points], inits=op.inits, attributes=steps))
    # A function that frees no buffer has its deallocation step still to come.
    if not op.results and (op.enclosing(func.Func) or op.root).walk(memref.Dealloc):
        builder.insert(memref.Dealloc(memref=filter))
    rewriter.replace(op, new)
    return new
