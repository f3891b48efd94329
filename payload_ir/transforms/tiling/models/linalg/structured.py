"""A tile of a structured op is the same op on slices of its operands."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from payload_ir.analysis.indices.bounds import Size
from payload_ir.analysis.indices.footprints import KnownSize
from payload_ir.analysis.linalg.iteration_order import IterationOrder, separated_loops
from payload_ir.analysis.linalg.reductions import combiner_of
from payload_ir.dialects import linalg
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import dim_exprs
from payload_ir.ir.cloning import clone_region
from payload_ir.ir.graph import Use, Value, types_of
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.structured.overflow import drop_overflow_flags
from payload_ir.transforms.structured.ranges import loop_ranges
from payload_ir.transforms.tiling.model import TILINGS, Cut, LoopRanges, Tiled, Tiling
from payload_ir.transforms.tiling.models.linalg.accesses import accessed_part


@TILINGS.of(linalg.Structured)
class StructuredTiling(Tiling[linalg.Structured]):
    @property
    def num_loops(self) -> int:
        return self.op.num_loops

    def extents(self, builder: Builder) -> list[Mixed]:
        sizes = {each: shapes.sizes(builder, each) for each in self.op.operands if linalg.shape_of(each)}
        firsts = (self.op.dims_spanned_by(loop)[0] for loop in range(self.num_loops))
        return [sizes[operand][dim] for operand, dim in firsts]

    def known_sizes(self, extents: Sequence[Mixed]) -> list[KnownSize]:
        spanned = enumerate(map(self.op.dims_spanned_by, range(self.num_loops)))
        return [KnownSize(Size(*each), extents[loop]) for loop, dims in spanned for each in dims]

    def build(self, builder: Builder, tile: Slice, destinations: Sequence[Value]) -> Tiled:
        wholes = [*self.op.inputs, *(destinations or self.op.inits)]
        parts = self.slice_operands(builder, tile, wholes)
        tiled = self.copy_onto(builder, parts)
        offset_indices(builder.rewriter, tiled, tile.offsets)
        return Tiled(tiled, tiled.results, [part for part in parts if part not in wholes])

    def slice_operands(self, builder: Builder, tile: Slice, wholes: Iterable[Value]) -> list[Value]:
        """Takes the tile's parts of the leading operands, or of what stands in for them."""
        parts = []
        for position, (whole, map) in enumerate(zip(wholes, self.op.indexing_maps, strict=False)):
            if 0 in linalg.shape_of(whole):
                raise self.refusal(f"operand #{position} has no elements")
            is_destination = position in self.op.init_positions and isinstance(whole.type, TensorType)
            if map.used_dims or is_destination:
                whole = shapes.take_slice(builder, whole, accessed_part(builder, Use(self.op, position), map, tile))
            parts.append(whole)
        return parts

    def copy_onto(self, builder: Builder, operands: Sequence[Value]) -> linalg.Structured:
        op = self.op
        types = types_of(operands[len(op.inputs) :]) if op.results else ()
        body = clone_region(op.region)
        return builder.insert(op.create(operands, types, dict(op.attributes), [body], location=op.location))

    def result_part(self, builder: Builder, tile: Slice, result: int) -> Slice:
        return accessed_part(builder, self.op.init_uses[result], self.op.init_maps[result], tile)

    def tile_giving(self, builder: Builder, part: Slice, result: int) -> Slice:
        map = self.op.init_maps[result]
        if not map.is_projected_permutation:
            raise self.refusal(f"result #{result} is indexed by {map.print_bare()}, which has no inverse")
        self._check_stands_alone(result)
        offsets: list[Mixed] = [0] * self.num_loops
        sizes = list(offsets) if map.is_permutation else loop_ranges(builder, self.op)
        for dim, loop in enumerate(map.dim_positions):
            assert loop is not None
            offsets[loop], sizes[loop] = part.offsets[dim], part.sizes[dim]
        return Slice.of(offsets, sizes)

    def loops_reading(self, builder: Builder, operand: int, part: Slice, dims: Sequence[int]) -> LoopRanges:
        map, ranges = self.op.indexing_maps[operand], LoopRanges()
        for dim in dims:
            loop = map.dim_positions[dim]
            if loop is None or sum(loop in index.used_dims for index in map.results) > 1:
                raise self.refusal(
                    f"operand #{operand} is indexed by {map.print_bare()}, so no tile of the op reads just one tile "
                    f"along dimension {dim}"
                )
            ranges[loop] = part.offsets[dim], part.sizes[dim]
        return ranges

    def reads_all_along(self, operand: int, dim: int) -> bool:
        return self.op.indexing_maps[operand].dim_positions[dim] is not None

    def check_cuts(self, rewriter: Rewriter, cuts: Sequence[Cut], *, concurrent: bool) -> None:
        order = IterationOrder(self.op, rewriter.analyses)
        dependent = order.dependent_loops if concurrent else order.sequence
        cuts = [cut for cut in cuts if cut.loop in dependent]
        if cuts and concurrent:
            raise self.refusal(
                f"tiling is not thread safe at axis #{cuts[0].loop}: one of its tiles would update what another uses"
            ).advise("leave that loop whole, or use tile_reduction_using_forall for a reduction")
        if not _keep_order(cuts, dependent) and order.matters:
            names = ", ".join(f"d{loop}" for loop in dependent)
            raise self.refusal(f"the result depends on the order of the loops {names}, which would change").advise(
                f"of these, cut only d{dependent[0]}"
            )

    def prepare_for(self, rewriter: Rewriter, cuts: Sequence[Cut]) -> None:
        if not _keep_order(cuts, IterationOrder(self.op, rewriter.analyses).sequence):
            drop_overflow_flags(rewriter, self.op)

    def _check_stands_alone(self, result: int) -> None:
        """Refuses if a part of one result depends on iterations outside that part, through another init."""
        op, loops = self.op, self.op.init_maps[result].used_dims
        for init, (old, map) in enumerate(zip(op.init_arguments, op.init_maps, strict=True)):
            if old.is_used and combiner_of(op, init) is None and (shared := loops - separated_loops(map)):
                raise self.refusal(
                    f"result #{result} may depend on what init #{init} accumulates along loop d{min(shared)}"
                )

    def partitions(self, result: int, cuts: Sequence[Cut]) -> bool:
        map = self.op.init_maps[result]
        return map.is_projected_permutation and all(cut.loop in map.dim_positions for cut in cuts)

    def reads_destination(self, result: int) -> bool:
        return self.op.init_arguments[result].is_used or not self.op.init_maps[result].is_permutation


def _keep_order(cuts: Sequence[Cut], dependent: Sequence[int]) -> bool:
    """Whether the tiles run the iterations of the dependent loops in the order that the whole op does."""
    cuts = [cut for cut in cuts if cut.loop in dependent]
    return [cut.loop for cut in cuts] == dependent[: len(cuts)] and all(cut.size == 1 for cut in cuts[:-1])


def offset_indices(rewriter: Rewriter, tiled: linalg.Structured, offsets: Sequence[Mixed]) -> None:
    """Makes each `linalg.index` count as it did in the whole op."""
    counter, start = dim_exprs(2)
    for index in tiled.index_ops:
        if folded(offsets[index.dim]) != 0:
            uses = index.result.uses
            shifted = affine.apply_op(rewriter.after(index), counter + start, [index.result, offsets[index.dim]])
            rewriter.replace_uses(index.result, shifted, uses.__contains__)
