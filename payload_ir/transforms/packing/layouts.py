"""The layouts of packs and unpacks, and building such ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.shaped.reassociation import groups_of_lengths
from payload_ir.ir.graph import Value
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed, split_mixed
from payload_ir.transforms.building import affine, shapes


class TiledLayout(NamedTuple):
    dims: Sequence[int]
    tiles: Sequence[Mixed]
    outer_order: Sequence[int] = ()

    @classmethod
    def of(cls, op: linalg.Relayout) -> TiledLayout:
        return cls(op.inner_dims_pos, op.tiles, op.outer_order)

    def permuted(self, outer: Sequence[int], inner: Sequence[int]) -> TiledLayout:
        return TiledLayout(
            [self.dims[n] for n in inner], [self.tiles[n] for n in inner], [self.outer_order[n] for n in outer]
        )

    def pack(self, builder: Builder, source: Value, padding: Value | None) -> linalg.Pack:
        """Packs into a new empty tensor."""
        counts = shapes.sizes(builder, source)
        for dim, tile in zip(self.dims, self.tiles, strict=True):
            counts[dim] = affine.ceil_divide(builder, counts[dim], tile)
        sizes = [*(counts[dim] for dim in self.outer_order or range(len(counts))), *self.tiles]
        dest = builder.value(tensor.Empty.of(sizes, source.type_as(TensorType).element))
        return builder.insert(linalg.Pack(source=source, dest=dest, padding_value=padding, **self._op_fields()))

    def unpack(self, builder: Builder, source: Value, dest: Value) -> linalg.UnPack:
        return builder.insert(linalg.UnPack(source=source, dest=dest, **self._op_fields()))

    def _op_fields(self) -> dict[str, Any]:
        static, dynamic = split_mixed(self.tiles)
        return {
            "inner_dims_pos": self.dims,
            "static_inner_tiles": static,
            "inner_tiles": dynamic,
            "outer_dims_perm": self.outer_order,
        }


def packed_dims_of_each(op: linalg.Relayout) -> list[list[int]]:
    """For each unpacked dimension, the packed ones that make it up: the outer one, and its tile if it has one."""
    rank = len(op.unpacked_shape)
    groups = [[outer] for outer in op.in_unpacked_order(range(rank))]
    for inner, dim in enumerate(op.inner_dims_pos, rank):
        groups[dim].append(inner)
    return groups


class Strips:
    """The packed shape, ordered so that it collapses to the unpacked one: 3x4x8, where 12x8 packs to 3x8x4."""

    def __init__(self, op: linalg.Relayout) -> None:
        groups = packed_dims_of_each(op)
        self.packed_dims = [dim for group in groups for dim in group]
        """For each dimension of this shape, its position in the packed tensor."""
        self.shape = tuple(op.packed_shape[dim] for dim in self.packed_dims)
        self.groups = groups_of_lengths(map(len, groups))
        """The reassociation between this shape and the unpacked one."""
