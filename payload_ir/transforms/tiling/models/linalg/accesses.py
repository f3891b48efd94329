"""The part of an operand that a tile of a structured op reaches through an indexing map.

The op on the tile keeps its maps, and counts its loops from 0. So each index must be the same function of the
counters in every tile, apart from a shift forwards, which becomes the offset of the slice.
"""

from __future__ import annotations

from payload_ir.analysis.indices.bounds import known_divisor, proves
from payload_ir.analysis.linalg.iteration_order import shift_of
from payload_ir.dialects import linalg
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineDim, AffineExpr, AffineMap, dim_exprs
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Use
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.tiling.empty_tiles import may_be_empty, size_within


def accessed_part(builder: Builder, operand: Use, map: AffineMap, tile: Slice) -> Slice:
    ranges = [_accessed_range(builder, operand, dim, index, tile) for dim, index in enumerate(map.results)]
    return Slice.of((offset for offset, _ in ranges), (size for _, size in ranges))


def _accessed_range(builder: Builder, operand: Use, dim: int, index: AffineExpr, tile: Slice) -> tuple[Mixed, Mixed]:
    if isinstance(index, AffineDim):
        return folded(tile.offsets[index.position]), folded(tile.sizes[index.position])
    if not index.used_dims:
        return 0, shapes.dim(builder, operand.value, dim)
    _check_shift(operand, index, tile)
    count = len(tile.offsets)
    offset = affine.apply(builder, AffineMap.of(count, 0, [index - index.evaluate([0] * count)]), tile.offsets)
    if index.never_decreases:  # so the last point of the tile has the greatest index
        last = index.substitute([size - 1 for size in dim_exprs(count)])
        size = affine.apply(builder, AffineMap.of(count, 0, [last + 1]), tile.sizes)
    else:
        size = affine.subtract(builder, shapes.dim(builder, operand.value, dim), offset)
    if _may_not_fit(operand.op, index, tile):
        size = size_within(builder, operand.value, dim, offset, size)
    return offset, size


def _may_not_fit(op: Operation, index: AffineExpr, tile: Slice) -> bool:
    """Whether the size computed for a window may be negative or too large, as it is when a loop has no iterations."""
    assert isinstance(op, linalg.Structured)
    sizes = list(map(folded, tile.sizes))
    if any(may_be_empty(sizes[loop]) for loop in index.used_dims):
        return True
    # A tile with an offset lies in the body of a loop over tiles, so that loop has iterations.
    doubtful = {loop for loop in index.used_dims if folded(tile.offsets[loop]) == 0 and not proves(sizes[loop], ">", 0)}
    last = [-1 if loop in doubtful else size - 1 if isinstance(size, int) else 0 for loop, size in enumerate(sizes)]
    return not doubtful.isdisjoint(op.parallel_dims) or (index.never_decreases and index.evaluate(last) + 1 < 0)


def _check_shift(operand: Use, index: AffineExpr, tile: Slice) -> None:
    steps = list(map(known_divisor, tile.offsets))
    for loop in sorted(index.used_dims):
        shift = shift_of(index, loop, steps[loop])
        if shift is None or shift < 0:
            fault = "does not repeat from tile to tile" if shift is None else "runs backwards"
            raise Refusal(
                f"operand #{operand.position} is indexed by '{index}', which {fault} along loop d{loop}, "
                "so no slice can express a tile of it",
                operand.op.location,
            ).advise(f"leave loop d{loop} whole{' or use a multiple of the divisor' * (shift is None)}")
