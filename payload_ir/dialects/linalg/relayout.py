"""Pack and unpack, which move a tensor into and out of a tiled layout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from payload_ir.ir.graph import Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import DYNAMIC, Shape, TensorType, index, sizes_compatible
from payload_ir.schema import DestinationStyle, Pure, attribute, operand, optional_operand, result_of, variadic_operand
from payload_ir.schema.constraints import TENSOR, type_of
from payload_ir.schema.kinds import DENSE_I64S
from payload_ir.schema.mixed import Mixed, constant_int, merge_mixed

_Item = TypeVar("_Item")

_LAYOUT = (
    "(`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos "
    "`inner_tiles` `=` custom<mixed>($inner_tiles, $static_inner_tiles) "
    "`into` $dest attr-dict `:` type($source) `->` type($dest)"
)


def packed_type(
    unpacked: TensorType, tiles: Sequence[int], inner_dims_pos: Sequence[int], outer_dims_perm: Sequence[int] = ()
) -> TensorType:
    """The type that packing gives. A tile may be DYNAMIC."""
    outer = list(unpacked.shape)
    for dim, tile in zip(inner_dims_pos, tiles, strict=True):
        outer[dim] = DYNAMIC if DYNAMIC in (outer[dim], tile) else -(-outer[dim] // tile)
    return TensorType((*(outer[dim] for dim in outer_dims_perm or range(len(outer))), *tiles), unpacked.element)


class Relayout(DestinationStyle, Pure):
    """The packed tensor counts tiles in its outer dimensions, which `outer_dims_perm` orders. Its inner dimensions
    are those of one tile: the i-th has the size `tiles[i]`, and is part of the unpacked dimension `inner_dims_pos[i]`.
    """

    source: Value = operand(TENSOR)
    dest: Value = operand(TENSOR)
    outer_dims_perm: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    inner_dims_pos: Sequence[int] = attribute(DENSE_I64S)
    static_inner_tiles: Sequence[int] = attribute(DENSE_I64S)

    @property
    def packed(self) -> Value:
        raise NotImplementedError

    @property
    def unpacked(self) -> Value:
        raise NotImplementedError

    @property
    def packed_shape(self) -> Shape:
        return self.packed.type_as(TensorType).shape

    @property
    def unpacked_shape(self) -> Shape:
        return self.unpacked.type_as(TensorType).shape

    @property
    def init_positions(self) -> range:
        return range(1, 2)

    @property
    def _dynamic_tiles(self) -> Sequence[Value]:
        return [self.operands[position] for position in self.positions_of("inner_tiles")]

    @property
    def tiles(self) -> list[Mixed]:
        return merge_mixed(self.static_inner_tiles, self._dynamic_tiles)

    @property
    def tile_of_dim(self) -> dict[int, Mixed]:
        """For each unpacked dimension that is tiled."""
        return dict(zip(self.inner_dims_pos, self.tiles, strict=True))

    @property
    def outer_order(self) -> Sequence[int]:
        """For each outer dimension, the unpacked dimension whose tiles it counts."""
        return self.outer_dims_perm or range(len(self.unpacked_shape))

    def in_unpacked_order(self, packed: Sequence[_Item]) -> list[_Item]:
        """What is given for each outer dimension, such as its size, reordered as the unpacked dimensions are."""
        order = self.outer_order
        return [packed[dim] for dim in inverse(order)]

    @property
    def is_speculatable(self) -> bool:
        """With unknown sizes, the tiles may turn out not to fit."""
        sizes = self.packed_shape[len(self.unpacked_shape) :]
        return DYNAMIC not in sizes and None not in map(constant_int, self.tiles)

    def verify(self) -> None:
        self._verify_layout()
        rank, tiles = len(self.unpacked_shape), tuple(self.static_inner_tiles)
        if len(self.packed_shape) != rank + len(tiles):
            raise self.error(
                "packed rank != (unpacked rank + num tiling factors), "
                f"got {len(self.packed_shape)} != {rank + len(tiles)}"
            )
        if self.packed_shape[rank:] != tiles:
            raise self.error("mismatch in inner tile sizes specified and shaped of tiled dimension in the packed type")
        expected = packed_type(self.unpacked.type_as(TensorType), tiles, self.inner_dims_pos, self.outer_dims_perm)
        if not sizes_compatible(expected.shape, self.packed_shape):
            raise self.error(f"expected '{expected}' for the packed domain value, got '{self.packed.type}'")

    def _verify_layout(self) -> None:
        rank, tiles = len(self.unpacked_shape), self.static_inner_tiles
        if tiles.count(DYNAMIC) != len(self._dynamic_tiles):
            raise self.error(f"expected {tiles.count(DYNAMIC)} dynamic tile sizes, but got {len(self._dynamic_tiles)}")
        if 0 in map(constant_int, self.tiles):
            raise self.error("invalid zero tile factor")
        for key, dims in (("inner_dims_pos", self.inner_dims_pos), ("outer_dims_perm", self.outer_dims_perm)):
            if len(set(dims).intersection(range(rank))) != len(dims):
                raise self.error(f"invalid {key} vector")
        if len(self.outer_order) != rank:
            raise self.error("outer_dims_perm must be a permutation or empty")
        if len(tiles) != len(self.inner_dims_pos):
            raise self.error("tiling factors must equal the number of dimensions to tile")


class Pack(
    Relayout,
    name="linalg.pack",
    syntax=f"$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? {_LAYOUT}",
):
    padding_value: Value | None = optional_operand()
    inner_tiles: Sequence[Value] = variadic_operand(index)
    result: Value = result_of(type_of("dest"), hint="pack")

    @property
    def packed(self) -> Value:
        return self.dest

    @property
    def unpacked(self) -> Value:
        return self.source

    @property
    def is_speculatable(self) -> bool:
        return self.padding_value is not None or super().is_speculatable

    @property
    def has_partial_tiles(self) -> bool:
        """Whether the sizes that are known show that some tile is not full."""
        counts = self.in_unpacked_order(self.packed_shape)
        for dim, tile in self.tile_of_dim.items():
            size, divisor = self.unpacked_shape[dim], constant_int(tile) or counts[dim]
            if DYNAMIC not in (size, divisor) and divisor and size % divisor:
                return True
        return False

    def verify(self) -> None:
        element = self.source.type_as(TensorType).element
        if self.padding_value is None:
            if self.has_partial_tiles:
                raise self.error(
                    "invalid tile factor or output size provided. "
                    "Only full tiles are supported when padding_value is not set"
                )
        elif self.padding_value.type is not element:
            raise self.error(f"expected padding_value has '{element}' but got: '{self.padding_value.type}'")


class UnPack(Relayout, name="linalg.unpack", syntax=f"$source {_LAYOUT}"):
    inner_tiles: Sequence[Value] = variadic_operand(index)
    result: Value = result_of(type_of("dest"), hint="unpack")

    @property
    def packed(self) -> Value:
        return self.source

    @property
    def unpacked(self) -> Value:
        return self.dest
