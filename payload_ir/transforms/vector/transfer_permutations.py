"""Takes the transposes and broadcasts out of the permutation maps of transfers."""

from __future__ import annotations

from payload_ir.dialects import vector
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.permutations import inverse
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.vector import broadcast, transpose

TRANSFER_PERMUTATIONS = PatternSet()

_NO_PLACES = "it is inside a vector.mask, or its map does not permute the innermost dimensions"


def _places(op: vector.Transfer) -> list[int] | None:
    """The position of each vector dimension in memory order, if the map permutes the innermost dimensions of the base.

    Broadcast dimensions take the positions that are left.
    """
    map = op.permutation_map
    rank = len(map.results)
    places = [None if dim is None else dim - (map.num_dims - rank) for dim in map.dim_positions]
    if isinstance(op.parent, vector.Mask) or rank != op.vector_type.rank or any((place or 0) < 0 for place in places):
        return None
    free = (place for place in range(rank) if place not in places)
    return [next(free) if place is None else place for place in places]


def _select_dimensions(rewriter: Rewriter, op: vector.TransferRead, chosen: list[int]) -> vector.TransferRead:
    """Inserts a read of some dimensions of the vector, in that order."""
    map, dims = op.permutation_map, vector.dims_of(op.vector.type)
    return rewriter.rebuild(
        op,
        [vector.vector_of([dims[dim] for dim in chosen], op.vector_type.element)],
        permutation_map=map.with_results(map.results[dim] for dim in chosen),
        in_bounds=[op.in_bounds[dim] for dim in chosen],
    )


@TRANSFER_PERMUTATIONS.of(vector.TransferRead)
def transpose_after_read(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """Reads in memory order, and transposes the vector: MLIR's `TransferReadPermutationLowering`.

    transfer_read {(d0, d1) -> (d1, d0)}    ->    transpose (transfer_read {(d0, d1) -> (d0, d1)})
    """
    places = _places(op)
    if places is None:
        return rewriter.no_match(_NO_PLACES)
    if places == sorted(places):
        return rewriter.no_match("its dimensions are in memory order already")
    read = _select_dimensions(rewriter, op, inverse(places))
    rewriter.replace(op, [transpose(rewriter.before(op), read.vector, places)])
    return True


@TRANSFER_PERMUTATIONS.of(vector.TransferRead)
def broadcast_after_read(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """Reads without the leading broadcast dimensions, and adds them afterwards: MLIR's `TransferOpReduceRank`.

    transfer_read {(d0, d1) -> (0, d1)}    ->    broadcast (transfer_read {(d0, d1) -> (d1)})
    """
    places, followed = _places(op), op.permutation_map.dim_positions
    if places is None:
        return rewriter.no_match(_NO_PLACES)
    if places != sorted(places):
        return rewriter.no_match("its dimensions are not in memory order")
    if not places or followed[0] is not None:
        return rewriter.no_match("its leading dimension is not a broadcast")
    first = next((dim for dim in places if followed[dim] is not None), len(places))
    read = _select_dimensions(rewriter, op, places[first:])
    rewriter.replace(op, [broadcast(rewriter.before(op), read.vector, op.vector_type)])
    return True


@TRANSFER_PERMUTATIONS.of(vector.TransferWrite)
def transpose_before_write(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """Transposes the vector, and writes in memory order: MLIR's `TransferWritePermutationLowering`.

    transfer_write %v {(d0, d1) -> (d1, d0)}    ->    transfer_write (transpose %v) {(d0, d1) -> (d0, d1)}
    """
    places = _places(op)
    if places is None:
        return rewriter.no_match(_NO_PLACES)
    if places == sorted(places):
        return rewriter.no_match("its dimensions are in memory order already")
    order = inverse(places)
    rewriter.update(
        op,
        vector=transpose(rewriter.before(op), op.vector, order),
        permutation_map=AffineMap.minor_identity(op.base_type.rank, len(order)),
        in_bounds=[op.in_bounds[dim] for dim in order],
    )
    return True


def _with_leading_units(builder: Builder, value: Value, count: int) -> Value:
    dims = (vector.UNIT_DIM,) * count + vector.dims_of(value.type)
    return broadcast(builder, value, vector.vector_of(dims, vector.lane_type(value.type)))


@TRANSFER_PERMUTATIONS.of(vector.TransferWrite)
def add_skipped_dimensions(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """Gives the vector a unit dimension for each inner dimension of the base that the map skips.

    transfer_write %v {(d0, d1) -> (d0)}    ->    transfer_write (broadcast %v) {(d0, d1) -> (d1, d0)}
      : vector<4xf32>                               : vector<1x4xf32>
    """
    followed = [dim for dim in op.permutation_map.dim_positions if dim is not None]
    skipped = [dim for dim in range(min(followed, default=op.base_type.rank), op.base_type.rank) if dim not in followed]
    if not skipped:
        return rewriter.no_match("it skips no inner dimension of its base")
    if isinstance(op.parent, vector.Mask) or len(followed) != op.vector_type.rank:
        return rewriter.no_match("it is inside a vector.mask, or its base holds vectors")
    builder, map = rewriter.before(op), AffineMap.projection(op.base_type.rank, skipped + followed)
    value, mask = _with_leading_units(builder, op.vector, len(skipped)), op.mask
    if mask is not None:
        mask = transpose(builder, _with_leading_units(builder, mask, len(skipped)), inverse(skipped + sorted(followed)))
    rewriter.update(
        op,
        vector=value,
        mask=mask,
        permutation_map=map,
        in_bounds=[*[True] * len(skipped), *op.in_bounds],
    )
    return True
