"""The parts of a `tensor.pad`."""

from __future__ import annotations

from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import folded
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.arith import as_value
from payload_ir.transforms.building.linalg import filled


def padding_outside(builder: Builder, pad: tensor.Pad) -> Value:
    """The uniform padding, as a value that can be used outside the pad's body."""
    value = pad.yielded
    return builder.clone(value.producer).results[0] if value.producer and pad.contains(value) else value


def padded_sizes(builder: Builder, pad: tensor.Pad) -> list[Value]:
    """One for each dynamic dimension of the result."""
    totals = (
        affine.apply(
            builder, lambda a, b, c: a + b + c, [shapes.dim(builder, pad.source, dim), pad.low[dim], pad.high[dim]]
        )
        for dim in pad.result_type.dynamic_dims
    )
    return [as_value(builder, total) for total in totals]


def empty_like_pad(builder: Builder, pad: tensor.Pad) -> Value:
    return builder.value(tensor.Empty(dynamic_sizes=padded_sizes(builder, pad), result_types=[pad.result_type]))


def filled_with_padding(builder: Builder, pad: tensor.Pad) -> Value:
    """A tensor of the result's shape, for a pad whose padding is uniform."""
    return filled(builder, padding_outside(builder, pad), empty_like_pad(builder, pad))


def insert_source(builder: Builder, pad: tensor.Pad, padding: Value) -> tensor.InsertSlice:
    place = Slice.of(map(folded, pad.low), shapes.sizes(builder, pad.source))
    return builder.insert(tensor.InsertSlice.of(pad.source, padding, place))
