"""Lets a pack or an unpack do the work of the pads, slices and transposes next to it."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.dialects import linalg, tensor
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import DYNAMIC, Shape
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import folded
from payload_ir.schema.traits import constant_of
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.pads import padding_outside
from payload_ir.transforms.packing.layouts import TiledLayout

FOLD_INTO_RELAYOUTS = PatternSet()

_MIXES_DIMS = "the transpose mixes the dimensions of a tile with the outer ones"


def fold_empty_relayout_patterns(*, single_use_only: bool = False) -> PatternSet:
    """Packing or unpacking an empty tensor defines nothing, so the destination will do as it is."""
    patterns = PatternSet()

    @patterns.of(linalg.Relayout)
    def keep_dest(op: linalg.Relayout, rewriter: Rewriter) -> bool:
        if not isinstance(op.source.producer, tensor.Empty) or (isinstance(op, linalg.Pack) and op.padding_value):
            return rewriter.no_match("its source is not a `tensor.empty`, or it pads")
        if single_use_only and not op.source.has_one_use:
            return rewriter.no_match("the empty tensor has other uses")
        rewriter.replace(op, [op.dest])
        return True

    return patterns


@FOLD_INTO_RELAYOUTS.of(linalg.Pack)
def _pack_with_padding(op: linalg.Pack, rewriter: Rewriter) -> bool:
    """`pack(pad(t, p))` becomes `pack(t) padding_value(p)`, if the pad only fills the last tiles."""
    pad = op.source.producer
    if not isinstance(pad, tensor.Pad) or pad.nofold or (padding := pad.uniform_padding) is None:
        return rewriter.no_match("its source is not a foldable tensor.pad with one value")
    if op.padding_value and not _are_same_number(op.padding_value, padding):
        return rewriter.no_match("the two pad with different values")
    untiled = [high for dim, high in enumerate(pad.high) if dim not in op.inner_dims_pos]
    if any(folded(amount) != 0 for amount in (*pad.low, *untiled)) or not _needs_all_tiles(op, pad.source_type.shape):
        return rewriter.no_match("the pad is not known only to fill the last tiles")
    rewriter.update(op, source=pad.source, padding_value=padding_outside(rewriter.before(op), pad))
    return True


def _are_same_number(first: Value, second: Value) -> bool:
    return (constant_of(first) or first) is (constant_of(second) or second)


@FOLD_INTO_RELAYOUTS.of(tensor.ExtractSlice)
def _unpack_without_padding(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """`extract_slice(unpack(t))` becomes an unpack into a smaller tensor, if the slice only trims the last tiles."""
    unpack = op.source.producer
    if not isinstance(unpack, linalg.UnPack):
        return rewriter.no_match("its source is not a linalg.unpack")
    if op.is_rank_reducing or not (op.slice.has_zero_offsets and op.slice.has_unit_strides):
        return rewriter.no_match("it drops dimensions, or has offsets or strides")
    untiled = [dim for dim in range(len(op.sizes)) if dim not in unpack.inner_dims_pos]
    keeps_untiled = all(proves(op.sizes[dim], "==", Size(op.source, dim)) for dim in untiled)
    if not keeps_untiled or not _needs_all_tiles(unpack, op.slice.shape):
        return rewriter.no_match("it is not known only to trim the last tiles")
    dest = rewriter.before(op).value(tensor.Empty.of(op.sizes, op.part_type.element))
    new = unpack.like(operands=[unpack.source, dest, *unpack.inner_tiles], result_types=[dest.type])
    return shapes.replace_with_cast(rewriter, op, new)


def _needs_all_tiles(op: linalg.Relayout, shape: Shape) -> bool:
    """Whether an unpacked tensor of this shape is known to have as many tiles as the op has now."""
    counts = op.in_unpacked_order(op.packed_shape)
    return all(
        DYNAMIC not in (shape[dim], tile) and -(-shape[dim] // tile) == counts[dim]
        for dim, tile in zip(op.inner_dims_pos, op.static_inner_tiles, strict=True)
    )


def _permutation_of(op: Operation | None) -> list[int] | None:
    """As `linalg.transpose` has it, also for a `linalg.generic` that only transposes."""
    if isinstance(op, linalg.Transpose):
        return list(op.permutation)
    if not isinstance(op, linalg.Generic) or (len(op.inputs), len(op.inits)) != (1, 1) or op.reduction_dims:
        return None
    source, result = op.indexing_maps
    copies = len(op.body.ops) == 1 and op.body.terminator.operands[0] is op.body.arguments[0]
    if not (copies and op.on_tensors and source.is_permutation and result.is_permutation and source is not result):
        return None
    return [source.dim_positions.index(loop) for loop in result.dim_positions]


def _with_packed_dims_permuted(op: linalg.Relayout, permutation: Sequence[int]) -> TiledLayout | None:
    rank = len(op.unpacked_shape)
    if max(permutation[:rank], default=-1) >= rank:
        return None
    return TiledLayout.of(op).permuted(permutation[:rank], [dim - rank for dim in permutation[rank:]])


def _with_unpacked_dims_renamed(op: linalg.Relayout, names: Sequence[int]) -> TiledLayout:
    return TiledLayout([names[dim] for dim in op.inner_dims_pos], op.tiles, [names[dim] for dim in op.outer_order])


@FOLD_INTO_RELAYOUTS.of(linalg.Transpose, linalg.Generic)
def _absorb_later_transpose(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """`transpose(pack(t))` becomes a pack into another layout, and likewise for an unpack."""
    permutation = _permutation_of(op)
    if permutation is None or not isinstance(first := op.operands[0].producer, linalg.Relayout):
        return rewriter.no_match("it is not a transpose of a pack or an unpack")
    builder = rewriter.before(op)
    if not isinstance(first, linalg.Pack):
        layout = _with_unpacked_dims_renamed(first, inverse(permutation))
        return shapes.replace_with_cast(rewriter, op, layout.unpack(builder, first.source, op.inits[0]))
    if (permuted := _with_packed_dims_permuted(first, permutation)) is None:
        return rewriter.no_match(_MIXES_DIMS)
    return shapes.replace_with_cast(rewriter, op, permuted.pack(builder, first.source, first.padding_value))


@FOLD_INTO_RELAYOUTS.of(linalg.Relayout)
def _absorb_earlier_transpose(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    """`pack(transpose(t))` becomes a pack of t, and likewise for an unpack."""
    transpose = op.source.producer
    if transpose is None or (permutation := _permutation_of(transpose)) is None:
        return rewriter.no_match("its source is not a transpose")
    builder, source = rewriter.before(op), transpose.operands[0]
    if isinstance(op, linalg.Pack):
        layout = _with_unpacked_dims_renamed(op, permutation)
        return shapes.replace_with_cast(rewriter, op, layout.pack(builder, source, op.padding_value))
    if (permuted := _with_packed_dims_permuted(op, inverse(permutation))) is None:
        return rewriter.no_match(_MIXES_DIMS)
    dest = builder.value(tensor.Empty.of(shapes.sizes(builder, op.dest), linalg.scalar_type(op.dest)))
    return shapes.replace_with_cast(rewriter, op, permuted.unpack(builder, source, dest))
