"""Vectorizing `tensor.pad` and `tensor.insert_slice`."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.vector.contents import splat_source
from payload_ir.analysis.vector.transfers import covers_base
from payload_ir.dialects import linalg, tensor, vector
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, TensorType, element_type
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building.arith import as_values, number_constant
from payload_ir.transforms.building.pads import empty_like_pad, padding_outside
from payload_ir.transforms.vectorization import windows
from payload_ir.transforms.vectorization.model import VECTORIZATIONS, Vectorization
from payload_ir.transforms.vectorization.options import Options, check_lane_type


@VECTORIZATIONS.of(tensor.Pad)
class PadVectorization(Vectorization[tensor.Pad]):
    """A masked read supplies the padding.

    tensor.pad %t high[3] {yield %p}    ->    %v = vector.mask (first 5) { vector.transfer_read %t, %p }
      : tensor<5xf32> to tensor<8xf32>        vector.transfer_write %v, (tensor.empty)
    """

    applies_greedily = False  # `VECTORIZE_PADS` does better, by folding the pad into its users

    def build(self, builder: Builder, options: Options) -> Sequence[Value]:
        op = self.op
        type = op.result.type_as(TensorType)
        check_lane_type(op, type.element)
        if op.uniform_padding is None:
            raise self.refusal("its padding value depends on the position")
        for dim, (low, size) in enumerate(zip(op.low, type.shape, strict=True)):
            # A dimension of size 1 is all source or all padding, so the side does not matter.
            if constant_int(low) != 0 and size != 1:
                raise self.refusal(f"dimension {dim} is padded at its start, where a read cannot pad")
        dims = options.dims_for(op, type.shape)
        lanes = windows.read_all(builder, op.source, dims, padding_outside(builder, op), masked=True)
        empty = empty_like_pad(builder, op)
        return windows.write_all(builder, lanes, empty, masked=True)


@VECTORIZATIONS.of(tensor.InsertSlice)
class InsertSliceVectorization(Vectorization[tensor.InsertSlice]):
    """Reads the whole source, and writes it at the offsets.

    tensor.insert_slice %s into %t[%i] [4] [1]    ->    vector.transfer_write (vector.transfer_read %s), %t[%i]
    """

    def build(self, builder: Builder, options: Options) -> Sequence[Value]:
        op = self.op
        source, dest = op.source.type_as(TensorType), op.dest.type_as(TensorType)
        check_lane_type(op, source.element)
        if any(constant_int(stride) != 1 for stride in op.strides):
            raise self.refusal("its strides are not all 1")
        kept = [dim for dim in range(dest.rank) if dim not in op.dropped_dims]
        # Where the destination holds one value, writing that value past the end of the slice changes nothing.
        background = _uniform_element(op.dest)
        extents = [
            dest.shape[dim] if size == DYNAMIC and background and not options.sizes else size
            for size, dim in zip(source.shape, kept, strict=True)
        ]
        dims = options.dims_for(op, extents)
        padding = background or number_constant(builder, 0, source.element)
        lanes = windows.read_all(builder, op.source, dims, padding, masked=bool(options.sizes))
        in_bounds = [
            (dim == whole and dest.shape[at] != DYNAMIC)
            or (constant_int(op.offsets[at]) == 0 and not dim.scalable and dim.size <= dest.shape[at])
            for dim, whole, at in zip(dims, windows.static_dims(op.source), kept, strict=True)
        ]
        mask = None if background else windows.extent_mask(builder, op.source, dims)
        indices, map = as_values(builder, op.offsets), AffineMap.projection(dest.rank, kept)
        return windows.write(
            builder, lanes, op.dest, indices=indices, map=map, mask=mask, in_bounds=None if mask else in_bounds
        )


def _uniform_element(value: Value) -> Value | None:
    """The scalar that every element of a tensor is."""
    producer = value.producer
    if isinstance(producer, linalg.Fill):
        scalar = producer.inputs[0]
        return scalar if scalar.type is element_type(value.type) else None
    if isinstance(producer, tensor.Generate):
        return None if producer.contains(producer.yielded) else producer.yielded
    if isinstance(producer, vector.TransferWrite) and covers_base(producer):
        return splat_source(producer.vector)
    return None
