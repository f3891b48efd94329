"""Vectorizing convolutions and pooling over one spatial dimension, by unrolling the window."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from payload_ir.analysis.linalg.loop_roles import ConvolutionDims, convolution_dims
from payload_ir.dialects import linalg, vector
from payload_ir.dialects.arith.reductions import combining_kind
from payload_ir.dialects.vector import Dim
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import DYNAMIC, FloatType, VectorType, element_type
from payload_ir.rewriting.limits import check_new_ops
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.traits import Elementwise, has_no_effects, is_pure
from payload_ir.transforms.building.arith import number_constant
from payload_ir.transforms.building.reductions import combine
from payload_ir.transforms.building.vector import broadcast, shape_cast, transpose
from payload_ir.transforms.vectorization import windows
from payload_ir.transforms.vectorization.options import Options, check_lane_type

_OPS_PER_STEP = 3
"""A slice of the image, the weights, and their product."""

_Step = Callable[[Value, Value, Value], Value]
"""Takes a slice of the image, the weights of one filter tap and a slice of the output. Gives the updated slice."""


class _Accumulation(NamedTuple):
    """A body that yields `combiner(out, cast(image) * cast(filter))`, or for pooling `combiner(out, cast(image))`."""

    combiner: Operation
    casts: Sequence[Operation | None]

    @property
    def is_pooling(self) -> bool:
        return len(self.casts) == 1


def vectorize_convolution(builder: Builder, op: linalg.Structured, options: Options) -> Sequence[Value]:
    """Reads each operand once, and accumulates a shifted slice of the image for each tap of the filter.

    linalg.conv_1d ins(%image, %filter) outs(%out)    ->    %sum = %out + %image[0:4] * %filter[0]
      : tensor<5xf32>, tensor<2xf32>, tensor<4xf32>         %new = %sum + %image[1:5] * %filter[1]
    """
    roles = convolution_dims(op)
    if roles is None or len(roles.filter_loop) != 1 or len(roles.output_image) != 1:
        raise Refusal("its window slides over more than one dimension", op.location).advise(
            "tile the others to size 1, and remove them with transform.structured.decompose"
        )
    for argument in op.body.arguments:
        check_lane_type(op, argument.type)
    if effectful := next((member for member in op.body.ops if not has_no_effects(member)), None):
        raise Refusal(f"'{effectful.name}' in its body may have effects, which unrolling would drop", op.location)
    if min(*roles.strides, *roles.dilations) < 1:
        raise Refusal("its stride and dilation must be positive", op.location)
    return _Convolution(builder, op, roles, options).run()


def _is_cast(op: Operation | None) -> bool:
    """Any pure elementwise function of one value will do: it is applied to the slices as it was to the elements."""
    return isinstance(op, Elementwise) and len(op.operands) == len(op.results) == 1 and is_pure(op)


def _accumulation(op: linalg.Structured) -> _Accumulation:
    combiner, total = op.yielded[0].producer, op.init_arguments[0]
    if len(op.inputs) == 2 and combiner and combining_kind(combiner) and total in combiner.operands:
        term = combiner.operands[combiner.operands[0] is total]
        product = term.producer
        is_product = combining_kind(product) == "mul" and combining_kind(combiner) == "add"
        factors = product.operands if product and is_product else (term,)
        for ordered in (factors, factors[::-1]):
            casts = [f.producer if _is_cast(f.producer) else None for f in ordered]
            sources = [cast.operands[0] if cast else factor for cast, factor in zip(casts, ordered, strict=True)]
            if sources == list(op.input_arguments[: len(sources)]):
                return _Accumulation(combiner, casts)
    raise Refusal("its body neither sums products of image and filter, nor pools the image", op.location)


class _Convolution:
    """MLIR's `Conv1DGenerator`. Transposes each operand to batch, width (for the filter, tap), then channels."""

    def __init__(self, builder: Builder, op: linalg.Structured, roles: ConvolutionDims, options: Options) -> None:
        self._builder, self._op, self._roles, self._options = builder, op, roles, options
        self._body = _accumulation(op)
        (self._width,), (self._tap,) = roles.output_image, roles.filter_loop
        (self._stride,), (self._dilation,) = roles.strides, roles.dilations
        # No channel indexes the filter of a pooling op, so its channels count as batch loops.
        leading, trailing = roles.batch[:1], roles.batch[1:] + roles.depth
        self._layouts = (
            [*leading, self._width, *trailing, *roles.input_channel],
            [self._tap, *roles.depth, *roles.input_channel, *roles.output_channel],
            [*leading, self._width, *trailing, *roles.output_channel],
        )
        self._axis = len(leading)
        self._accumulate = self._choose_step()
        self._dims = self._loop_dims()

    def _choose_step(self) -> _Step:
        roles = self._roles
        if self._body.is_pooling and not (roles.depth or roles.input_channel or roles.output_channel):
            return self._pool
        if not self._body.is_pooling and roles.input_channel:
            return self._contract
        if not self._body.is_pooling and not roles.output_channel:
            return self._multiply_add if roles.batch or roles.depth else self._scale_add
        raise Refusal("it has a channel that only its filter and its output follow", self._op.location)

    def _loop_dims(self) -> list[Dim]:
        """Only the channels of a depthwise convolution can be masked; the other vector sizes are those of the loops."""
        op, extents = self._op, self._op.static_loop_ranges
        for loop, extent in enumerate(extents):
            if extent == DYNAMIC and (loop not in self._roles.depth or self._options.flatten_depthwise):
                raise Refusal(f"dimension {loop} is dynamic, and a convolution cannot mask it", op.location)
        given = self._options.dims_for(op, extents)
        return [dim if extent == DYNAMIC else Dim(extent) for dim, extent in zip(given, extents, strict=True)]

    def run(self) -> Sequence[Value]:
        builder, width, taps = self._builder, self._dims[self._width].size, self._dims[self._tap].size
        step = width if self._stride == 1 else 1
        starts = range(0, width, step)
        check_new_ops(self._op, _OPS_PER_STEP * taps * len(starts), f"unrolling its {taps:,} taps")
        loaded = {position: self._read(position) for position in ((0, 2) if self._body.is_pooling else (0, 1, 2))}
        ordered = {position: transpose(builder, lanes, self._order(position)) for position, lanes in loaded.items()}
        image, weights, output = ordered[0], ordered.get(1), ordered[2]
        views = [
            [self._slice(image, start * self._stride + tap * self._dilation, step) for start in starts]
            for tap in range(taps)
        ]
        tap_weights = [builder.value(vector.Extract.of(weights, [tap])) if weights else image for tap in range(taps)]
        totals = [self._slice(output, start, step) for start in starts]
        for row, weight in zip(views, tap_weights, strict=True):
            totals = [self._accumulate(window, weight, total) for window, total in zip(row, totals, strict=True)]
        for start, total in zip(starts, totals, strict=True):
            output = builder.value(vector.InsertStridedSlice.of(total, output, self._offsets(output, start)))
        output = transpose(builder, output, inverse(self._order(2)))
        init = self._op.inits[0]
        return windows.write(builder, output, init, mask=self._mask(init, vector.dims_of(output.type)))

    def _loops_of(self, position: int) -> list[int]:
        return [self._width if loop is None else loop for loop in self._op.indexing_maps[position].dim_positions]

    def _order(self, position: int) -> list[int]:
        return [self._loops_of(position).index(loop) for loop in self._layouts[position]]

    def _mask(self, operand: Value, dims: Sequence[Dim]) -> Value | None:
        is_masked = DYNAMIC in self._op.static_loop_ranges
        return windows.extent_mask(self._builder, operand, dims) if is_masked else None

    def _read(self, position: int) -> Value:
        operand, dims = self._op.operands[position], list(self._dims)
        if position == 0:
            reach = (dims[self._width].size - 1) * self._stride + (dims[self._tap].size - 1) * self._dilation
            dims[self._width] = Dim(reach + 1)
        dims = [dims[loop] for loop in self._loops_of(position)]
        zero = number_constant(self._builder, 0, element_type(operand.type))
        return windows.read(self._builder, operand, dims, padding=zero, mask=self._mask(operand, dims))

    def _offsets(self, value: Value, start: int) -> list[int]:
        return [start if axis == self._axis else 0 for axis in range(value.type_as(VectorType).rank)]

    def _slice(self, value: Value, start: int, count: int) -> Value:
        sizes = [count if axis == self._axis else size for axis, size in enumerate(value.type_as(VectorType).shape)]
        return self._builder.value(vector.ExtractStridedSlice.of(value, self._offsets(value, start), sizes))

    def _cast(self, position: int, value: Value) -> Value:
        if (cast := self._body.casts[position]) is None:
            return value
        type = vector.vector_or_scalar(vector.dims_of(value.type), cast.results[0].type)
        return self._builder.value(cast.like(operands=[value], result_types=[type]))

    def _pool(self, window: Value, _: Value, total: Value) -> Value:
        return self._builder.value(
            self._body.combiner.like(operands=[self._cast(0, window), total], result_types=[total.type])
        )

    def _scale_add(self, window: Value, weight: Value, total: Value) -> Value:
        return self._builder.value(vector.OuterProduct(lhs=self._cast(0, window), rhs=self._cast(1, weight), acc=total))

    def _contract(self, window: Value, weight: Value, total: Value) -> Value:
        image, (_, *filter), output = self._layouts
        loops = output + self._roles.input_channel
        contract = vector.Contract(
            lhs=self._cast(0, window),
            rhs=self._cast(1, weight),
            acc=total,
            indexing_maps=[
                AffineMap.projection(len(loops), map(loops.index, each)) for each in (image, filter, output)
            ],
            iterator_types=[self._op.iterator_types[loop] for loop in loops],
        )
        return self._builder.value(contract)

    def _multiply_add(self, window: Value, weight: Value, total: Value) -> Value:
        builder, type = self._builder, total.type_as(VectorType)
        if self._options.flatten_depthwise and type.rank == 3 and len(vector.dims_of(weight.type)) == 1:
            batch, width, channels = type.shape
            window, total = (
                shape_cast(builder, value, VectorType((batch, width * channels), element_type(value.type)))
                for value in (window, total)
            )
            weight = builder.value(vector.Shuffle(first=weight, second=weight, mask=[*range(channels)] * width))
        window = self._cast(0, window)
        weight = self._cast(
            1, broadcast(builder, weight, total.type_as(VectorType).with_element(element_type(weight.type)))
        )
        if isinstance(type.element, FloatType):
            return shape_cast(builder, builder.value(vector.FMA(lhs=window, rhs=weight, acc=total)), type)
        return shape_cast(builder, combine(builder, "add", combine(builder, "mul", window, weight), total), type)
