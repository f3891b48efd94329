"""Turns a convolution into a matrix product, by copying each window of the image into a row or column of its own."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.linalg import convolutions
from payload_ir.dialects.linalg.scalars import Scalars
from payload_ir.dialects.shaped.reassociation import groups_of_lengths
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineConstant, AffineDim, AffineExpr, AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.permutations import inverse
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.linalg import gather, generic


class Img2Col(NamedTuple):
    windows: Operation
    """The op that copies the windows."""
    last: Operation


class _Product(NamedTuple):
    """A convolution as `out[b, m, n] += lhs * rhs`, summed over `k`."""

    loops: Sequence[Sequence[int]]
    """The loops of the convolution that each of b, m, n and k stands for."""
    windows: Sequence[int]
    """The dimensions of the copied image, as positions in `loops`; likewise for the filter."""
    filter: Sequence[int]
    filter_first: bool = False


_B, _M, _N, _K = range(4)
_PRODUCTS: dict[type[Operation], _Product] = {
    convolutions.Conv2DNhwcHwcf: _Product([[0], [1, 2], [3], [4, 5, 6]], [_B, _M, _K], [_K, _N]),
    convolutions.Conv2DNhwcFhwc: _Product([[0], [1, 2], [3], [4, 5, 6]], [_B, _M, _K], [_N, _K]),
    convolutions.Conv2DNchwFchw: _Product([[0], [1], [2, 3], [4, 5, 6]], [_B, _K, _N], [_M, _K], filter_first=True),
}


def convert_to_img2col(rewriter: Rewriter, op: Operation) -> Img2Col:
    """Strides and dilations go into the copy.

    conv(image, filter) into out    ->    expand(matmul(windows(image), collapse(filter)) into collapse(out))
    """
    product = _PRODUCTS.get(type(op))
    if not isinstance(op, linalg.Structured) or not (product or isinstance(op, convolutions.DepthwiseConv2DNhwcHwc)):
        kinds = "conv_2d_nhwc_hwcf, conv_2d_nhwc_fhwc, conv_2d_nchw_fchw and depthwise_conv_2d_nhwc_hwc"
        raise Refusal(f"it works on {kinds}, not on '{op.name}'", op.location)
    if not op.results:
        raise Refusal("it works on buffers: convert it before bufferization", op.location)
    if op.has_dynamic_shape or 0 in op.static_loop_ranges:
        raise Refusal("each of its sizes must be static, and none zero", op.location)
    builder = rewriter.before(op)
    converted = _as_matmul(builder, op, product) if product else _as_matvecs(builder, op)
    rewriter.replace(op, [shapes.cast(builder, converted.last.results[0], op.results[0].type)])
    return converted


def _as_matmul(builder: Builder, op: linalg.Structured, product: _Product) -> Img2Col:
    (image, filter), ranges = op.inputs, op.static_loop_ranges
    lengths = [len(loops) for loops in product.loops]
    filter = _collapse(builder, filter, [lengths[dim] for dim in product.filter])
    init = _collapse(builder, op.inits[0], lengths[:_K])

    counters: list[AffineExpr] = [AffineConstant(0)] * op.num_loops
    for position, dim in enumerate(product.windows):
        rest: AffineExpr = AffineDim(position)
        for at, loop in enumerate(loops := product.loops[dim]):
            stride = prod(ranges[inner] for inner in loops[at + 1 :])
            counters[loop], rest = rest // stride, rest % stride
    subscripts = op.indexing_maps[0].compose(AffineMap.of(3, 0, counters))
    shape = tuple(prod(ranges[loop] for loop in product.loops[dim]) for dim in product.windows)
    windows = gather(builder, _without_excess(builder, image, subscripts, shape), subscripts, shape)

    factors = [(windows.results[0], product.windows), (filter, product.filter)][:: -1 if product.filter_first else 1]
    operands, dims = zip(*factors, (init, [_B, _M, _N]), strict=True)
    matmul = generic(builder, operands, [AffineMap.projection(4, each) for each in dims], _add_product)
    groups = groups_of_lengths(lengths[:_K])
    expanded = tensor.ExpandShape.of(matmul.results[0], groups, linalg.shape_of(op.inits[0]))
    return Img2Col(windows, builder.insert(expanded))


def _add_product(scalars: Scalars, lhs: Value, rhs: Value, total: Value) -> Value:
    term = scalars.apply("mul", scalars.cast(lhs, total.type), scalars.cast(rhs, total.type))
    return scalars.apply("add", term, total)


def _without_excess(builder: Builder, image: Value, subscripts: AffineMap, ranges: Sequence[int]) -> Value:
    """Cuts off what the windows do not reach, in each dimension whose size must now equal a loop's range."""
    shape = linalg.shape_of(image)
    visited = tuple(
        old if loop is None else ranges[loop] for old, loop in zip(shape, subscripts.dim_positions, strict=True)
    )
    return image if visited == shape else shapes.take_slice(builder, image, Slice.at_origin(visited))


def _as_matvecs(builder: Builder, op: linalg.Structured) -> Img2Col:
    """Each channel of a depthwise convolution is a product of a matrix and a vector, so the channels go first."""
    batch, height, width, channels, *taps = op.static_loop_ranges
    channels_first = [0, 3, 1, 2]
    image = _transpose(builder, op.inputs[0], channels_first).results[0]
    if batch == 1:
        filter = _transpose(builder, op.inputs[1], [2, 0, 1]).results[0]
    else:
        filter = gather(builder, op.inputs[1], AffineMap.projection(4, [2, 3, 1]), (batch, channels, *taps)).results[0]
    init = _transpose(builder, op.inits[0], channels_first).results[0]

    old = op.indexing_maps[0].compose(AffineMap.permutation([0, 2, 3, 1, 4, 5]))
    subscripts = old.with_results(old.results[dim] for dim in channels_first)
    windows = gather(builder, image, subscripts, (batch, channels, height, width, *taps))
    matrices = _collapse(builder, windows.results[0], [2, 2, 2])
    vectors = _collapse(builder, filter, [1 if batch == 1 else 2, 2])
    sums = builder.value(linalg.BatchMatvec(inputs=[matrices, vectors], inits=[_collapse(builder, init, [2, 2])]))
    expanded = builder.value(tensor.ExpandShape.of(sums, groups_of_lengths([2, 2]), linalg.shape_of(init)))
    return Img2Col(windows, _transpose(builder, expanded, inverse(channels_first)))


def _transpose(builder: Builder, value: Value, order: Sequence[int]) -> linalg.Generic:
    shape = tuple(linalg.shape_of(value)[dim] for dim in order)
    return gather(builder, value, AffineMap.permutation(inverse(order)), shape)


def _collapse(builder: Builder, value: Value, lengths: Sequence[int]) -> Value:
    return builder.value(tensor.CollapseShape(source=value, reassociation=groups_of_lengths(lengths)))
