"""Turns a convolution or pooling with a window of size 1 into the named op that has one window less."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.linalg import convolutions
from payload_ir.dialects.linalg.convolutions import Convolution, StridedConvolution
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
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
    parts = [_first_along(builder, *each) for each in zip(op.operands, dims, strict=True)]
    *inputs, init = (
        shapes.take_slice(builder, whole, part, (*part.shape[:dim], *part.shape[dim + 1 :]))
        for whole, part, dim in zip(op.operands, parts, dims, strict=True)
    )
    if isinstance(op, StridedConvolution) and issubclass(kind, StridedConvolution):
        strides, dilations = (((steps or (1, 1))[1 - number],) for steps in (op.strides, op.dilations))
        narrow: Convolution = kind(inputs=inputs, inits=[init], strides=strides, dilations=dilations)
    else:
        narrow = kind(inputs=inputs, inits=[init])
    builder.insert(narrow)
    rewriter.replace(op, [builder.value(tensor.InsertSlice.of(new, op.inits[0], parts[-1])) for new in narrow.results])
    return narrow


def _windows(image: AffineMap) -> Iterator[Sequence[int]]:
    """The two loops of each subscript that slides."""
    return (sorted(index.used_dims) for index in image.results if len(index.used_dims) == 2)


def _dim_along(map: AffineMap, loops: Sequence[int]) -> int:
    return next(dim for dim, index in enumerate(map.results) if index.used_dims.intersection(loops))


def _first_along(builder: Builder, whole: Value, dim: int) -> Slice:
    """An image may be longer than its one window."""
    sizes = shapes.sizes(builder, whole)
    return Slice.at_origin([*sizes[:dim], 1, *sizes[dim + 1 :]])
