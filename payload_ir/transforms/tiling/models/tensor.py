"""A tile of a `tensor.pad` pads a slice of the source, or is all padding where that slice would be empty."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from payload_ir.dialects import arith, scf, tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.types import DYNAMIC, index
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed, constant_int, folded, split_mixed
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.arith import index_constant
from payload_ir.transforms.building.pads import empty_like_pad, padded_sizes, padding_outside
from payload_ir.transforms.tiling.model import TILINGS, Tiled, Tiling


class _Window(NamedTuple):
    """One dimension of a tile: padding, a range of the source, and more padding."""

    low: Mixed
    offset: Mixed
    size: Mixed
    high: Mixed
    is_padded: bool = True


@TILINGS.of(tensor.Pad)
class PadTiling(Tiling[tensor.Pad]):
    @property
    def num_loops(self) -> int:
        return self.op.result_type.rank

    def extents(self, builder: Builder) -> list[Mixed]:
        dynamic = iter(padded_sizes(builder, self.op))
        return [folded(next(dynamic)) if size == DYNAMIC else size for size in self.op.result_type.shape]

    def destinations(self, builder: Builder) -> list[Value]:
        return [empty_like_pad(builder, self.op)]

    def build(self, builder: Builder, tile: Slice, destinations: Sequence[Value]) -> Tiled:
        if self.op.uniform_padding is None:
            raise self.refusal("the padding is computed in the body of the pad, and is not one value")
        if any((constant_int(amount) or 0) < 0 for amount in (*self.op.low, *self.op.high)):
            raise self.refusal("the amount of padding is negative")
        windows = [self._window(builder, dim, tile.offsets[dim], tile.sizes[dim]) for dim in range(self.num_loops)]
        sizes = [folded(window.size) for window in windows if window.is_padded]
        if 0 in sizes:
            padding = self._only_padding(builder, tile)
            return Tiled(padding, padding.results, [])
        unknown = [size for size in sizes if isinstance(size, Value)]
        if not unknown:
            return self._padded_slice(builder, tile, windows)
        type = self.op.result_type.with_shape(tile.shape)
        choice = builder.insert(scf.If.of(_any_is_zero(builder, unknown), [type]))
        empty, otherwise = (builder.rewriter.at_end(region.entry) for region in choice.regions)
        empty.insert(scf.Yield(values=self._only_padding(empty, tile).results))
        tiled = self._padded_slice(otherwise, tile, windows)
        otherwise.insert(scf.Yield(values=tiled.values))
        return tiled._replace(values=choice.results)

    def _window(self, builder: Builder, dim: int, offset: Mixed, size: Mixed) -> _Window:
        low, high = folded(self.op.low[dim]), folded(self.op.high[dim])
        if low == high == 0:
            return _Window(0, offset, size, 0, is_padded=False)
        extent = shapes.dim(builder, self.op.source, dim)
        before: Mixed = 0
        if low != 0:
            before = affine.maximum(builder, [0, affine.subtract(builder, low, offset)])
            offset = affine.maximum(builder, [affine.subtract(builder, offset, low), 0])
        start = affine.minimum(builder, [offset, extent])
        taken = affine.minimum(
            builder, [affine.subtract(builder, extent, start), affine.subtract(builder, size, before)]
        )
        if low != 0:
            taken = affine.maximum(builder, [taken, 0])
        after = 0 if high == 0 else affine.subtract(builder, affine.subtract(builder, size, taken), before)
        return _Window(before, start, taken, after)

    def _only_padding(self, builder: Builder, tile: Slice) -> Operation:
        shape, sizes = split_mixed(tile.sizes)
        body = Region(Block([index] * len(shape), [tensor.Yield(value=padding_outside(builder, self.op))]))
        type = self.op.result_type.with_shape(shape)
        return builder.insert(tensor.Generate(dynamic_sizes=sizes, body=body, result_types=[type]))

    def _padded_slice(self, builder: Builder, tile: Slice, windows: Sequence[_Window]) -> Tiled:
        part = Slice.of([window.offset for window in windows], [window.size for window in windows])
        source = shapes.take_slice(builder, self.op.source, part)
        low, high = [window.low for window in windows], [window.high for window in windows]
        inferred = tensor.padded_shape(part.shape, low, high)
        shape = tuple(known if size == DYNAMIC else size for size, known in zip(tile.shape, inferred, strict=True))
        pad = tensor.Pad.of(source, low, high, padding_outside(builder, self.op), shape=shape, nofold=self.op.nofold)
        pad.attributes |= self.op.discardable_attributes
        value = shapes.cast(builder, builder.value(pad), self.op.result_type.with_shape(tile.shape))
        return Tiled(pad, [value], [source])


def _any_is_zero(builder: Builder, sizes: Sequence[Value]) -> Value:
    zero = index_constant(builder, 0)
    tests = [builder.value(arith.CmpI(predicate="eq", lhs=size, rhs=zero)) for size in sizes]
    return reduce(lambda earlier, test: builder.value(arith.OrI(lhs=test, rhs=earlier)), tests)
