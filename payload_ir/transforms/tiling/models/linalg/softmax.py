"""A tile of a softmax holds whole rows."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.analysis.indices.footprints import KnownSize
from payload_ir.dialects import linalg
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Value, types_of
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import shapes
from payload_ir.transforms.tiling.model import TILINGS, Cut, LoopRanges, Tiled, Tiling


@TILINGS.of(linalg.Softmax)
class SoftmaxTiling(Tiling[linalg.Softmax]):
    @property
    def num_loops(self) -> int:
        return len(linalg.shape_of(self.op.input))

    def extents(self, builder: Builder) -> list[Mixed]:
        return shapes.sizes(builder, self.op.input)

    def known_sizes(self, extents: Sequence[Mixed]) -> list[KnownSize]:
        return [KnownSize(Size(self.op.init, dim), extent) for dim, extent in enumerate(extents)]

    def build(self, builder: Builder, tile: Slice, destinations: Sequence[Value]) -> Tiled:
        wholes = [self.op.input, *(destinations or [self.op.init])]
        parts = [shapes.take_slice(builder, whole, tile) for whole in wholes]
        tiled = builder.insert(self.op.like(operands=parts, result_types=types_of(parts[1:] if destinations else ())))
        return Tiled(tiled, tiled.results, parts)

    def tile_giving(self, builder: Builder, part: Slice, result: int) -> Slice:
        dim = self.op.dimension
        if not any(proves(part.sizes[dim], "==", Size(whole, dim)) for whole in self.op.operands):
            self.check_cuts(builder.rewriter, [Cut(dim, part.sizes[dim])], concurrent=False)
        return part

    def loops_reading(self, builder: Builder, operand: int, part: Slice, dims: Sequence[int]) -> LoopRanges:
        return {dim: (part.offsets[dim], part.sizes[dim]) for dim in dims}

    def check_cuts(self, rewriter: Rewriter, cuts: Sequence[Cut], *, concurrent: bool) -> None:
        if any(cut.loop == self.op.dimension for cut in cuts):
            raise self.refusal(
                f"each element of the softmax depends on all of dimension {self.op.dimension}, which cannot be cut"
            )
