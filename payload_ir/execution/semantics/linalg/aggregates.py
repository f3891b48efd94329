"""The linalg ops that have no body: pack, unpack and softmax."""

from __future__ import annotations

import numpy as np

from payload_ir.dialects import linalg
from payload_ir.execution.machine.access import check_same_shape
from payload_ir.execution.machine.buffers import Buffer
from payload_ir.execution.machine.cells import Cells, decode, encode, make_cells, number_of
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
from payload_ir.ir.graph import Value
from payload_ir.ir.types import FloatType, Shape


def _deliver(cells: Cells, init: Value, frame: Frame) -> Results:
    check_same_shape(frame.shape(init), cells.shape, "the destination")
    if not isinstance(target := frame[init], Buffer):
        return cells
    frame.memory.write(target, cells)
    return None


class _Tiling:
    """How a packed shape lies over the unpacked one."""

    def __init__(self, op: linalg.Pack | linalg.UnPack, frame: Frame) -> None:
        packed, unpacked, tiles = frame.shape(op.packed), frame.shape(op.unpacked), frame.indices(op.tiles)
        rank = len(unpacked)
        check_same_shape(packed[rank:], tiles, "the tile")
        outer = op.in_unpacked_order(packed[:rank])
        tile_of = dict(zip(op.inner_dims_pos, tiles, strict=True))
        self.padded: Shape = tuple(count * tile_of.get(dim, 1) for dim, count in enumerate(outer))
        for dim, (size, padded) in enumerate(zip(unpacked, self.padded, strict=True)):
            if not 0 <= padded - size < tile_of.get(dim, 1):
                message = f"{outer[dim]} tiles of {tile_of.get(dim, 1)} do not fit a dimension of {size}"
                raise Trap(FaultKind.SHAPE_MISMATCH, message)
        self.split = [size for dim, count in enumerate(outer) for size in (count, tile_of.get(dim, 1))]
        """Each dimension as a count of tiles and a tile, which is 1 where there is none."""
        untiled = [dim for dim in range(rank) if dim not in tile_of]
        self.order = [2 * dim for dim in op.outer_order] + [2 * dim + 1 for dim in (*op.inner_dims_pos, *untiled)]
        self.inside = tuple(map(slice, unpacked))


@SEMANTICS.of(linalg.Pack)
def _pack(op: linalg.Pack, frame: Frame) -> Results:
    source, tiling = frame.contents(op.source), _Tiling(op, frame)
    if op.padding_value is None:
        check_same_shape(source.shape, tiling.padded, "a source without a padding value")
    padding = 0 if op.padding_value is None else frame.scalar(op.padding_value)
    padded = frame.filled(op.source.type, padding, tiling.padded).copy()
    padded[tiling.inside] = source
    return _deliver(padded.reshape(tiling.split).transpose(tiling.order).reshape(frame.shape(op.dest)), op.dest, frame)


@SEMANTICS.of(linalg.UnPack)
def _unpack(op: linalg.UnPack, frame: Frame) -> Results:
    tiling = _Tiling(op, frame)
    tiles = frame.contents(op.source).reshape([tiling.split[axis] for axis in tiling.order])
    return _deliver(tiles.transpose(np.argsort(tiling.order)).reshape(tiling.padded)[tiling.inside], op.dest, frame)


@SEMANTICS.of(linalg.Softmax)
def _softmax(op: linalg.Softmax, frame: Frame) -> Results:
    cells, number, axis = frame.contents(op.input), number_of(op.input.type), op.dimension
    if not isinstance(number, FloatType):
        raise Unsupported("it takes only floats")
    numbers = decode(cells["bits"], number).astype(float)
    powers = np.exp(numbers - numbers.max(axis, keepdims=True, initial=-np.inf))
    bits = encode(powers / powers.sum(axis, keepdims=True), number_of(op.init.type))
    return _deliver(make_cells(op.init.type, bits, cells["flaw"].max(axis, keepdims=True, initial=0)), op.init, frame)
