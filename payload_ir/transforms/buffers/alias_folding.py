"""Makes loads and stores address a buffer directly rather than through a subview or a reshape of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from payload_ir.dialects import affine, memref, vector
from payload_ir.dialects.shaped.slices import without_dims
from payload_ir.dialects.vector.common import Dim, dims_of
from payload_ir.ir.affine import AffineDim, AffineMap
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, MemRefType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building.arith import as_value, as_values
from payload_ir.transforms.building.motion import place_before
from payload_ir.transforms.building.shapes import positions_in_whole, slice_in_whole
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.canonicalization.memref.casts import replace_and_cast

ALIAS_FOLDING = PatternSet()

_Scalar = memref.Load | memref.Store
_Lanes = vector.Load | vector.Store | vector.MaskedLoad | vector.MaskedStore
_Transfer = vector.TransferRead | vector.TransferWrite
_View = memref.SubView | memref.ExpandShape | memref.CollapseShape
_NO_VIEW = "the buffer is no subview, expand_shape or collapse_shape"


@define_pass("fold-memref-alias-ops")
def fold_aliases(rewriter: Rewriter, root: Operation) -> None:
    """Folds subviews and reshapes into the loads, stores and subviews that use them.

    %v = subview %m[4] [8] [1]    ->    load %m[4 + %i]
    load %v[%i]
    """
    apply_patterns(rewriter, root, ALIAS_FOLDING)


@ALIAS_FOLDING.of(memref.Load, memref.Store)
def _address_element(op: _Scalar, rewriter: Rewriter) -> bool:
    if not isinstance(view := op.memref.producer, _View):
        return rewriter.no_match(_NO_VIEW)
    rewriter.update(op, memref=view.source, indices=_source_indices(rewriter.before(op), view, op.indices, inside=True))
    return True


@ALIAS_FOLDING.of(vector.Load, vector.Store, vector.MaskedLoad, vector.MaskedStore)
def _address_lanes(op: _Lanes, rewriter: Rewriter) -> bool:
    """These ops always span the last dimensions, so each that they span must stay as far from the end."""
    if not isinstance(view := op.base.producer, _View):
        return rewriter.no_match(_NO_VIEW)
    old, new = op.base.type_as(MemRefType), view.source.type_as(MemRefType)
    extents = () if old.element is op.vector.type else dims_of(op.vector.type)
    spanned = [back for back, extent in enumerate(reversed(extents), 1) if extent != Dim(1)]
    parallel = _parallel_dims(view)
    if len(extents) > new.rank or any(parallel.get(old.rank - back) != new.rank - back for back in spanned):
        return rewriter.no_match("the vector would not span the last dimensions of the source")
    if spanned and (new.strided is None or new.strided.strides[-1] != 1):
        return rewriter.no_match("the last dimension of the source is not contiguous")
    rewriter.update(op, base=view.source, indices=_source_indices(rewriter.before(op), view, op.indices))
    return True


@ALIAS_FOLDING.of(vector.TransferRead, vector.TransferWrite)
def _address_window(op: _Transfer, rewriter: Rewriter) -> bool:
    view = op.base.producer
    if not isinstance(view, _View):
        return rewriter.no_match(_NO_VIEW)
    if not _keeps_edges(op, view):
        return rewriter.no_match("the transfer might reach other elements in the source than in the view")
    parallel, rank = _parallel_dims(view), view.source.type_as(MemRefType).rank
    if not op.permutation_map.used_dims <= parallel.keys():
        return rewriter.no_match("a dimension of the transfer is strided or merged in the source")
    results = [0 if dim is None else AffineDim(parallel[dim]) for dim in op.permutation_map.dim_positions]
    builder = rewriter.before(place_before(op))
    indices = _source_indices(builder, view, op.indices)
    rewriter.update(op, base=view.source, indices=indices, permutation_map=AffineMap.of(rank, 0, results))
    return True


def _keeps_edges(op: _Transfer, view: _View) -> bool:
    """Whether the transfer would stop at the same elements. Past the edge of a view, its source often goes on."""
    if isinstance(view, memref.SubView):
        return op.is_in_bounds and view.slice.has_unit_strides
    if isinstance(view, memref.CollapseShape) or isinstance(op, vector.TransferWrite):
        return False
    checked = zip(op.permutation_map.dim_positions, op.in_bounds, strict=True)
    return all(is_inside or dim is None or [dim] in map(list, view.reassociation) for dim, is_inside in checked)


def _parallel_dims(view: _View) -> Mapping[int, int]:
    """The dimensions of a view along which a step is one step along a dimension of its source, and that dimension."""
    match view:
        case memref.SubView(strides=strides):
            kept = without_dims(range(len(strides)), view.dropped_dims)
            return {dim: source for dim, source in enumerate(kept) if folded(strides[source]) == 1}
        case memref.ExpandShape():
            return {group[-1]: source for source, group in enumerate(view.reassociation)}
        case memref.CollapseShape():
            return {dim: group[0] for dim, group in enumerate(view.reassociation) if len(group) == 1}


def _source_indices(builder: Builder, view: _View, indices: Sequence[Value], inside: bool = False) -> list[Value]:
    """`inside` says that the indices are known to lie within the view."""
    match view:
        case memref.SubView():
            return as_values(builder, positions_in_whole(builder, view, indices))
        case memref.ExpandShape():
            return [_linearize(builder, view, group, indices, inside) for group in view.reassociation]
        case memref.CollapseShape() if not indices:
            return as_values(builder, [0] * view.source_type.rank)
        case memref.CollapseShape():
            pairs = zip(view.reassociation, indices, strict=True)
            return [digit for group, index in pairs for digit in _delinearize(builder, view, group, index)]


def _linearize(
    builder: Builder, view: memref.ExpandShape, group: Sequence[int], indices: Sequence[Value], inside: bool
) -> Value:
    if len(group) == 1:
        return indices[group[0]]
    digits, basis = [indices[dim] for dim in group], [view.output_shape[dim] for dim in group]
    return builder.value(affine.LinearizeIndex.of(digits, basis, disjoint=inside))


def _delinearize(builder: Builder, view: memref.CollapseShape, group: Sequence[int], index: Value) -> Sequence[Value]:
    if len(group) == 1:
        return [index]
    shape, sizes = view.source_type.shape, builder.insert(memref.ExtractStridedMetadata(source=view.source)).sizes
    basis: list[Mixed] = [sizes[dim] if shape[dim] == DYNAMIC else shape[dim] for dim in group]
    if 0 in basis:  # nothing can be accessed, and no basis may have a zero
        return [as_value(builder, 0)] * len(group)
    return builder.insert(affine.DelinearizeIndex.of(index, basis)).results


@ALIAS_FOLDING.of(memref.SubView)
def _join_subviews(op: memref.SubView, rewriter: Rewriter) -> bool:
    outer = op.source.producer
    if not isinstance(outer, memref.SubView) or not (outer.slice.has_unit_strides and op.slice.has_unit_strides):
        return rewriter.no_match("it is no subview of a subview, both with unit strides")
    kept = without_dims(range(outer.whole_type.rank), outer.dropped_dims)
    slice = slice_in_whole(rewriter.before(op), outer, op.slice)
    dropped = [*outer.dropped_dims, *(kept[dim] for dim in op.dropped_dims)]
    type = memref.subview_type(outer.source.type_as(MemRefType), slice, dropped)
    return replace_and_cast(rewriter, op, memref.SubView(source=outer.source, **slice.fields(), result_types=[type]))
