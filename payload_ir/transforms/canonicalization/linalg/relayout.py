"""Folds and patterns of pack and unpack."""

from __future__ import annotations

from payload_ir.dialects import linalg, tensor
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import DestinationStyle
from payload_ir.schema.mixed import constant_int, folded, split_mixed
from payload_ir.schema.traits import constant_of
from payload_ir.transforms.building import shapes
from payload_ir.transforms.canonicalization.numbers import splat_value
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded
from payload_ir.transforms.canonicalization.tensor_sizes import before_forgetting


def _padding(op: linalg.Relayout) -> Value | None:
    return op.padding_value if isinstance(op, linalg.Pack) else None


@FOLDS.of(linalg.Relayout)
def _relayout_of_splat(op: linalg.Relayout) -> Folded:
    splat, type = splat_value(op.source), op.dest.type_as(TensorType)
    if splat is None or not type.is_static or type.element is not linalg.scalar_type(op.source):
        return None
    padding = _padding(op)
    return DenseElementsAttr.splat(splat, type) if padding is None or constant_of(padding) is splat else None


@PATTERNS.of(linalg.Relayout)
def cancel_round_trip(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    """`unpack(pack(t))` and `pack(unpack(t))` become t."""
    first = op.source.producer
    if not isinstance(first, linalg.Relayout) or type(first) is type(op) or first.source.type is not op.dest.type:
        return rewriter.no_match("the source is not the opposite op on a tensor of the result type")
    if _padding(first) or _padding(op) or _layout(first) != _layout(op):
        return rewriter.no_match("one of the two pads, or their layouts differ")
    rewriter.replace(op, [first.source])
    return True


def _layout(op: linalg.Relayout) -> tuple[object, ...]:
    return tuple(op.outer_order), tuple(op.inner_dims_pos), tuple(map(folded, op.tiles))


@PATTERNS.of(linalg.Pack)
def drop_unused_padding(op: linalg.Pack, rewriter: Rewriter) -> bool:
    sizes = [op.unpacked_shape[dim] for dim in op.inner_dims_pos]
    if op.padding_value is None or DYNAMIC in sizes or None in map(constant_int, op.tiles) or op.has_partial_tiles:
        return rewriter.no_match("it has no padding value, or may need it")
    rewriter.update(op, padding_value=None)
    return True


@PATTERNS.of(linalg.UnPack)
def skip_overwritten_dest(op: linalg.UnPack, rewriter: Rewriter) -> bool:
    """An unpack into the result of a destination-style op goes into that op's init instead."""
    writer = op.dest.producer
    if not isinstance(writer, DestinationStyle):
        return rewriter.no_match("the destination is not the result of a destination-style op")
    rewriter.update(op, dest=writer.init_of(op.dest).value)
    return True


@PATTERNS.of(linalg.UnPack)
def unpack_into_slice(op: linalg.UnPack, rewriter: Rewriter) -> bool:
    """`extract_slice(unpack(t, dest))` becomes `unpack(t, extract_slice(dest))`, if it only trims the last tiles."""
    trim = op.result.users[0] if op.result.has_one_use else None
    if not isinstance(trim, tensor.ExtractSlice) or not _only_trims_last_tiles(op, trim):
        return rewriter.no_match("its only user is not a slice that just trims the last tiles")
    dest = rewriter.before(op).value(trim.like(operands=[op.dest]))
    rewriter.update(op, dest=dest)
    rewriter.set_type(op.result, dest.type)
    rewriter.replace(trim, [op.result])
    return True


def _only_trims_last_tiles(op: linalg.UnPack, trim: tensor.ExtractSlice) -> bool:
    shape = trim.result.type_as(TensorType).shape
    if len(trim.operands) > 1 or len(shape) != len(op.unpacked_shape):
        return False
    if not (trim.slice.has_zero_offsets and trim.slice.has_unit_strides):
        return False
    tiles = dict(zip(op.inner_dims_pos, op.static_inner_tiles, strict=True))
    for dim, (size, count) in enumerate(zip(shape, op.in_unpacked_order(op.packed_shape), strict=True)):
        tile = tiles.get(dim, 1)
        if DYNAMIC in (count, tile) or not 0 <= count * tile - size < tile:
            return False
    return True


@PATTERNS.of(linalg.Relayout)
def infer_untiled_sizes(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    """A dimension that is not tiled has one size on both sides."""
    packed, unpacked = list(op.packed_shape), list(op.unpacked_shape)
    for outer, dim in enumerate(op.outer_order):
        if dim not in op.inner_dims_pos and DYNAMIC in (packed[outer], unpacked[dim]):
            packed[outer] = unpacked[dim] = max(packed[outer], unpacked[dim])
    if (tuple(packed), tuple(unpacked)) == (op.packed_shape, op.unpacked_shape):
        return rewriter.no_match("no untiled size is static on one side only")
    builder = rewriter.before(op)
    new_shapes = (unpacked, packed) if isinstance(op, linalg.Pack) else (packed, unpacked)
    source, dest = (
        shapes.cast(builder, value, value.type_as(TensorType).with_shape(shape))
        for value, shape in zip((op.source, op.dest), new_shapes, strict=True)
    )
    _replace_tensors(rewriter, op, source, dest)
    return True


@PATTERNS.of(linalg.Relayout)
def absorb_operand_casts(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    source, dest = before_forgetting(op.source), before_forgetting(op.dest)
    if source is op.source and dest is op.dest:
        return rewriter.no_match("neither tensor is a cast that forgets sizes")
    _replace_tensors(rewriter, op, source, dest)
    return True


def _replace_tensors(rewriter: Rewriter, op: linalg.Relayout, source: Value, dest: Value) -> None:
    """Tile sizes become static where the new packed type has them so."""
    inner = linalg.shape_of(dest if isinstance(op, linalg.Pack) else source)[len(op.unpacked_shape) :]
    static, dynamic = split_mixed(tile if size == DYNAMIC else size for size, tile in zip(inner, op.tiles, strict=True))
    new = rewriter.rebuild(op, [dest.type], source=source, dest=dest, static_inner_tiles=static, inner_tiles=dynamic)
    rewriter.replace(op, [shapes.cast(rewriter.before(op), new.results[0], op.dest.type)])
