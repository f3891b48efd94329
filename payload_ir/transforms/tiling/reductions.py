"""Tiles a reduction into partial results that do not depend on each other, and merges those afterwards."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.analysis.linalg.reductions import combiner_of, depends_on_order
from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineDim
from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.cloning import clone_region
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import constant
from payload_ir.transforms.building.reductions import neutral_of
from payload_ir.transforms.structured.overflow import drop_overflow_flags
from payload_ir.transforms.tiling.models.linalg.structured import StructuredTiling, offset_indices
from payload_ir.transforms.tiling.nests import Nest, Turns, sequential_nest
from payload_ir.transforms.tiling.tile import TilingOptions, check_amount, compute_tile, cuts_of


class TiledReduction(NamedTuple):
    fills: Sequence[Operation]
    """For each init, the op that fills its partial results with the neutral element."""
    tiled: Operation
    merges: Sequence[Operation]
    loop: Operation


def tile_reduction(
    rewriter: Rewriter,
    op: linalg.Structured,
    options: TilingOptions,
    loops: Sequence[int] = (),
    cyclic_sizes: Sequence[int] = (),
) -> TiledReduction:
    """Each init gains a dimension for each of the reduction `loops` that is tiled, by default for all.

    In an `scf.for` it has an entry for each position within a tile, and in an `scf.forall` one for each thread.
    A thread gets one run of each loop, or, where `cyclic_sizes` has a size for it, every so many tiles of that size.

    r += x[k] with sizes [4]    ->    p = fill(0): 4
                                      for k = 0 to n step 4: p[0:4] += x[k : k + 4]
                                      r += p[i]
    """
    with rewriter.transaction():
        return _PartialReduction(rewriter.before(op), op, options, loops or op.reduction_dims, cyclic_sizes).build()


class _PartialReduction:
    def __init__(
        self,
        builder: Builder,
        op: linalg.Structured,
        options: TilingOptions,
        loops: Sequence[int],
        cyclic_sizes: Sequence[int],
    ) -> None:
        self.builder, self.op, self.options, self.tiling = builder, op, options, StructuredTiling(op)
        self.cyclic_sizes = {loop: size for loop, size in enumerate(cyclic_sizes) if size}
        self.extents = list(map(folded, self.tiling.extents(builder)))
        self.axes = options.axes(builder, self.tiling, self.extents)
        self.spread = [axis for loop in dict.fromkeys(loops) for axis in self.axes if axis.loop == loop]
        """The axes that get a dimension in the partial results."""
        self._check(builder.rewriter, loops)

    def _check(self, rewriter: Rewriter, loops: Sequence[int]) -> None:
        op, refusal = self.op, self.tiling.refusal
        if not op.on_tensors:
            raise refusal("expected operation to have tensor semantics")
        if any(axis.loop in op.parallel_dims for axis in self.axes):
            raise refusal("tiling parallel dimensions is not supported with partial reduction tiling strategies")
        if stray := [loop for loop in loops if loop not in op.reduction_dims]:
            raise refusal(f"has no reduction loop d{stray[0]}")
        if not self.spread:
            raise refusal("keeps all of its reduction loops whole, so there is nothing to merge")
        for init in range(len(op.inits)):
            self._neutral(init)
        if depends_on_order(op):
            raise refusal("has side effects in its body, whose order would change")
        others = cuts_of([axis for axis in self.axes if axis not in self.spread])
        self.tiling.check_cuts(rewriter, others, concurrent=self.options.concurrent)
        for size in self.cyclic_sizes.values():
            check_amount(rewriter, op, size)
        if self.cyclic_sizes and (odd := self.cyclic_sizes.keys() ^ {axis.loop for axis in self.axes}):
            raise refusal(f"needs both a number of threads and a tile size for loop d{min(odd)}, or neither")

    def _neutral(self, init: int) -> TypedAttr:
        combiner = combiner_of(self.op, init)
        if combiner is None:
            raise self.tiling.refusal(f"does not update init #{init} by one op that alone uses the old value")
        if (neutral := neutral_of(combiner)) is None:
            raise self.tiling.refusal(
                "Failed to get an identity value for the reduction operation. "
                f"'{combiner.name}' is not known to be associative and commutative on this type"
            )
        return neutral

    def build(self) -> TiledReduction:
        rewriter, inits = self.builder.rewriter, range(len(self.op.inits))
        drop_overflow_flags(rewriter, self.op)
        fills = [self._fill(init) for init in inits]
        nest = self.options.open(self.builder, self.axes, [fill.results[0] for fill in fills])
        tiled, partials = (self._take_tiles_in_turn if self.cyclic_sizes else self._take_one_tile)(nest)
        combiners = [combiner for init in inits if (combiner := tiled.yielded[init].producer)]
        merges = list(map(self._merge, partials, self.op.inits, combiners))
        rewriter.replace(self.op, [merge.results[0] for merge in merges])
        return TiledReduction(fills, tiled, merges, nest.loops[0])

    def _take_one_tile(self, nest: Nest) -> tuple[linalg.Structured, Sequence[Value]]:
        """Gives the op on the tile, and the partial results of the whole nest."""
        tile = nest.tile(self.axes, self.extents)
        inputs = self.tiling.slice_operands(nest.body, tile, self.op.inputs)
        parts = [self._partial_part(nest, tile, init) for init in range(len(self.op.inits))]
        if self.options.concurrent:
            tiled = self.tiling.copy_onto(nest.body, [*inputs, *self._results_of_thread(nest, parts)])
        else:
            tiled = self._accumulate_tile(nest, inputs, parts)
        offset_indices(nest.body.rewriter, tiled, tile.offsets)
        return tiled, nest.close(tiled.results, parts)

    def _take_tiles_in_turn(self, nest: Nest) -> tuple[linalg.Structured, Sequence[Value]]:
        everything = Slice.at_origin(self.extents)
        parts = [self._partial_part(nest, everything, init) for init in range(len(self.op.inits))]
        turns = [
            Turns(axis.loop, axis.extent, self.cyclic_sizes[axis.loop], thread=thread, among=axis.tile_count(nest.body))
            for axis, thread in zip(self.axes, nest.counters, strict=True)
        ]
        inner = sequential_nest(nest.body, turns, self._results_of_thread(nest, parts))
        tiled, results = compute_tile(self.tiling, inner, inner.tile(turns, self.extents))
        assert isinstance(tiled.op, linalg.Structured)
        return tiled.op, nest.close(results, parts)

    def _fill(self, init: int) -> Operation:
        builder, whole = self.builder, self.op.inits[init]
        sizes = shapes.sizes(builder, whole)
        for dim, loop in enumerate(self.op.init_maps[init].dim_positions):
            # The merge needs the partial results to be static just where the init is.
            if loop is not None and isinstance(sizes[dim], Value) and isinstance(self.extents[loop], Value):
                sizes[dim] = self.extents[loop]
        sizes += [axis.tile_count(builder) if self.options.concurrent else axis.size for axis in self.spread]
        empty = builder.value(tensor.Empty.of(sizes, linalg.scalar_type(whole)))
        neutral = constant(builder, self._neutral(init))
        return builder.insert(linalg.Fill(inputs=[neutral], inits=[empty]))

    def _partial_part(self, nest: Nest, tile: Slice, init: int) -> Slice:
        part = self.tiling.result_part(nest.body, tile, init)
        ranges: list[tuple[Mixed, Mixed]] = [
            (axis.tile_number(nest.body, nest.counters[self.axes.index(axis)]), 1)
            if self.options.concurrent
            else (0, tile.sizes[axis.loop])
            for axis in self.spread
        ]
        return Slice.of([*part.offsets, *(start for start, _ in ranges)], [*part.sizes, *(size for _, size in ranges)])

    def _results_of_thread(self, nest: Nest, parts: Sequence[Slice]) -> list[Value]:
        return [
            shapes.take_slice(nest.body, whole, part, part.shape[: -len(self.spread)])
            for whole, part in zip(nest.carried, parts, strict=True)
        ]

    def _accumulate_tile(self, nest: Nest, inputs: Sequence[Value], parts: Sequence[Slice]) -> linalg.Structured:
        op, spread = self.op, [axis.loop for axis in self.spread]
        init_maps = [each.with_results([*each.results, *map(AffineDim, spread)]) for each in op.init_maps]
        generic = linalg.Generic(
            inputs=inputs,
            inits=[shapes.take_slice(nest.body, *each) for each in zip(nest.carried, parts, strict=True)],
            indexing_maps=[*op.input_maps, *init_maps],
            iterator_types=[linalg.PARALLEL if loop in spread else kind for loop, kind in enumerate(op.iterator_types)],
            region=clone_region(op.region),
        )
        return nest.body.insert(generic)

    def _merge(self, partial: Value, init: Value, combiner: Operation) -> Operation:
        body = Block([linalg.scalar_type(init)] * 2)
        body.append(linalg.Yield(values=body.append(combiner.like(operands=body.arguments)).results))
        added = list(range(len(linalg.shape_of(init)), len(linalg.shape_of(partial))))
        return self.builder.insert(linalg.Reduce(inputs=[partial], inits=[init], dimensions=added, region=Region(body)))
