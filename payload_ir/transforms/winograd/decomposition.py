"""Turns a Winograd transform into loops that multiply one tile at a time by constant matrices."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from payload_ir.analysis.linalg.winograd import Matrix, transposed, winograd_matrices
from payload_ir.dialects import affine, linalg, scf, tensor
from payload_ir.dialects.linalg.scalars import Scalars
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineDim, AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, FloatType, TensorType
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import as_values, constant, index_constant, number_attr, number_constant
from payload_ir.transforms.building.linalg import filled, generic

_Body = Callable[[Builder, Sequence[Value], Value], Value]
"""Takes the counters and the destination, and gives the destination with one more tile."""


def decompose_winograd(rewriter: Rewriter, op: linalg.Winograd) -> scf.For:
    """Gives the outermost loop. With the matrix M of the transform, a side of size 1 being left as it is:

    transform(x) into out    ->    for each tile t of x: insert_slice(M @ t @ transpose(M)) into out
    """
    if not isinstance(linalg.scalar_type(op.input), FloatType):
        raise Refusal("the transform multiplies by fractions, so its elements must be floats", op.location)
    if DYNAMIC in op.tile_shape:
        raise Refusal("the size of its tiles must be static", op.location)
    builder, tiles = rewriter.before(op), _Tiles(op)
    if isinstance(op, linalg.WinogradFilterTransform):
        loop = _nest(builder, [shapes.dim(builder, op.input, dim) for dim in (0, 3)], op.init, tiles.of_filter)
    else:
        body = tiles.of_input if isinstance(op, linalg.WinogradInputTransform) else tiles.of_output
        loop = _nest(builder, [shapes.dim(builder, op.tiles, dim) for dim in range(2, 6)], op.init, body)
    shapes.replace_with_cast(rewriter, op, loop)
    return loop


def _nest(builder: Builder, extents: Sequence[Mixed], dest: Value, body: _Body) -> scf.For:
    zero, *uppers, one = as_values(builder, [0, *extents, 1])
    loops: list[scf.For] = []
    for upper in uppers:
        loops.append(loop := builder.insert(scf.For.of(zero, upper, one, [dest])))
        if len(loops) > 1:
            builder.insert(scf.Yield(values=loop.results))
        builder, dest = builder.rewriter.at_end(loop.body.entry), loop.iter_args[0]
    builder.insert(scf.Yield(values=[body(builder, [loop.induction_variables[0] for loop in loops], dest)]))
    return loops[0]


class _Tiles:
    """The work of each transform on one tile."""

    def __init__(self, op: linalg.Winograd) -> None:
        self._op, self._element, self._matrices = op, linalg.scalar_type(op.input), winograd_matrices(op.m, op.r)
        self._left, self._right = (size != 1 for size in op.tile_shape)

    def of_filter(self, builder: Builder, counters: Sequence[Value], dest: Value) -> Value:
        (feature, channel), taps = counters, linalg.shape_of(self._op.input)[1:3]
        zero = index_constant(builder, 0)
        place = Slice.of([feature, zero, zero, channel], [1, *taps, 1])
        tile = self._multiply(builder, self._matrices.filter, shapes.take_slice(builder, self._op.input, place, taps))
        place = Slice.of([zero, zero, channel, feature], [*linalg.shape_of(tile), 1, 1])
        return builder.value(tensor.InsertSlice.of(tile, dest, place))

    def of_input(self, builder: Builder, counters: Sequence[Value], dest: Value) -> Value:
        shape = self._op.tile_shape
        window = shapes.take_slice(builder, self._op.input, self._in_image(builder, counters, shape), shape)
        tile = self._multiply(builder, self._matrices.input, window)
        return builder.value(tensor.InsertSlice.of(tile, dest, self._in_tiles(counters)))

    def of_output(self, builder: Builder, counters: Sequence[Value], dest: Value) -> Value:
        """The outputs are added to the destination."""
        op, scale = self._op, self._matrices.scale ** (self._left + self._right)
        tile = shapes.take_slice(builder, op.input, self._in_tiles(counters), op.tile_shape)
        place = self._in_image(builder, counters, op.steps)
        old = shapes.take_slice(builder, dest, place, op.steps)
        if scale == 1 and (self._left or self._right):
            sums = self._multiply(builder, self._matrices.output, tile, into=old)
        else:
            outputs, both = self._multiply(builder, self._matrices.output, tile), AffineMap.identity(2)
            operands = [number_constant(builder, scale, self._element), outputs, old]
            (sums,) = generic(builder, operands, [both.with_results([]), both, both], _add_scaled).results
        return builder.value(tensor.InsertSlice.of(sums, dest, place))

    def _in_tiles(self, counters: Sequence[Value]) -> Slice:
        return Slice.of([0, 0, *counters], [*self._op.tile_shape, 1, 1, 1, 1])

    def _in_image(self, builder: Builder, counters: Sequence[Value], shape: Sequence[int]) -> Slice:
        *position, batch, channel = counters
        offsets = [
            builder.value(affine.Apply(map=AffineMap.of(1, 0, [AffineDim(0) * step]), inputs=[count]))
            for count, step in zip(position, self._op.steps, strict=True)
        ]
        return Slice.of([batch, *offsets, channel], [1, *shape, 1])

    def _multiply(self, builder: Builder, matrix: Matrix, tile: Value, into: Value | None = None) -> Value:
        """`matrix @ tile @ transpose(matrix)`, added to `into` if that is given."""
        zero = number_constant(builder, 0, self._element)

        def zeros(*shape: int) -> Value:
            return filled(builder, zero, builder.value(tensor.Empty.of(shape, self._element)))

        if self._left:
            init = into if into and not self._right else zeros(len(matrix), linalg.shape_of(tile)[1])
            tile = builder.value(linalg.Matmul(inputs=[self._constant(builder, matrix), tile], inits=[init]))
        if self._right:
            init = into or zeros(linalg.shape_of(tile)[0], len(matrix))
            tile = builder.value(
                linalg.Matmul(inputs=[tile, self._constant(builder, transposed(matrix))], inits=[init])
            )
        return tile

    def _constant(self, builder: Builder, matrix: Matrix) -> Value:
        entries = [number_attr(float(entry), self._element) for row in matrix for entry in row]
        return constant(
            builder, DenseElementsAttr.of(entries, TensorType((len(matrix), len(matrix[0])), self._element))
        )


def _add_scaled(scalars: Scalars, scale: Value, output: Value, old: Value) -> Value:
    return scalars.apply("add", scalars.apply("mul", scale, output), old)
