"""Structured ops: as array operations where the maps and the body allow, and otherwise point by point.

Both ways reduce in the order of the loops, so they round alike.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from payload_ir.dialects import linalg
from payload_ir.execution.machine import access
from payload_ir.execution.machine.buffers import Buffer
from payload_ir.execution.machine.cells import Array, Cells, part_of
from payload_ir.execution.machine.core import ELEMENTS_PER_STEP, SEMANTICS, Datum, Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap
from payload_ir.execution.machine.kernels import Lanes
from payload_ir.execution.machine.lockstep import Lockstep, map_indices, runs_in_lockstep
from payload_ir.execution.semantics.scf import points
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import MemRefType, Shape, TensorType
from payload_ir.schema import Commutative

_AT_ONCE = 1 << 20
"""The most points of a reduction whose terms are all computed before they are combined."""


@SEMANTICS.of(linalg.Structured)
def _structured(op: linalg.Structured, frame: Frame) -> Results:
    maps = op.indexing_maps
    ranges = _loop_ranges(op, maps, frame)
    if isinstance(op, linalg.Copy) and isinstance(target := frame[op.inits[0]], Buffer):
        frame.memory.count_copy(target)
    if 0 in ranges:
        return frame.all(op.inits) if op.results else None
    as_arrays = runs_in_lockstep(op.body) and _has_independent_points(op, maps, frame)
    results = (_as_arrays if as_arrays else _point_by_point)(op, maps, ranges, frame)
    return results if op.results else None


@SEMANTICS.of(linalg.Index)
def _index(op: linalg.Index, frame: Frame) -> Results:
    return frame[op.result]  # set at each point


def _loop_ranges(op: linalg.Structured, maps: Sequence[AffineMap], frame: Frame) -> Shape:
    ranges: dict[int, int] = {}
    for position, (operand, map) in enumerate(zip(op.operands, maps, strict=True)):
        for dim, (loop, size) in enumerate(zip(map.dim_positions, frame.shape(operand), strict=False)):
            if loop is not None and ranges.setdefault(loop, size) != size:
                message = f"dimension {dim} of operand #{position} is {size}, but its loop has {ranges[loop]} trips"
                raise Trap(FaultKind.SHAPE_MISMATCH, message)
    return tuple(ranges[loop] for loop in range(len(ranges)))


def _is_indexed(operand: Value) -> bool:
    return isinstance(operand.type, TensorType | MemRefType)


def _has_independent_points(op: linalg.Structured, maps: Sequence[AffineMap], frame: Frame) -> bool:
    """Whether a point sees the writes of another only along the loops that all the inits lack."""
    written = maps[len(op.inputs) :]
    if not written or any(not map.is_projected_permutation_with_zeros for map in written):
        return False
    if any(map.used_dims != written[0].used_dims for map in written):
        return False
    reduces = len(written[0].used_dims) < written[0].num_dims
    for init in op.init_positions:
        target = frame[op.operands[init]]
        for other, source in enumerate(frame.all(op.operands)):
            if other != init and isinstance(source, Buffer) and isinstance(target, Buffer) and _overlap(source, target):
                in_place = other < len(op.inputs) and source == target and maps[other] is maps[init]
                if reduces or not in_place:
                    return False
    return True


def _overlap(first: Buffer, second: Buffer) -> bool:
    if first.allocation is not second.allocation:
        return False
    return first.element is not second.element or bool(np.isin(first.everywhere(), second.everywhere()).any())


def _as_arrays(op: linalg.Structured, maps: Sequence[AffineMap], ranges: Shape, frame: Frame) -> list[Datum]:
    """Each array has one axis for each loop, of length 1 where it does not vary."""
    grid = list(np.indices(ranges, sparse=True))
    indices = [map_indices(map, grid) for map in maps]
    arguments = []
    for operand, argument, at, map in zip(op.operands, op.body.arguments, indices, maps, strict=True):
        shape = [size if loop in map.used_dims else 1 for loop, size in enumerate(ranges)]
        if not argument.is_used:
            arguments.append(Lanes(np.zeros([1] * len(ranges), np.uint8)))
            continue
        frame.memory.reserve(shape, argument.type)
        cells = access.gather(frame, operand, at) if _is_indexed(operand) else frame.cells(operand)
        arguments.append(Lanes.of(cells.reshape(shape)).rearranged(np.ndarray.copy))
    reduced = [loop for loop in range(len(ranges)) if loop not in maps[-1].used_dims]
    totals = _reduce_at_once(op, frame, grid, arguments, reduced) or _in_turn(op, frame, grid, arguments, reduced)
    results: list[Datum] = []
    for init, at, total in zip(op.inits, indices[len(op.inputs) :], totals, strict=True):
        shape = list(np.broadcast_shapes(*(index.shape for index in at)))
        cells = total.as_cells(init.type)
        frame.machine.spend(prod(shape) // ELEMENTS_PER_STEP)
        updated = access.scatter(frame, init, at, cells if shape else cells.reshape(()))
        results += [] if updated is None else [updated]
    return results


def _in_turn(
    op: linalg.Structured, frame: Frame, grid: list[Array], arguments: list[Lanes], reduced: list[int]
) -> list[Lanes]:
    """Steps through the reduced loops, and takes the others at once."""
    lockstep, body, count = Lockstep(frame), op.body, len(op.inputs)
    totals = arguments[count:]
    for point in points([range(grid[loop].size) for loop in reduced]):

        def at_point(array: Array, point: tuple[int, ...] = point) -> Array:
            key = [slice(None)] * array.ndim
            for loop, counter in zip(reduced, point, strict=True):
                if array.shape[loop] > 1:
                    key[loop] = slice(counter, counter + 1)
            return part_of(array, key)

        frame.machine.spend(1)
        lockstep.counters = [at_point(counters) for counters in grid]
        totals = lockstep.run(body, [*(lanes.rearranged(at_point) for lanes in arguments[:count]), *totals])
    return totals


def _sole_combiner(op: linalg.Structured) -> tuple[Operation, Value] | None:
    """The op and the term, where the body ends in `total = total op term`."""
    total, combiner = op.body.arguments[-1], op.yielded[0].producer
    if len(op.inits) != 1 or not isinstance(combiner, Commutative) or len(combiner.results) != 1:
        return None
    if not total.has_one_use or total.users != [combiner] or not op.yielded[0].has_one_use:
        return None
    return combiner, next(operand for operand in combiner.operands if operand is not total)


def _reduce_at_once(
    op: linalg.Structured, frame: Frame, grid: list[Array], arguments: list[Lanes], reduced: list[int]
) -> list[Lanes] | None:
    ranges = [counters.size for counters in grid]
    if not reduced or prod(ranges) > _AT_ONCE or (found := _sole_combiner(op)) is None:
        return None
    (combiner, term), lockstep = found, Lockstep(frame, grid)
    lockstep.evaluate(op.body, arguments, [other for other in op.body.ops[:-1] if other is not combiner])
    start = arguments[-1]

    def in_order(array: Array) -> Array:
        return np.moveaxis(np.broadcast_to(array, ranges), reduced, range(len(reduced))).reshape(-1, *start.bits.shape)

    frame.machine.spend(prod(ranges) // ELEMENTS_PER_STEP)
    return [frame.machine.known_kernel(combiner).fold(start, lockstep[term].rearranged(in_order))]


def _point_by_point(op: linalg.Structured, maps: Sequence[AffineMap], ranges: Shape, frame: Frame) -> list[Datum]:
    count, counters = len(op.inputs), [index for index in op.walk(linalg.Index) if index.parent is op]
    operands = frame.all(op.operands)
    if op.results:
        operands[count:] = [frame.cells(init).copy() for init in op.inits]
    reads = [_is_indexed(operand) and op.body_reads(position) for position, operand in enumerate(op.operands)]
    for point in points([range(size) for size in ranges]):
        indices = [map.evaluate(point) for map in maps]
        frame.values.update((index.result, point[index.dim]) for index in counters)
        arguments = [
            access.load(frame, _array(operand), at) if is_read else operand
            for operand, at, is_read in zip(operands, indices, reads, strict=True)
        ]
        for target, at, datum in zip(operands[count:], indices[count:], frame.run(op.region, arguments), strict=True):
            access.store(frame, _array(target), at, datum)
    return operands[count:]


def _array(datum: Datum) -> Buffer | Cells:
    assert isinstance(datum, Buffer | np.ndarray)
    return datum
