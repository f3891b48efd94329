"""Turns a convolution into Winograd's transforms around one batched matrix product."""

from __future__ import annotations

from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.linalg.convolutions import Conv2DNhwcFhwc
from payload_ir.dialects.shaped.reassociation import groups_of_lengths
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, Shape
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import number_constant
from payload_ir.transforms.building.linalg import filled


def convert_to_winograd(rewriter: Rewriter, op: Conv2DNhwcFhwc, fmr: str) -> Operation:
    """Gives the last op. An output that is not whole tiles is padded, and cut back afterwards.

    conv(image, filter) into out    ->    output_transform(input_transform(image) @ filter_transform(filter)) into out
    """
    m, r = map(int, fmr.split("_")[1:])
    _check(op, r)
    (image, filter), (init,), builder = op.inputs, op.inits, rewriter.before(op)
    batch, *lengths, features = op.static_loop_ranges[:4]
    *taps, channels = op.static_loop_ranges[4:]
    steps = [1 if count == 1 else m for count in taps]
    tile = [step + count - 1 for step, count in zip(steps, taps, strict=True)]
    counts = [-(-length // step) for length, step in zip(lengths, steps, strict=True)]
    covered = [count * step for count, step in zip(counts, steps, strict=True)]

    def transform(kind: type[linalg.Winograd], source: Value, *shape: int) -> Value:
        return builder.value(kind(input=source, init=_empty(builder, shape, linalg.scalar_type(source)), fmr=fmr))

    def image_shape(outputs: list[int]) -> Shape:
        return (batch, *(length + count - 1 for length, count in zip(outputs, taps, strict=True)), channels)

    filters = transform(linalg.WinogradFilterTransform, filter, *tile, channels, features)
    # What lies beyond the last window must not reach a tile, where an infinity would spoil the other outputs.
    image = _padded(builder, _cut(builder, image, image_shape(lengths)), image_shape(covered))
    tiles = transform(linalg.WinogradInputTransform, image, *tile, *counts, batch, channels)
    products = _multiply(builder, filters, tiles, linalg.scalar_type(init))
    whole_tiles = _padded(builder, init, (batch, *covered, features))
    sums = builder.value(linalg.WinogradOutputTransform(input=products, init=whole_tiles, fmr=fmr))
    last = _cut(builder, sums, linalg.shape_of(init)).producer
    assert last is not None
    rewriter.replace(op, last)
    return last


def _check(op: Conv2DNhwcFhwc, r: int) -> None:
    if not op.results:
        raise Refusal("it works on buffers: convert it before bufferization", op.location)
    if op.has_dynamic_shape or 0 in op.static_loop_ranges:
        raise Refusal("each of its sizes must be static, and none zero", op.location)
    if {*(op.strides or ()), *(op.dilations or ())} - {1}:
        raise Refusal("its strides and dilations must be 1", op.location)
    if not all(isinstance(linalg.scalar_type(operand), FloatType) for operand in op.operands):
        raise Refusal("the transforms multiply by fractions, so its elements must be floats", op.location)
    if (taps := op.static_loop_ranges[4:6]) not in ((r, r), (r, 1), (1, r)):
        raise Refusal(f"its filter is {taps[0]}x{taps[1]}, not {r}x{r}, {r}x1 or 1x{r}", op.location)


def _multiply(builder: Builder, filters: Value, tiles: Value, element: Type) -> Value:
    """For each position in a tile, `(all tiles x channels) @ (channels x features)`."""
    groups = groups_of_lengths([2, 3, 1])
    rhs = builder.value(tensor.CollapseShape(source=filters, reassociation=groups_of_lengths([2, 1, 1])))
    lhs = builder.value(tensor.CollapseShape(source=tiles, reassociation=groups))
    features = linalg.shape_of(rhs)[-1]
    empty = _empty(builder, (*linalg.shape_of(lhs)[:-1], features), element)
    zeros = filled(builder, number_constant(builder, 0, element), empty)
    product = builder.value(linalg.BatchMatmul(inputs=[lhs, rhs], inits=[zeros]))
    return builder.value(tensor.ExpandShape.of(product, groups, (*linalg.shape_of(tiles)[:-1], features)))


def _empty(builder: Builder, shape: Shape, element: Type) -> Value:
    return builder.value(tensor.Empty.of(shape, element))


def _padded(builder: Builder, value: Value, shape: Shape) -> Value:
    if not any(high := [new - old for new, old in zip(shape, linalg.shape_of(value), strict=True)]):
        return value
    zero = number_constant(builder, 0, linalg.scalar_type(value))
    return builder.value(tensor.Pad.of(value, [0] * len(shape), high, zero))


def _cut(builder: Builder, value: Value, shape: Shape) -> Value:
    return value if shape == linalg.shape_of(value) else shapes.take_slice(builder, value, Slice.at_origin(shape))
