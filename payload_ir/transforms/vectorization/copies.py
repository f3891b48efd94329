"""Vectorizing the ops that only move elements: pads, packs, unpacks and insertions of slices."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from payload_ir.analysis.vector.contents import splat_source, vscale_multiple
from payload_ir.analysis.vector.transfers import covers_base
from payload_ir.dialects import linalg, tensor, vector
from payload_ir.dialects.vector import Dim
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import DYNAMIC, TensorType, element_type
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building.arith import as_values, number_constant
from payload_ir.transforms.building.pads import empty_like_pad, padding_outside
from payload_ir.transforms.building.vector import shape_cast, transpose
from payload_ir.transforms.vectorization import windows
from payload_ir.transforms.vectorization.options import Options, check_lane_type


def vectorize_pad(rewriter: Rewriter, op: tensor.Pad, options: Options) -> Sequence[Value]:
    type = op.result.type_as(TensorType)
    check_lane_type(op, type.element)
    if op.uniform_padding is None:
        raise Refusal("its padding value depends on the position", op.location)
    for dim, (low, size) in enumerate(zip(op.low, type.shape, strict=True)):
        # A dimension of size 1 is all source or all padding, so the side does not matter.
        if constant_int(low) != 0 and size != 1:
            raise Refusal(f"dimension {dim} is padded at its start, where a read cannot pad", op.location)
    dims, builder = options.dims_for(op, type.shape), rewriter.before(op)
    lanes = windows.read_all(builder, op.source, dims, padding_outside(builder, op), masked=True)
    empty = empty_like_pad(builder, op)
    return windows.write_all(builder, lanes, empty, masked=True)


def _tiled_dims(op: linalg.Relayout, options: Options) -> list[Dim]:
    """The shape of the packed vector. Its tiles must be those of the op, or elements would land in the wrong one."""
    check_lane_type(op, element_type(op.source.type))
    dims = options.dims_for(op, op.packed_shape)
    for position, tile in enumerate(op.tiles, len(op.unpacked_shape)):
        dim = dims[position]
        size = vscale_multiple(tile) if dim.scalable and isinstance(tile, Value) else constant_int(tile)
        is_asserted = size is None and constant_int(tile) is None and options.dynamic_dims_match
        if (size != dim.size or (dim.scalable and isinstance(tile, int))) and not is_asserted:
            raise Refusal(f"dimension {position} is a tile, so its vector size must be the tile size", op.location)
    if any(sum(dims[member].scalable for member in group) > 1 for group in _groups(op)):
        raise Refusal("a tile and the number of such tiles cannot both be scalable", op.location)
    return dims


def _groups(op: linalg.Relayout) -> list[list[int]]:
    """For each unpacked dimension, the packed ones that make it up."""
    rank = len(op.unpacked_shape)
    groups = [[outer] for outer in op.in_unpacked_order(range(rank))]
    for inner, dim in enumerate(op.inner_dims_pos, rank):
        groups[dim].append(inner)
    return groups


def _unpacked_layout(op: linalg.Relayout, packed: Sequence[Dim]) -> tuple[list[int], list[Dim]]:
    """The order of the packed dimensions that puts each tile after its count, and the shape with those merged."""
    groups = _groups(op)
    merged = [Dim(prod(packed[i].size for i in group), any(packed[i].scalable for i in group)) for group in groups]
    return [member for group in groups for member in group], merged


def vectorize_pack(rewriter: Rewriter, op: linalg.Pack, options: Options) -> Sequence[Value]:
    packed, builder, element = _tiled_dims(op, options), rewriter.before(op), element_type(op.source.type)
    order, merged = _unpacked_layout(op, packed)
    lanes = windows.read_all(builder, op.source, merged, op.padding_value, masked=bool(options.sizes))
    split = shape_cast(builder, lanes, vector.vector_of([packed[dim] for dim in order], element))
    return windows.write_all(builder, transpose(builder, split, inverse(order)), op.dest, masked=True)


def vectorize_unpack(rewriter: Rewriter, op: linalg.UnPack, options: Options) -> Sequence[Value]:
    packed, builder = _tiled_dims(op, options), rewriter.before(op)
    order, merged = _unpacked_layout(op, packed)
    split = transpose(builder, windows.read_all(builder, op.source, packed, None, masked=True), order)
    lanes = shape_cast(builder, split, vector.vector_of(merged, element_type(op.source.type)))
    return windows.write_all(builder, lanes, op.dest, masked=bool(options.sizes))


def _uniform_element(value: Value) -> Value | None:
    """The scalar that every element of a tensor is."""
    producer = value.producer
    if isinstance(producer, linalg.Fill):
        scalar = producer.inputs[0]
        return scalar if scalar.type is element_type(value.type) else None
    if isinstance(producer, tensor.Generate):
        return None if producer.contains(producer.yielded) else producer.yielded
    if isinstance(producer, vector.TransferWrite) and covers_base(producer):
        return splat_source(producer.vector)
    return None


def vectorize_insert_slice(rewriter: Rewriter, op: tensor.InsertSlice, options: Options) -> Sequence[Value]:
    source, dest = op.source.type_as(TensorType), op.dest.type_as(TensorType)
    check_lane_type(op, source.element)
    if any(constant_int(stride) != 1 for stride in op.strides):
        raise Refusal("its strides are not all 1", op.location)
    kept = [dim for dim in range(dest.rank) if dim not in op.dropped_dims]
    # Where the destination holds one value, writing that value past the end of the slice changes nothing.
    background = _uniform_element(op.dest)
    extents = [
        dest.shape[dim] if size == DYNAMIC and background and not options.sizes else size
        for size, dim in zip(source.shape, kept, strict=True)
    ]
    dims, builder = options.dims_for(op, extents), rewriter.before(op)
    padding = background or number_constant(builder, 0, source.element)
    lanes = windows.read_all(builder, op.source, dims, padding, masked=bool(options.sizes))
    in_bounds = [
        (dim == whole and dest.shape[at] != DYNAMIC)
        or (constant_int(op.offsets[at]) == 0 and not dim.scalable and dim.size <= dest.shape[at])
        for dim, whole, at in zip(dims, windows.static_dims(op.source), kept, strict=True)
    ]
    mask = None if background else windows.extent_mask(builder, op.source, dims)
    indices, map = as_values(builder, op.offsets), AffineMap.projection(dest.rank, kept)
    return windows.write(
        builder, lanes, op.dest, indices=indices, map=map, mask=mask, in_bounds=None if mask else in_bounds
    )
