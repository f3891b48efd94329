"""Removes loops that run once, and dimensions of size 1, from generic ops and pads."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise

from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.dialects import linalg, memref, tensor
from payload_ir.dialects.shaped.reassociation import Reassociation, groups_of_lengths
from payload_ir.dialects.shaped.slices import Slice, without_dims
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.types import MemRefType, RankedType, TensorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, constant_int
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.pads import padding_outside
from payload_ir.transforms.structured.generalization import generic_like
from payload_ir.transforms.structured.ranges import loop_range, substitute_counters


class RankReduction:
    """How dimensions of size 1 leave a value, and come back."""

    def drop(self, builder: Builder, value: Value, units: Collection[int]) -> Value:
        raise NotImplementedError

    def restore(self, builder: Builder, value: Value, units: Collection[int], whole: Value | None = None) -> Value:
        """`whole` is a tensor of the full shape that may be overwritten."""
        raise NotImplementedError


class ViaReshapes(RankReduction):
    def drop(self, builder: Builder, value: Value, units: Collection[int]) -> Value:
        kind = memref.CollapseShape if isinstance(value.type, MemRefType) else tensor.CollapseShape
        return builder.value(kind(source=value, reassociation=_groups(value.type_as(RankedType).rank, units)))

    def restore(self, builder: Builder, value: Value, units: Collection[int], whole: Value | None = None) -> Value:
        sizes = sizes_with_units(builder, value, units)
        return builder.value(tensor.ExpandShape.of(value, _groups(len(sizes), units), sizes))


class ViaSlices(RankReduction):
    def drop(self, builder: Builder, value: Value, units: Collection[int]) -> Value:
        everything = Slice.at_origin(shapes.sizes(builder, value))
        return shapes.take_slice(builder, value, everything, without_dims(linalg.shape_of(value), list(units)))

    def restore(self, builder: Builder, value: Value, units: Collection[int], whole: Value | None = None) -> Value:
        if whole is None:
            whole = builder.value(tensor.Empty.of(sizes_with_units(builder, value, units), linalg.scalar_type(value)))
        return builder.fold(tensor.InsertSlice.of(value, whole, Slice.at_origin(shapes.sizes(builder, whole))))


def sizes_with_units(builder: Builder, value: Value, units: Collection[int]) -> list[Mixed]:
    """The sizes of a value, with a 1 put in at each of these positions."""
    sizes = shapes.sizes(builder, value)
    for dim in sorted(units):
        sizes.insert(dim, 1)
    return sizes


def _groups(rank: int, units: Collection[int]) -> Reassociation:
    """Each unit dimension joins the dimension before it, and leading ones the first that stays."""
    kept = [dim for dim in range(rank) if dim not in units]
    return groups_of_lengths(end - start for start, end in pairwise([0, *kept[1:], rank])) if kept else ()


def _is_plain(value: Value) -> bool:
    """A layout or an encoding may give a meaning to the rank."""
    if isinstance(value.type, MemRefType):
        return value.type.layout is None
    return value.type_as(TensorType).encoding is None


def drop_unit_loops(op: linalg.Generic, rewriter: Rewriter, reduction: RankReduction) -> bool:
    """A loop that runs once goes, with each dimension of size 1 whose subscript is then 0.

    generic (i, j) ins(a: 1x8) outs(b: 8x1)    ->    restore(generic (j) ins(drop(a): 8) outs(drop(b): 8))
    """
    once = [loop for loop, extent in enumerate(op.static_loop_ranges) if extent == 1]
    maps = [map.drop_dims(once) for map in op.indexing_maps]
    units = [_fixed_unit_dims(operand, map) for operand, map in zip(op.operands, maps, strict=True)]
    if not op.num_loops or not (once or any(units)):
        return rewriter.no_match("it has no loop or dimension of size 1")
    if not all(_is_plain(operand) for operand, dims in zip(op.operands, units, strict=True) if dims):
        return rewriter.no_match("an operand with a dimension of size 1 has a layout or an encoding")

    builder = rewriter.before(op)
    visited = [_visited_part(builder, op, position, map) for position, map in enumerate(maps)]
    parts = [shapes.take_slice(builder, v, part) if part else v for v, part in zip(op.operands, visited, strict=True)]
    operands = [reduction.drop(builder, part, dims) if dims else part for part, dims in zip(parts, units, strict=True)]
    maps = [map.drop_results(dims) for map, dims in zip(maps, units, strict=True)]
    counters = AffineMap.identity(op.num_loops).drop_dims(once)
    new = generic_like(rewriter, op, operands, maps, without_dims(op.iterator_types, once))
    substitute_counters(rewriter, new, counters)
    results = []
    for result, at in zip(new.results, op.init_positions, strict=False):
        whole = reduction.restore(builder, result, units[at], parts[at]) if units[at] else result
        part = visited[at]
        results.append(builder.value(tensor.InsertSlice.of(whole, op.operands[at], part)) if part else whole)
    rewriter.replace(op, results)
    return True


def _visited_part(builder: Builder, op: linalg.Generic, position: int, new_map: AffineMap) -> Slice | None:
    """The slice of an operand that the op visits, or None for all of it.

    A dimension with the subscript `i + k` may be longer than the loops reach. Once the loop `k` is gone and the
    subscript is `i`, the dimension must be exactly as long as that loop.
    """
    operand, old_map = op.operands[position], op.indexing_maps[position]
    kept, longer = [loop for loop, extent in enumerate(op.static_loop_ranges) if extent != 1], {}
    for dim, (old, new) in enumerate(zip(old_map.dim_positions, new_map.dim_positions, strict=True)):
        if old is None and new is not None:
            loop = kept[new]
            if not proves(Size(operand, dim), "==", Size(*op.dims_spanned_by(loop)[0])):
                longer[dim] = loop_range(builder, op, loop)
    if not longer:
        return None
    dims = range(len(old_map.results))
    return Slice.at_origin([longer[dim] if dim in longer else shapes.dim(builder, operand, dim) for dim in dims])


def _fixed_unit_dims(operand: Value, map: AffineMap) -> Sequence[int]:
    subscripts = zip(linalg.shape_of(operand), map.results, strict=True)
    return [dim for dim, (size, subscript) in enumerate(subscripts) if size == 1 and subscript.constant == 0]


def drop_unpadded_unit_dims(op: tensor.Pad, rewriter: Rewriter, reduction: RankReduction) -> bool:
    """`pad(t: 1x6) high[0, 2]` becomes `restore(pad(drop(t): 6) high[2])`."""
    if op.uniform_padding is None:
        return rewriter.no_match("the padding depends on the position")
    dims = enumerate(zip(op.source_type.shape, op.result_type.shape, op.low, op.high, strict=True))
    units = [dim for dim, (old, new, *ends) in dims if old == new == 1 and all(constant_int(e) == 0 for e in ends)]
    if not units or not _is_plain(op.source):
        return rewriter.no_match("it has no unpadded dimension of size 1, or the tensor has an encoding")
    builder = rewriter.before(op)
    source, padding = reduction.drop(builder, op.source, units), padding_outside(builder, op)
    low, high, shape = without_dims(op.low, units), without_dims(op.high, units), op.result_type.shape
    new = tensor.Pad.of(source, low, high, padding, shape=without_dims(shape, units), nofold=op.nofold)
    rewriter.replace(op, [reduction.restore(builder, builder.value(new), units)])
    return True


def unit_dim_patterns(reduction: RankReduction) -> PatternSet:
    patterns = PatternSet()
    patterns.of(linalg.Generic)(partial(drop_unit_loops, reduction=reduction))
    patterns.of(tensor.Pad)(partial(drop_unpadded_unit_dims, reduction=reduction))
    return patterns
