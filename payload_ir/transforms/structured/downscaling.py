"""Turns a convolution or pooling with a window of size 1 into the named op that has one window less."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.linalg import convolutions
from payload_ir.dialects.linalg.convolutions import Convolution, StridedConvolution
from payload_ir.dialects.shaped.slices import Slice, without_dims
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import VectorType, i64
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building import shapes

_NARROWER: dict[type[linalg.Structured], type[Convolution]] = {
    convolutions.Conv2D: convolutions.Conv1D,
    convolutions.Conv2DNhwcHwcf: convolutions.Conv1DNwcWcf,
    convolutions.Conv2DNchwFchw: convolutions.Conv1DNcwFcw,
    convolutions.DepthwiseConv2DNhwcHwc: convolutions.DepthwiseConv1DNwcWc,
    convolutions.DepthwiseConv2DNchwChw: convolutions.DepthwiseConv1DNcwCw,
    convolutions.DepthwiseConv2DNhwcHwcm: convolutions.DepthwiseConv1DNwcWcm,
    convolutions.PoolingNhwcSum: convolutions.PoolingNwcSum,
    convolutions.PoolingNhwcMax: convolutions.PoolingNwcMax,
    convolutions.PoolingNhwcMaxUnsigned: convolutions.PoolingNwcMaxUnsigned,
    convolutions.PoolingNhwcMin: convolutions.PoolingNwcMin,
    convolutions.PoolingNhwcMinUnsigned: convolutions.PoolingNwcMinUnsigned,
    convolutions.PoolingNchwSum: convolutions.PoolingNcwSum,
    convolutions.PoolingNchwMax: convolutions.PoolingNcwMax,
}


def drop_unit_window(rewriter: Rewriter, op: linalg.Structured) -> Convolution:
    """Removes the first window dimension in which both the kernel and the output have size 1.

    conv_2d(1x8, 1x3) into 1x6    ->    insert_slice(conv_1d(8, 3) into 6)
    """
    if (kind := _NARROWER.get(type(op))) is None:
        raise Refusal(f"'{op.name}' has no counterpart with one window less", op.location)
    ranges, windows = op.static_loop_ranges, list(_windows(op.indexing_maps[0]))
    number = next((at for at, loops in enumerate(windows) if all(ranges[loop] == 1 for loop in loops)), None)
    if number is None:
        raise Refusal("none of its windows has both one position and one tap: tile one to size 1 first", op.location)

    builder = rewriter.before(op)
    dims = [_dim_along(map, windows[number]) for map in op.indexing_maps]
    *inputs, init = (_without_dim(builder, *each) for each in zip(op.operands, dims, strict=True))
    steps: dict[str, Attribute] = {}
    if isinstance(op, StridedConvolution):
        for key, old in (("strides", op.strides), ("dilations", op.dilations)):
            steps[key] = DenseElementsAttr.of_numbers([(old or (1, 1))[1 - number]], VectorType((1,), i64))
    narrow = builder.insert(kind(inputs=inputs, inits=[init], attributes=steps))
    whole = op.inits[0]
    inserts = [tensor.InsertSlice.of(new, whole, _first_along(builder, whole, dims[-1])) for new in narrow.results]
    rewriter.replace(op, list(map(builder.value, inserts)))
    return narrow


def _windows(image: AffineMap) -> Iterator[Sequence[int]]:
    """The two loops of each subscript that slides."""
    return (sorted(index.used_dims) for index in image.results if len(index.used_dims) == 2)


def _dim_along(map: AffineMap, loops: Sequence[int]) -> int:
    return next(dim for dim, index in enumerate(map.results) if index.used_dims.intersection(loops))


def _first_along(builder: Builder, whole: Value, dim: int) -> Slice:
    """The slice at index 0 of one dimension, which in an image may be longer than its one window."""
    sizes = shapes.sizes(builder, whole)
    return Slice.at_origin([*sizes[:dim], 1, *sizes[dim + 1 :]])


def _without_dim(builder: Builder, whole: Value, dim: int) -> Value:
    part = _first_along(builder, whole, dim)
    return shapes.take_slice(builder, whole, part, without_dims(part.shape, [dim]))
