"""Spells out a pack or an unpack as padding, reshaping and transposing."""

from __future__ import annotations

from typing import NamedTuple

from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.shaped.reassociation import collapse_sizes
from payload_ir.dialects.shaped.slices import Slice, dropped_unit_dims
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import DYNAMIC, TensorType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine, index_arith, shapes
from payload_ir.transforms.building.arith import as_value, number_constant
from payload_ir.transforms.packing.layouts import Strips


class LoweredPack(NamedTuple):
    pad: tensor.Pad
    expand: tensor.ExpandShape | None = None
    transpose: linalg.Transpose | None = None


class LoweredUnPack(NamedTuple):
    empty: tensor.Empty | None
    transpose: linalg.Transpose | None
    collapse: tensor.CollapseShape | None
    slice: tensor.ExtractSlice


def lower_pack(rewriter: Rewriter, op: linalg.Pack, *, insert_one_tile: bool = True) -> LoweredPack:
    """Replaces a pack by a pad, a reshape and a transpose.

    pack 10x8 into 3x8x4    ->    pad to 12x8, expand_shape to 3x4x8, transpose to 3x8x4

    With `insert_one_tile`, a pack that only pads becomes a pad and a `tensor.insert_slice`.
    """
    builder, strips = rewriter.before(op), Strips(op)
    pad = _pad_to_whole_tiles(builder, op, strips)
    if insert_one_tile and _is_one_tile(op) and dropped_unit_dims(op.packed_shape, pad.result_type.shape) is not None:
        rewriter.replace(
            op, tensor.InsertSlice.of(pad.result, op.dest, Slice.at_origin(shapes.sizes(builder, op.dest)))
        )
        return LoweredPack(pad)
    sizes: list[Mixed] = list(strips.shape)
    for dim, (outer, *inner) in enumerate(strips.groups):
        tile = op.tile_of_dim.get(dim, 1)
        if inner:
            sizes[inner[0]] = tile
        if sizes[outer] == DYNAMIC:
            size = as_value(builder, shapes.dim(builder, pad.result, dim))
            sizes[outer] = as_value(builder, index_arith.divide(builder, size, tile)) if inner else size
    expand = builder.insert(tensor.ExpandShape.of(pad.result, strips.groups, sizes, strips.shape))
    permutation = inverse(strips.packed_dims)
    transpose = linalg.Transpose(inputs=[expand.result], inits=[op.dest], permutation=permutation)
    rewriter.replace(op, transpose)
    return LoweredPack(pad, expand, transpose)


def _pad_to_whole_tiles(builder: Builder, op: linalg.Pack, strips: Strips) -> tensor.Pad:
    high: list[Mixed] = [0] * len(op.unpacked_shape)
    for dim, tile in op.tile_of_dim.items():
        count, size = shapes.dim(builder, op.dest, op.outer_order.index(dim)), shapes.dim(builder, op.source, dim)
        high[dim] = affine.apply(builder, lambda count, size, tile: count * tile - size, [count, size, tile])
    # The source takes the sizes that the destination has for it, so that the pad's type follows from its operands.
    shape = collapse_sizes(strips.shape, strips.groups)
    known = [
        DYNAMIC if size == DYNAMIC and isinstance(high[dim], int) else op.unpacked_shape[dim]
        for dim, size in enumerate(shape)
    ]
    source = shapes.cast(builder, op.source, op.source.type_as(TensorType).with_shape(known))
    return builder.insert(
        tensor.Pad.of(source, [0] * len(high), high, op.padding_value or _zero(builder, op), shape=shape)
    )


def _zero(builder: Builder, op: linalg.Pack) -> Value:
    element = linalg.scalar_type(op.source)
    if not isinstance(element, NumberType):
        raise Refusal(f"'{element}' has no zero to pad with: give the pack a padding_value", op.location)
    return number_constant(builder, 0, element)


def lower_unpack(rewriter: Rewriter, op: linalg.UnPack, *, extract_one_tile: bool = True) -> LoweredUnPack:
    """Replaces an unpack by a transpose, a reshape and a slice.

    unpack 3x8x4 into 10x8    ->    transpose to 3x4x8, collapse_shape to 12x8, extract_slice 10x8, copy

    With `extract_one_tile`, an unpack that only drops padding becomes a `tensor.extract_slice`.
    """
    builder, strips, rank = rewriter.before(op), Strips(op), len(op.unpacked_shape)
    sizes = shapes.sizes(builder, op.dest)
    if extract_one_tile and _is_one_tile(op) and len(op.tiles) == rank:
        slice = tensor.ExtractSlice.of(op.source, Slice.at_origin([*[1] * rank, *sizes]), op.unpacked_shape)
        rewriter.replace(op, slice)
        return LoweredUnPack(None, None, None, slice)
    packed = shapes.sizes(builder, op.source)
    empty = builder.insert(tensor.Empty.of([packed[dim] for dim in strips.packed_dims], linalg.scalar_type(op.source)))
    transpose = builder.insert(
        linalg.Transpose(inputs=[op.source], inits=[empty.result], permutation=strips.packed_dims)
    )
    collapse = builder.insert(tensor.CollapseShape(source=transpose.results[0], reassociation=strips.groups))
    slice = builder.insert(tensor.ExtractSlice.of(collapse.result, Slice.at_origin(sizes)))
    rewriter.replace(op, linalg.Copy(inputs=[slice.result], inits=[op.dest]))
    return LoweredUnPack(empty, transpose, collapse, slice)


def _is_one_tile(op: linalg.Relayout) -> bool:
    in_order = list(op.inner_dims_pos) == list(range(len(op.tiles)))
    return in_order and all(count == 1 for count in op.packed_shape[: len(op.unpacked_shape)])
