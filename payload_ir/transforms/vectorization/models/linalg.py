"""Vectorizing structured ops, `linalg.pack` and `linalg.unpack`."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from payload_ir.analysis.indices.bounds import Size, upper_bound
from payload_ir.analysis.linalg.loop_roles import is_convolution
from payload_ir.analysis.linalg.overlap import overlapping_buffers
from payload_ir.analysis.vector.contents import vscale_multiple
from payload_ir.dialects import linalg, vector
from payload_ir.dialects.vector import Dim
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import DYNAMIC, element_type
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building.vector import shape_cast, transpose
from payload_ir.transforms.packing.layouts import packed_dims_of_each
from payload_ir.transforms.vectorization import windows
from payload_ir.transforms.vectorization.convolutions import vectorize_convolution
from payload_ir.transforms.vectorization.model import VECTORIZATIONS, Vectorization
from payload_ir.transforms.vectorization.options import Options, check_lane_type
from payload_ir.transforms.vectorization.structured import vectorize_structured


@VECTORIZATIONS.of(linalg.Structured)
class StructuredVectorization(Vectorization[linalg.Structured]):
    """A convolution has its window unrolled. Any other op has its body run once, on vectors."""

    def build(self, builder: Builder, options: Options) -> Sequence[Value]:
        op = self.op
        if overlap := overlapping_buffers(op, range(len(op.operands)), builder.rewriter.analyses):
            raise self.refusal(f"{overlap}, and vectors would read it before it is written")
        self._check_sizes_suffice(options)
        has_window = not op.has_only_projected_permutations and is_convolution(op)
        return (vectorize_convolution if has_window else vectorize_structured)(builder, op, options)

    def _check_sizes_suffice(self, options: Options) -> None:
        """A dynamic loop is assumed to fit the given vector size, unless its known upper bound is greater."""
        for loop, (dim, extent) in enumerate(zip(options.sizes, self.op.static_loop_ranges, strict=False)):
            if extent == DYNAMIC and not dim.scalable:
                bounds = [upper_bound(Size(*span)) for span in self.op.dims_spanned_by(loop)]
                if (longest := min((bound for bound in bounds if bound is not None), default=0)) > dim.size > 0:
                    raise self.refusal(
                        f"dimension {loop} has up to {longest} iterations, more than its vector size {dim.size}"
                    ).advise("tile the op first, or give a larger size")


@VECTORIZATIONS.of(linalg.Pack)
class PackVectorization(Vectorization[linalg.Pack]):
    """Splits each tiled dimension in two, and moves the tiles inward.

    linalg.pack inner_tiles = [2] of dimension 0    ->    vector.transfer_read     : vector<8x3>
      : tensor<8x3> -> tensor<4x3x2>                      vector.shape_cast        to vector<4x2x3>
                                                          vector.transpose         to vector<4x3x2>
                                                          vector.transfer_write
    """

    def build(self, builder: Builder, options: Options) -> Sequence[Value]:
        op = self.op
        packed, element = _tiled_dims(op, options), element_type(op.source.type)
        order, merged = _unpacked_layout(op, packed)
        lanes = windows.read_all(builder, op.source, merged, op.padding_value, masked=bool(options.sizes))
        split = shape_cast(builder, lanes, vector.vector_of([packed[dim] for dim in order], element))
        return windows.write_all(builder, transpose(builder, split, inverse(order)), op.dest, masked=True)


@VECTORIZATIONS.of(linalg.UnPack)
class UnPackVectorization(Vectorization[linalg.UnPack]):
    """Moves each tile next to its outer dimension, and merges the two.

    linalg.unpack inner_tiles = [2] of dimension 0    ->    vector.transfer_read     : vector<4x3x2>
      : tensor<4x3x2> -> tensor<8x3>                        vector.transpose         to vector<4x2x3>
                                                            vector.shape_cast        to vector<8x3>
                                                            vector.transfer_write
    """

    def build(self, builder: Builder, options: Options) -> Sequence[Value]:
        op = self.op
        packed = _tiled_dims(op, options)
        order, merged = _unpacked_layout(op, packed)
        split = transpose(builder, windows.read_all(builder, op.source, packed, None, masked=True), order)
        lanes = shape_cast(builder, split, vector.vector_of(merged, element_type(op.source.type)))
        return windows.write_all(builder, lanes, op.dest, masked=bool(options.sizes))


def _tiled_dims(op: linalg.Relayout, options: Options) -> list[Dim]:
    """The shape of the packed vector. Its tiles must be those of the op, or elements would land in the wrong one."""
    check_lane_type(op, element_type(op.source.type))
    dims = options.dims_for(op, op.packed_shape)
    for position, tile in enumerate(op.tiles, len(op.unpacked_shape)):
        dim = dims[position]
        size = vscale_multiple(tile) if dim.scalable and isinstance(tile, Value) else constant_int(tile)
        is_asserted = size is None and constant_int(tile) is None and options.dynamic_dims_match
        if (size != dim.size or (dim.scalable and isinstance(tile, int))) and not is_asserted:
            raise Refusal(f"dimension {position} is a tile, so its vector size must be the tile size", op.location)
    if any(sum(dims[member].scalable for member in group) > 1 for group in packed_dims_of_each(op)):
        raise Refusal("a tile and the number of such tiles cannot both be scalable", op.location)
    return dims


def _unpacked_layout(op: linalg.Relayout, packed: Sequence[Dim]) -> tuple[list[int], list[Dim]]:
    """The permutation that puts each tile after its outer dimension, and the shape with each such pair merged."""
    groups = packed_dims_of_each(op)
    merged = [Dim(prod(packed[i].size for i in group), any(packed[i].scalable for i in group)) for group in groups]
    return [member for group in groups for member in group], merged
