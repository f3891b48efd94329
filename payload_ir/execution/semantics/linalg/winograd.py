"""The three transforms of a Winograd convolution. Each is computed in double precision and rounded once."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from payload_ir.analysis.linalg.winograd import Matrix, winograd_matrices
from payload_ir.dialects import linalg
from payload_ir.execution.machine.access import check_same_shape
from payload_ir.execution.machine.cells import Array, Cells, decode, encode, make_cells, number_of
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
from payload_ir.ir.types import FloatType


def _numbers(op: linalg.Winograd, cells: Cells) -> Array:
    if not isinstance(number := number_of(op.input.type), FloatType):
        raise Unsupported("it takes only floats")
    return decode(cells["bits"], number).astype(float)


def _transform(op: linalg.Winograd, matrix: Matrix, tiles: Cells) -> tuple[Array, Array]:
    """Of tiles in the first two dimensions, the numbers and the flaws. A side of size 1 is not transformed."""
    if any(size not in (1, len(matrix[0])) for size in tiles.shape[:2]):
        raise Trap(FaultKind.SHAPE_MISMATCH, f"a tile of {tiles.shape[0]}x{tiles.shape[1]} does not fit {op.fmr}")
    left, right = (np.ones((1, 1)) if size == 1 else np.array(matrix, float) for size in tiles.shape[:2])
    numbers = np.einsum("ai,ij...,bj->ab...", left, _numbers(op, tiles), right)
    return numbers, np.broadcast_to(tiles["flaw"].max((0, 1)), numbers.shape)


def _result(op: linalg.Winograd, frame: Frame, numbers: Array, flaws: Array) -> Cells:
    check_same_shape(frame.shape(op.init), numbers.shape, "the destination")
    return make_cells(op.init.type, encode(numbers, number_of(op.init.type)), flaws)


@SEMANTICS.of(linalg.WinogradFilterTransform)
def _filter_transform(op: linalg.WinogradFilterTransform, frame: Frame) -> Results:
    tiles = frame.contents(op.input).transpose(1, 2, 3, 0)
    return _result(op, frame, *_transform(op, winograd_matrices(op.m, op.r).filter, tiles))


@SEMANTICS.of(linalg.WinogradInputTransform)
def _input_transform(op: linalg.WinogradInputTransform, frame: Frame) -> Results:
    image, shape = frame.contents(op.input), frame.shape(op.init)
    if 0 in shape:
        return frame.contents(op.init)
    if any(length < size for length, size in zip(image.shape[1:3], shape[:2], strict=True)):
        raise Trap(FaultKind.SHAPE_MISMATCH, "the image is smaller than a tile")
    down, across = (1 if size == 1 else op.m for size in shape[:2])
    windows = sliding_window_view(image, shape[:2], (1, 2))[:, ::down, ::across]
    return _result(op, frame, *_transform(op, winograd_matrices(op.m, op.r).input, windows.transpose(4, 5, 1, 2, 0, 3)))


@SEMANTICS.of(linalg.WinogradOutputTransform)
def _output_transform(op: linalg.WinogradOutputTransform, frame: Frame) -> Results:
    matrices, tiles, old = winograd_matrices(op.m, op.r), frame.contents(op.input), frame.contents(op.init)
    numbers, flaws = map(_as_image, _transform(op, matrices.output, tiles))
    check_same_shape(old.shape, numbers.shape, "the destination")
    scale = matrices.scale ** sum(size != 1 for size in tiles.shape[:2])
    return _result(op, frame, _numbers(op, old) + scale * numbers, np.maximum(old["flaw"], flaws))


def _as_image(tiles: Array) -> Array:
    height, width, rows, columns, batch, features = tiles.shape
    return tiles.transpose(4, 2, 0, 3, 1, 5).reshape(batch, rows * height, columns * width, features)
