"""Replaces an op by loops over its tiles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.dialects import linalg
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.attributes import ArrayAttr
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.permutations import is_permutation
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import Loop
from payload_ir.schema.mixed import Mixed, constant_int, folded
from payload_ir.transforms.tiling.known_sizes import KnownSizes
from payload_ir.transforms.tiling.model import Cut, Tiled, Tiling, tiling_of
from payload_ir.transforms.tiling.nests import Axis, Counting, Nest, concurrent_nest, sequential_nest


@dataclass(frozen=True)
class TilingOptions:
    """How to tile an op: MLIR's `SCFTilingOptions`."""

    amounts: Sequence[Mixed]
    """For each leading loop, the size of its tiles, or their number if `counting` is "threads". 0 leaves it whole."""
    interchange: Sequence[int] = ()
    """The op's loops in the order of the new nest, outermost first. Those not listed follow in their own order."""
    concurrent: bool = False
    """One `scf.forall` in place of an `scf.for` for each loop."""
    counting: Counting = "elements"
    mapping: ArrayAttr | None = None

    def axes(self, builder: Builder, tiling: Tiling[Any], extents: Sequence[Mixed]) -> list[Axis]:
        """Outermost first. Refuses options that do not fit the op."""
        amounts = dict(enumerate(map(folded, self.amounts)))
        for loop, amount in amounts.items():
            check_amount(builder.rewriter, tiling.op, amount)
            if amount != 0 and loop >= tiling.num_loops:
                raise tiling.refusal(
                    f"too many tiles provided, expected at most {tiling.num_loops} found {len(amounts)}"
                )
        order = [*self.interchange, *range(len(self.interchange), tiling.num_loops)]
        if not is_permutation(order):
            raise tiling.refusal(f"invalid interchange vector {list(self.interchange)}: it is not a permutation")
        loops = [loop for loop in order if amounts.get(loop, 0) != 0]
        if self.mapping is not None and (count := _mapped_dimensions(self.mapping)) not in (0, len(loops)):
            raise tiling.refusal(f"the mapping has {count} entries, but {len(loops)} loops are tiled")
        return [Axis.of(builder, loop, folded(extents[loop]), amounts[loop], self.counting) for loop in loops]

    def open(self, builder: Builder, axes: Sequence[Axis], carried: Sequence[Value]) -> Nest:
        if self.concurrent:
            return concurrent_nest(builder, axes, carried, self.mapping)
        return sequential_nest(builder, axes, carried)


def _mapped_dimensions(mapping: ArrayAttr) -> int:
    return sum(not str(entry).startswith("#gpu.mask<") for entry in mapping.items)


def check_amount(rewriter: Rewriter, op: Operation, amount: Mixed) -> None:
    if isinstance(amount, int):
        if amount < 0:
            raise Refusal(f"a size or count of {amount} is negative", op.location)
    elif not rewriter.analyses[Dominance].is_available(amount, op):
        raise Refusal("a size is not computed before the op", op.location).note("the size", amount.location)


def cuts_of(axes: Sequence[Axis]) -> list[Cut]:
    return [Cut(axis.loop, axis.size) for axis in axes if not axis.is_one_tile]


class TiledNest(NamedTuple):
    tiled: Tiled
    loops: Sequence[Loop]
    cuts: Sequence[Cut]
    results: Sequence[Value]
    """What stands for the results of the whole op."""


def build_tiled_nest(builder: Builder, tiling: Tiling[Operation], options: TilingOptions) -> TiledNest:
    """Builds the nest and leaves the op in place. Call it in a transaction: it can refuse after it has built loops."""
    extents = list(map(folded, tiling.extents(builder)))
    axes = options.axes(builder, tiling, extents)
    if not axes:
        copy = builder.clone(tiling.op)
        return TiledNest(Tiled(copy, copy.results, []), [], [], copy.results)
    tiling.check_cuts(builder.rewriter, cuts := cuts_of(axes), concurrent=options.concurrent)
    tiling.prepare_for(builder.rewriter, cuts)
    nest = options.open(builder, axes, tiling.destinations(builder))
    builder.rewriter.memo(KnownSizes).record(nest.loops[0], tiling.known_sizes(extents))
    tiled, results = compute_tile(tiling, nest, nest.tile(axes, extents))
    return TiledNest(tiled, nest.loops, cuts, results)


def compute_tile(tiling: Tiling[Any], nest: Nest, tile: Slice) -> tuple[Tiled, Sequence[Value]]:
    """Fills the innermost body, and gives the results of the nest too."""
    tiled = tiling.build(nest.body, tile, nest.carried)
    parts = [tiling.result_part(nest.body, tile, result) for result in range(len(tiled.values))]
    return tiled, nest.close(tiled.values, parts)


def tile(rewriter: Rewriter, op: Operation, options: TilingOptions) -> TiledNest:
    """Replaces an op by a loop nest that computes one tile in each iteration: MLIR's `tileUsingSCF`.

    op(a) with sizes [4]    ->    for i = 0 to n step 4
                                    op(a[i : i + min(4, n - i)])
    """
    with rewriter.transaction():
        nest = build_tiled_nest(rewriter.before(op), tiling_of(op), options)
        rewriter.replace(op, nest.results)
    return nest


def scalarize(rewriter: Rewriter, op: linalg.Structured) -> Operation:
    """Tiles each loop of unknown extent by 1, and gives the op that is left."""
    with rewriter.transaction():
        extents = tiling_of(op).extents(rewriter.before(op))
        return tile(rewriter, op, TilingOptions([int(constant_int(extent) is None) for extent in extents])).tiled.op
