"""Which part each loop of a structured op plays in a contraction or a convolution, judging by the indexing maps."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from payload_ir.dialects import linalg
from payload_ir.dialects.linalg.contractions import PRODUCTS_AND_SUMS, contraction_ops_of
from payload_ir.ir.affine import AffineBinary, AffineDim, AffineExpr, AffineKind, AffineMap


class ContractionDims(NamedTuple):
    """The loops of `init[batch, m, n] += lhs[batch, m, k] * rhs[batch, k, n]`, each list in increasing order."""

    batch: list[int]
    m: list[int]
    n: list[int]
    k: list[int]


class ConvolutionDims(NamedTuple):
    """The loops of a convolution. `output_image`, `filter_loop`, `strides` and `dilations` correspond by position."""

    batch: list[int]
    output_image: list[int]
    output_channel: list[int]
    filter_loop: list[int]
    input_channel: list[int]
    depth: list[int]
    strides: list[int]
    dilations: list[int]

    @property
    def loops(self) -> list[int]:
        channels = self.output_channel + self.input_channel + self.depth
        return sorted(self.batch + self.output_image + self.filter_loop + channels)


class _Window(NamedTuple):
    """The subscript `position * stride + offset * dilation`."""

    position: int
    stride: int
    offset: int
    dilation: int


def contraction_dims(op: linalg.Structured) -> ContractionDims | None:
    """MLIR's `inferContractionDims`. None unless the op has two inputs and one init.

    A loop that plays none of the parts is left out.
    """
    if (len(op.inputs), len(op.inits)) != (2, 1):
        return None
    lhs, rhs, init = map(_plain_dims, op.indexing_maps)
    init &= set(op.parallel_dims)
    summed = lhs & rhs & set(op.reduction_dims)
    return ContractionDims(*map(sorted, (lhs & rhs & init, (lhs & init) - rhs, (rhs & init) - lhs, summed)))


def is_contraction(op: linalg.Structured) -> bool:
    """Whether the op sums products of its two inputs, whatever its name."""
    has_shape = contraction_dims(op) is not None and bool(op.reduction_dims) and op.has_only_projected_permutations
    return has_shape and contraction_ops_of(op.body) in PRODUCTS_AND_SUMS


def convolution_dims(op: linalg.Structured) -> ConvolutionDims | None:
    """MLIR's `inferConvolutionDims`. None unless a window slides over the first input.

    A loop that plays none of the parts is left out.
    """
    if len(op.inputs) < 2 or len(op.inits) != 1:
        return None
    image, filter, init = (_plain_dims(op.indexing_maps[position]) for position in (0, 1, -1))
    init &= set(op.parallel_dims)
    summed = filter & set(op.reduction_dims)
    windows = sorted(w for w in _windows(op.indexing_maps[0]) if w.position in init and w.offset in summed)
    if not windows:
        return None
    return ConvolutionDims(
        batch=sorted((image & init) - filter),
        output_image=[window.position for window in windows],
        output_channel=sorted((filter & init) - op.indexing_maps[0].used_dims),
        filter_loop=[window.offset for window in windows],
        input_channel=sorted(image & summed),
        depth=sorted(image & filter & init),
        strides=[window.stride for window in windows],
        dilations=[window.dilation for window in windows],
    )


def is_convolution(op: linalg.Structured) -> bool:
    """Whether every loop plays a part in a convolution. The body may be any, so pooling counts."""
    dims = convolution_dims(op)
    plain = all(map.is_projected_permutation for map in op.indexing_maps[1:])
    return plain and dims is not None and dims.loops == list(range(op.num_loops))


def _dims_used_once(map: AffineMap) -> set[int]:
    counts = Counter(dim for result in map.results for dim in result.used_dims)
    return {dim for dim, count in counts.items() if count == 1}


def _plain_dims(map: AffineMap) -> set[int]:
    """The loops that are one whole subscript and part of no other."""
    return _dims_used_once(map).intersection(map.dim_positions)


def _windows(map: AffineMap) -> list[_Window]:
    """The subscripts that may be sliding windows. Either term of a sum may be the position, so each gives two."""
    windows, once = [], _dims_used_once(map)
    for result in map.results:
        if isinstance(result, AffineBinary) and result.kind == AffineKind.ADD and result.used_dims <= once:
            left, right = _scaled_dim(result.lhs), _scaled_dim(result.rhs)
            if left and right:
                windows += [_Window(*left, *right), _Window(*right, *left)]
    return windows


def _scaled_dim(expr: AffineExpr) -> tuple[int, int] | None:
    match expr:
        case AffineDim():
            return expr.position, 1
        case AffineBinary(kind=AffineKind.MUL, lhs=AffineDim() as dim) if expr.rhs.constant is not None:
            return dim.position, expr.rhs.constant
    return None
