"""Cuts one loop of an op in two."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building import affine
from payload_ir.transforms.tiling.model import Cut, tiling_of
from payload_ir.transforms.tiling.nests import insert_parts
from payload_ir.transforms.tiling.tile import check_amount


def split(rewriter: Rewriter, op: linalg.Structured, loop: int, size: Mixed) -> Sequence[Operation]:
    """Gives an op for the first `size` iterations and one for the rest, or the op itself if there is no rest.

    op(a[0:10]) with size 4    ->    op(a[0:4])
                                     op(a[4:10])
    """
    tiling, builder = tiling_of(op), rewriter.before(op)
    check_amount(rewriter, op, size := folded(size))
    if size == 0:
        raise tiling.refusal("the first part would be empty")
    with rewriter.transaction():
        extents = tiling.extents(builder)
        first = affine.minimum(builder, [size, extents[loop]])
        if (rest := affine.subtract(builder, extents[loop], first)) == 0:
            return [op]
        tiling.check_cuts(rewriter, [Cut(loop, first)], concurrent=False)
        tiling.prepare_for(rewriter, [Cut(loop, first)])
        if not op.has_only_projected_permutations:
            rest = affine.maximum(builder, [0, rest])  # See `may_be_empty`.
        results, parts = tiling.destinations(builder), []
        for offset, length in ((0, first), (first, rest)):
            offsets: list[Mixed] = [0] * len(extents)
            offsets[loop], extents[loop] = offset, length
            tiled = tiling.build(builder, tile := Slice.of(offsets, extents), results)
            places = [tiling.result_part(builder, tile, result) for result in range(len(results))]
            results = insert_parts(builder, tiled.values, results, places)
            parts.append(tiled.op)
        rewriter.replace(op, results)
    return parts
