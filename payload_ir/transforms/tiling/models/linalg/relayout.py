"""Tilings of pack and unpack. The inner tiles of the packed layout are called blocks here, to tell them apart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.analysis.indices.bounds import known_divisor
from payload_ir.dialects import affine as affine_ops
from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import dim_exprs, symbol_exprs
from payload_ir.ir.graph import Value
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed, constant_int, split_mixed
from payload_ir.transforms.building import affine, index_arith, shapes
from payload_ir.transforms.tiling.empty_tiles import clamped_like, may_be_empty, size_within
from payload_ir.transforms.tiling.model import TILINGS, LoopRanges, Tiled, Tiling

(_D0, _D1), (_S0,) = dim_exprs(2), symbol_exprs(1)


def _copy_onto(builder: Builder, op: linalg.Relayout, source: Value, dest: Value) -> linalg.Relayout:
    return builder.insert(op.like(operands=[source, dest, *op.operands[2:]], result_types=[dest.type]))


def _whole_blocks(op: linalg.Relayout, offsets: Sequence[Mixed], counts: Sequence[Mixed]) -> Slice:
    """A part of the packed tensor, given its outer dimensions."""
    return Slice.of([*offsets, *[0] * len(op.tiles)], [*counts, *op.tiles])


@TILINGS.of(linalg.Pack)
class PackTiling(Tiling[linalg.Pack]):
    """Its loops run over the outer dimensions of the result."""

    @property
    def num_loops(self) -> int:
        return len(self.op.unpacked_shape)

    def extents(self, builder: Builder) -> list[Mixed]:
        return [shapes.dim(builder, self.op.dest, dim) for dim in range(self.num_loops)]

    def build(self, builder: Builder, tile: Slice, destinations: Sequence[Value]) -> Tiled:
        op = self.op
        offsets, sizes = op.in_unpacked_order(tile.offsets), op.in_unpacked_order(tile.sizes)
        for dim in range(self.num_loops):
            is_spare = may_be_empty(sizes[dim])
            if (block := op.tile_of_dim.get(dim)) is not None:
                offsets[dim] = affine.apply(builder, _D0 * _S0, [offsets[dim], block])
                sizes[dim] = affine.apply(builder, _D0 * _S0, [sizes[dim], block])
            if is_spare:
                sizes[dim] = size_within(builder, op.source, dim, offsets[dim], sizes[dim])
            elif op.padding_value is not None:
                left = affine.subtract(builder, shapes.dim(builder, op.source, dim), offsets[dim])
                sizes[dim] = affine.minimum(builder, [sizes[dim], left])
        source = shapes.take_slice(builder, op.source, Slice.of(offsets, sizes))
        dest = shapes.take_slice(builder, destinations[0], self._part_of(builder, destinations[0], tile))
        tiled = _copy_onto(builder, op, source, dest)
        return Tiled(tiled, tiled.results, [source, dest])

    def result_part(self, builder: Builder, tile: Slice, result: int) -> Slice:
        return self._part_of(builder, self.op.dest, tile)

    def _part_of(self, builder: Builder, packed: Value, tile: Slice) -> Slice:
        blocks = _whole_blocks(self.op, tile.offsets, tile.sizes)
        inner = [shapes.dim(builder, packed, dim) for dim in range(self.num_loops, len(blocks.sizes))]
        return Slice.of(blocks.offsets, [*tile.sizes, *inner])

    def tile_giving(self, builder: Builder, part: Slice, result: int) -> Slice:
        tile = Slice.of(part.offsets[: self.num_loops], part.sizes[: self.num_loops])
        if part.folded() != _whole_blocks(self.op, tile.offsets, tile.sizes).folded():
            raise self.refusal("the part that is needed cuts through the inner tiles of the pack")
        return tile

    def loops_reading(self, builder: Builder, operand: int, part: Slice, dims: Sequence[int]) -> LoopRanges:
        op, ranges = self.op, LoopRanges()
        if operand != 0:
            raise self.refusal("only the source of a pack can come in tiles")
        for dim in dims:
            offset, size = part.offsets[dim], part.sizes[dim]
            width = constant_int(op.tile_of_dim.get(dim, 1))
            if not width or known_divisor(offset) % width:
                raise self.refusal(f"the tiles may cut through the inner tiles of the pack along dimension {dim}")
            count = clamped_like(builder, affine.ceil_divide(builder, size, width), size)
            ranges[op.outer_order.index(dim)] = affine.apply(builder, _D0 // width, [offset]), count
        return ranges


class _Blocks(NamedTuple):
    """The blocks that hold a range of one unpacked dimension."""

    first: Mixed
    number: Mixed
    unpacked_size: Mixed
    skipped: Mixed | None = None
    """How far into the first block the range starts, unless the two are aligned."""


@TILINGS.of(linalg.UnPack)
class UnPackTiling(Tiling[linalg.UnPack]):
    """Its loops run over the result. A tile that starts inside a block unpacks whole blocks, and drops the excess."""

    @property
    def num_loops(self) -> int:
        return len(self.op.unpacked_shape)

    def extents(self, builder: Builder) -> list[Mixed]:
        return shapes.sizes(builder, self.op.dest)

    def build(self, builder: Builder, tile: Slice, destinations: Sequence[Value]) -> Tiled:
        op = self.op
        blocks = [
            _blocks_holding(builder, offset, size, op.tile_of_dim.get(dim))
            for dim, (offset, size) in enumerate(zip(tile.offsets, tile.sizes, strict=True))
        ]
        outer = [blocks[dim] for dim in op.outer_order]
        part = _whole_blocks(op, [each.first for each in outer], [each.number for each in outer])
        source = shapes.take_slice(builder, op.source, part)
        if all(each.skipped is None for each in blocks):
            dest = shapes.take_slice(builder, destinations[0], tile)
            tiled = _copy_onto(builder, op, source, dest)
            return Tiled(tiled, tiled.results, [source, dest])
        shape, sizes = split_mixed(each.unpacked_size for each in blocks)
        type = op.dest.type_as(TensorType).with_shape(shape)
        tiled = _copy_onto(builder, op, source, builder.value(tensor.Empty(dynamic_sizes=sizes, result_types=[type])))
        wanted = Slice.of([each.skipped or 0 for each in blocks], tile.sizes)
        return Tiled(tiled, [shapes.take_slice(builder, tiled.results[0], wanted)], [source])

    def loops_reading(self, builder: Builder, operand: int, part: Slice, dims: Sequence[int]) -> LoopRanges:
        op, ranges = self.op, LoopRanges()
        if operand != 0 or any(dim >= self.num_loops for dim in dims):
            raise self.refusal("only the outer dimensions of the source of an unpack can come in tiles")
        for dim in dims:
            loop, offset, size = op.outer_order[dim], part.offsets[dim], part.sizes[dim]
            if (block := op.tile_of_dim.get(loop)) is not None:
                offset, length = (affine.apply(builder, _D0 * _S0, [each, block]) for each in (offset, size))
                left = affine.subtract(builder, shapes.dim(builder, op.dest, loop), offset)
                is_even = isinstance(block, int) and op.unpacked_shape[loop] % block == 0 <= op.unpacked_shape[loop]
                size = clamped_like(builder, length if is_even else affine.minimum(builder, [length, left]), size)
            ranges[loop] = offset, size
        return ranges


def _blocks_holding(builder: Builder, offset: Mixed, size: Mixed, block: Mixed | None) -> _Blocks:
    if block is None:
        return _Blocks(offset, size, size)
    first = affine.apply(builder, _D0 // _D1, [offset, block])
    width, most = constant_int(block), _greatest(size)
    if width and most is not None and most % width == 0 and known_divisor(offset) % width == 0:
        number = 1 if most == width else affine.apply(builder, _D0.ceildiv(_D1), [size, block])
        return _Blocks(first, clamped_like(builder, number, size), size)
    skipped = affine.apply(builder, _D0 % _D1, [offset, block])
    end = affine.subtract(builder, affine.add(builder, offset, size), 1)
    last = affine.apply(builder, _D0 // _D1, [end, block])
    number = affine.add(builder, affine.subtract(builder, last, first), 1)
    if may_be_empty(size):
        number = clamped_like(builder, affine.minimum(builder, [number, size]), size)
        skipped = affine.minimum(builder, [skipped, affine.product(builder, [number, block])])
    return _Blocks(first, number, index_arith.multiply(builder, number, block), skipped)


def _greatest(size: Mixed) -> int | None:
    """The size of a full tile, given that of one that may be partial."""
    if isinstance(size, Value) and isinstance(size.producer, affine_ops.Min):
        return min((term.constant for term in size.producer.map.results if term.constant is not None), default=None)
    return constant_int(size)
