"""Sets of tile sizes that cover a loop with no partial tile."""

from __future__ import annotations

from typing import NamedTuple

from payload_ir.dialects import cf, linalg
from payload_ir.ir.diagnostics import Refusal
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building import index_arith
from payload_ir.transforms.building.affine import apply, product
from payload_ir.transforms.structured.ranges import loop_range


class TwoSizes(NamedTuple):
    low: Mixed
    high: Mixed
    split_point: Mixed
    """Where the tiles of the low size end."""


def two_sizes(builder: Builder, op: linalg.Structured, loop: int, target: int, divisor: int) -> TwoSizes:
    """Two neighbouring multiples of `divisor` near `target`. For an extent of 54, 12 and 2 give 10 and 12."""
    extent = folded(loop_range(builder, op, loop))
    if isinstance(extent, int) and (extent == 0 or extent % divisor):
        raise Refusal(f"the extent {extent} is not a positive multiple of {divisor}", op.location)
    most = -(-target // divisor)
    units = apply(builder, lambda total: total // divisor, [extent])
    tiles = apply(builder, lambda total: (total + most - 1) // most, [units])
    low = apply(builder, lambda total, count: total // count * divisor, [units, tiles])
    high_count = apply(builder, lambda total, count: total % count, [units, tiles])
    low_count = apply(builder, lambda count, others: count - others, [tiles, high_count])
    high = apply(builder, lambda size: size + divisor, [low])
    if not isinstance(extent, int):
        covered = apply(builder, lambda a, m, b, n: a * m + b * n, [low, low_count, high, high_count])
        fits = index_arith.as_condition(builder, index_arith.compare(builder, "eq", covered, extent))
        builder.insert(cf.Assert(condition=fits, message="could not compute dynamic multi-size tile shapes"))
    return TwoSizes(low, high, product(builder, [low, low_count]))


def shrinking_sizes(builder: Builder, op: linalg.Structured, loop: int, target: int) -> list[tuple[int, Mixed]]:
    """Tile sizes, each with the length that its tiles cover: `target`, and then powers of two for what is left.

    For an extent of 25, a target of 9 gives (9, 18), (4, 4), (2, 2) and (1, 1).
    """
    left, chunks = loop_range(builder, op, loop), []
    for size in [target, *(1 << power for power in reversed(range((target - 1).bit_length())))]:
        if (chunk := apply(builder, lambda total, each: total // each * each, [left, size])) != 0:
            chunks.append((size, chunk))
        left = apply(builder, lambda total, each: total % each, [left, size])
    return chunks
