"""Spells out a pack or an unpack of a single tile, as tiling leaves them, without a reshape."""

from __future__ import annotations

from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.shaped.slices import Slice, static_part
from payload_ir.ir.graph import Value
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.linalg import transposed

DECOMPOSE_RELAYOUTS = PatternSet()

_MANY_TILES = "a tiled dimension is not known to have just one tile"


def _has_one_tile(op: linalg.Relayout) -> bool:
    counts = op.in_unpacked_order(op.packed_shape)
    return all(counts[dim] == 1 for dim in op.inner_dims_pos)


def _with_sizes(builder: Builder, value: Value, sizes: list[Mixed]) -> Value:
    return shapes.cast(builder, value, value.type_as(TensorType).with_shape(static_part(sizes)))


@DECOMPOSE_RELAYOUTS.of(linalg.Pack)
def _pad_transpose_insert(op: linalg.Pack, rewriter: Rewriter) -> bool:
    """pack 5x8 into 1x1x8x6    ->    pad to 6x8, transpose to 8x6, insert_slice"""
    if not _has_one_tile(op):
        return rewriter.no_match(_MANY_TILES)
    untiled = [dim for dim in range(len(op.unpacked_shape)) if dim not in op.inner_dims_pos]
    places = zip(untiled, (dim for dim in op.outer_order if dim in untiled), strict=True)
    if any(old != new and not op.unpacked_shape[old] == op.unpacked_shape[new] == 1 for old, new in places):
        return rewriter.no_match("it permutes outer dimensions that are not tiled")
    builder = rewriter.before(op)
    tiles = {dim: folded(tile) for dim, tile in op.tile_of_dim.items()}
    source = _padded_to_tile(builder, op, tiles)
    sizes = {dim: shapes.dim(builder, source, dim) for dim in untiled} | tiles
    source = _with_sizes(builder, source, [sizes[dim] for dim in sorted(sizes)])
    tile = transposed(builder, source, list(sizes), list(sizes.values()))
    written = [*(1 if dim in tiles else sizes[dim] for dim in op.outer_order), *tiles.values()]
    rewriter.replace(op, tensor.InsertSlice.of(tile, op.dest, Slice.at_origin(written)))
    return True


def _padded_to_tile(builder: Builder, op: linalg.Pack, tiles: dict[int, Mixed]) -> Value:
    if op.padding_value is None:
        return op.source
    high: list[Mixed] = [0] * len(op.unpacked_shape)
    for dim in sorted(tiles):
        high[dim] = affine.subtract(builder, tiles[dim], shapes.dim(builder, op.source, dim))
    shape = static_part(tiles.get(dim, size) for dim, size in enumerate(op.unpacked_shape))
    return builder.value(tensor.Pad.of(op.source, [0] * len(high), high, op.padding_value, shape=shape))


@DECOMPOSE_RELAYOUTS.of(linalg.UnPack)
def _extract_transpose_trim(op: linalg.UnPack, rewriter: Rewriter) -> bool:
    """unpack 1x1x8x6 into 5x8    ->    extract_slice 8x6, transpose to 6x8, extract_slice 5x8, insert_slice"""
    if not _has_one_tile(op):
        return rewriter.no_match(_MANY_TILES)
    builder, tiles = rewriter.before(op), op.tile_of_dim
    outer = {dim: 1 if dim in tiles else shapes.dim(builder, op.source, at) for at, dim in enumerate(op.outer_order)}
    kept = {dim: size for dim, size in outer.items() if size != 1} | tiles
    read = Slice.at_origin([*outer.values(), *tiles.values()])
    tile = builder.value(tensor.ExtractSlice.of(op.source, read, static_part(kept.values())))
    dims = sorted(kept)
    tile = transposed(builder, tile, [list(kept).index(dim) for dim in dims], [kept[dim] for dim in dims])
    sizes = [shapes.dim(builder, op.dest, dim) if dim in kept else 1 for dim in range(len(outer))]
    trimmed = builder.value(tensor.ExtractSlice.of(tile, Slice.at_origin([sizes[dim] for dim in dims])))
    rewriter.replace(op, tensor.InsertSlice.of(trimmed, op.dest, Slice.at_origin(sizes)))
    return True
