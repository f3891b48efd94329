"""How packs and unpacks bufferize. They have no form on buffers, so each becomes a transpose.

Its other side is the unpacked buffer, viewed as strips. If the last tiles may be partial, a padded buffer stands in.
"""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg, memref
from payload_ir.dialects.shaped.reassociation import collapse_sizes
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Use, Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import DYNAMIC, MemRefType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.bufferization.buffers import Buffers
from payload_ir.transforms.bufferization.explanations import refuse
from payload_ir.transforms.bufferization.model import MODELS, DestinationModel
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import as_values
from payload_ir.transforms.packing.layouts import Strips


@MODELS.of(linalg.Relayout)
class Relayout(DestinationModel[linalg.Relayout]):
    def reads(self, use: Use) -> bool:
        return not self.writes(use)

    def bufferize(self, buffers: Buffers, builder: Builder) -> Sequence[Value]:
        op, strips = self.op, Strips(self.op)
        if linalg.scalar_type(op.source) is not linalg.scalar_type(op.dest):
            raise refuse(op, "has different element types on its two sides")
        source, dest = buffers.of(op.source), buffers.of(op.dest)
        packed, unpacked = (dest, source) if isinstance(op, linalg.Pack) else (source, dest)
        part = None
        if _has_full_tiles(op) and unpacked.type_as(MemRefType).strided is not None:
            striped = _as_strips(builder, unpacked, packed, strips)
        else:
            type = unpacked.type_as(MemRefType).replace(shape=strips.shape, layout=None)
            sizes = [shapes.dim(builder, packed, strips.packed_dims[dim]) for dim in type.dynamic_dims]
            striped = buffers.allocate(builder, type, as_values(builder, sizes))
            padded = builder.value(memref.CollapseShape(source=striped, reassociation=strips.groups))
            part = shapes.take_slice(builder, padded, Slice.at_origin(shapes.sizes(builder, unpacked)))
        if isinstance(op, linalg.Pack):
            if part:
                if op.padding_value:
                    builder.insert(linalg.Fill(inputs=[op.padding_value], inits=[striped]))
                buffers.copy(builder, source, part)
            builder.insert(linalg.Transpose(inputs=[striped], inits=[dest], permutation=inverse(strips.packed_dims)))
        else:
            builder.insert(linalg.Transpose(inputs=[source], inits=[striped], permutation=strips.packed_dims))
            if part:
                buffers.copy(builder, part, dest)
        return [dest]


def _has_full_tiles(op: linalg.Relayout) -> bool:
    if isinstance(op, linalg.Pack) and op.padding_value is None:
        return True
    pairs = ((op.unpacked_shape[dim], constant_int(tile)) for dim, tile in op.tile_of_dim.items())
    return all(tile == 1 or (tile is not None and size != DYNAMIC and size % tile == 0) for size, tile in pairs)


def _as_strips(builder: Builder, unpacked: Value, packed: Value, strips: Strips) -> Value:
    type = unpacked.type_as(MemRefType).with_shape(collapse_sizes(strips.shape, strips.groups))
    sizes = [shapes.dim(builder, packed, dim) for dim in strips.packed_dims]
    return builder.value(
        memref.ExpandShape.of(shapes.cast(builder, unpacked, type), strips.groups, sizes, strips.shape)
    )
