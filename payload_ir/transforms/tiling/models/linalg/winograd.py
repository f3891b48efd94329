"""A tile of a Winograd transform holds whole Winograd tiles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.dialects import linalg
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineDim
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.tiling.model import TILINGS, Cut, Tiled, Tiling


class _WinogradTiling(Tiling[linalg.Winograd]):
    inside_tile: ClassVar[tuple[int, int]] = (0, 1)
    """The loops over the elements of one Winograd tile."""

    @property
    def domain(self) -> Value:
        """The operand whose dimensions the loops run over."""
        return self.op.tiles

    @property
    def num_loops(self) -> int:
        return len(linalg.shape_of(self.domain))

    def extents(self, builder: Builder) -> list[Mixed]:
        return shapes.sizes(builder, self.domain)

    def input_part(self, builder: Builder, tile: Slice) -> Slice:
        return self._whole_tiles(tile)

    def result_part(self, builder: Builder, tile: Slice, result: int) -> Slice:
        return self._whole_tiles(tile)

    def build(self, builder: Builder, tile: Slice, destinations: Sequence[Value]) -> Tiled:
        if DYNAMIC in self.op.tile_shape:
            raise self.refusal("the size of its Winograd tiles must be static")
        source = shapes.take_slice(builder, self.op.input, self.input_part(builder, tile))
        init = shapes.take_slice(builder, destinations[0], self.result_part(builder, tile, 0))
        tiled = builder.insert(self.op.like(operands=[source, init], result_types=[init.type]))
        return Tiled(tiled, tiled.results, [source, init])

    def check_cuts(self, rewriter: Rewriter, cuts: Sequence[Cut], *, concurrent: bool) -> None:
        for cut in cuts:
            if cut.loop in self.inside_tile:
                raise self.refusal(f"dimension {cut.loop} lies inside a Winograd tile, which cannot be cut")

    def tile_giving(self, builder: Builder, part: Slice, result: int) -> Slice:
        self._check_whole(part, (0, 1))
        return part

    def _check_whole(self, part: Slice, dims: Sequence[int]) -> None:
        for dim in dims:
            if not proves(part.sizes[dim], "==", Size(self.op.init, dim)):
                raise self.refusal(f"only a slice with all of dimension {dim} of the result can be computed alone")

    def _whole_tiles(self, tile: Slice) -> Slice:
        return Slice.of([0, 0, *tile.offsets[2:]], [*self.op.tile_shape, *tile.sizes[2:]])

    def _in_image(self, builder: Builder, tile: Slice, overlap: int) -> Slice:
        """Along a side that is not transformed, each element is a tile."""
        offsets, sizes, count = list(tile.offsets[2:4]), list(tile.sizes[2:4]), AffineDim(0)
        for side, step in enumerate(self.op.steps):
            offsets[side] = affine.apply_op(builder, count * step, [offsets[side]])
        for side, step in enumerate(self.op.steps):
            if step != 1:
                sizes[side] = affine.apply_op(builder, count * step + overlap, [sizes[side]])
        return Slice.of([tile.offsets[4], *offsets, tile.offsets[5]], [tile.sizes[4], *sizes, tile.sizes[5]])


@TILINGS.of(linalg.WinogradFilterTransform)
class FilterTiling(_WinogradTiling):
    inside_tile = (1, 2)

    @property
    def domain(self) -> Value:
        return self.op.input

    def input_part(self, builder: Builder, tile: Slice) -> Slice:
        taps = linalg.shape_of(self.op.input)[1:3]
        return Slice.of([tile.offsets[0], 0, 0, tile.offsets[3]], [tile.sizes[0], *taps, tile.sizes[3]])

    def result_part(self, builder: Builder, tile: Slice, result: int) -> Slice:
        return Slice.of([0, 0, tile.offsets[3], tile.offsets[0]], [*self.op.tile_shape, tile.sizes[3], tile.sizes[0]])

    def tile_giving(self, builder: Builder, part: Slice, result: int) -> Slice:
        self._check_whole(part, (0, 1))
        taps = linalg.shape_of(self.op.input)[1:3]
        return Slice.of([part.offsets[3], 0, 0, part.offsets[2]], [part.sizes[3], *taps, part.sizes[2]])


@TILINGS.of(linalg.WinogradInputTransform)
class InputTiling(_WinogradTiling):
    def input_part(self, builder: Builder, tile: Slice) -> Slice:
        for side, step in enumerate(self.op.steps):
            if step == 1 and not isinstance(tile.sizes[2 + side], int):
                raise self.refusal(f"dimension {2 + side} is not transformed, and then needs tiles of a static size")
        return self._in_image(builder, tile, overlap=self.op.r - 1)


@TILINGS.of(linalg.WinogradOutputTransform)
class OutputTiling(_WinogradTiling):
    def result_part(self, builder: Builder, tile: Slice, result: int) -> Slice:
        return self._in_image(builder, tile, overlap=0)

    def tile_giving(self, builder: Builder, part: Slice, result: int) -> Slice:
        self._check_whole(part, (1, 2))
        whole = self.extents(builder)[:4]
        return Slice.of([0, 0, 0, 0, part.offsets[0], part.offsets[3]], [*whole, part.sizes[0], part.sizes[3]])

    def reads_destination(self, result: int) -> bool:
        return True
