"""Products and reductions of vectors. A reduction starts from its accumulator, and takes the lanes in order."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from payload_ir.dialects import arith, math, vector
from payload_ir.execution.machine.cells import Array, Cells, CellType, number_of, part_of, shape_of_type
from payload_ir.execution.machine.core import ELEMENTS_PER_STEP, SEMANTICS, Frame, Results
from payload_ir.execution.machine.kernels import Lanes, choose, combiner_op, identity_of, scalar_op
from payload_ir.execution.machine.lockstep import map_indices
from payload_ir.execution.semantics.vector.masks import active_lanes
from payload_ir.ir.graph import Value
from payload_ir.ir.types import FloatType


def _reduce(
    frame: Frame, kind: str, number: CellType, start: Lanes, terms: Lanes, axes: Sequence[int], active: Array | None
) -> Cells:
    def in_order(array: Array) -> Array:
        return np.moveaxis(array, axes, range(len(axes))).reshape(-1, *start.bits.shape)

    kernel = frame.machine.known_kernel(combiner_op(kind, number))
    return kernel.fold(start, terms.rearranged(in_order), None if active is None else in_order(active)).as_cells(number)


@SEMANTICS.of(vector.MultiReduction)
def _multi_reduction(op: vector.MultiReduction, frame: Frame) -> Results:
    start, terms, axes = Lanes.of(frame.cells(op.acc)), Lanes.of(frame.cells(op.source)), sorted(op.reduction_dims)
    return _reduce(frame, op.kind, number_of(op.result.type), start, terms, axes, active_lanes(op, frame))


@SEMANTICS.of(vector.Reduction)
def _reduction(op: vector.Reduction, frame: Frame) -> Results:
    terms, active, number = frame.cells(op.source).ravel(), active_lanes(op, frame), number_of(op.result.type)
    terms = terms if active is None else terms[active.ravel()]
    if op.acc is not None:
        start = frame.cells(op.acc)
    elif terms.size:
        start, terms = terms[0, ...], terms[1:]
    else:
        return identity_of(op.kind, number)
    return _reduce(frame, op.kind, number, Lanes.of(start), Lanes.of(terms), [0], None)


@SEMANTICS.of(vector.Scan)
def _scan(op: vector.Scan, frame: Frame) -> Results:
    """As it is lowered: an inclusive scan ignores the initial value, and the second result is the last slice."""
    number = number_of(op.source.type)
    slices = np.moveaxis(frame.cells(op.source), op.reduction_dim, 0)
    terms = [slices[at, ...] for at in range(len(slices))]
    totals = [terms.pop(0) if op.inclusive else frame.cells(op.initial_value)]
    for term in terms[: len(slices) - 1]:
        total = frame.machine.compute(combiner_op(op.kind, number), Lanes.of(totals[-1]), Lanes.of(term))
        totals.append(total.as_cells(number))
    return [np.stack(totals, op.reduction_dim), totals[-1]]


def _multiply_add(frame: Frame, number: CellType, *operands: Lanes) -> Lanes:
    return frame.machine.compute(scalar_op(math.Fma, number, number, number, number), *operands)


@SEMANTICS.of(vector.FMA)
def _fma(op: vector.FMA, frame: Frame) -> Results:
    number = number_of(op.result.type)
    return _multiply_add(frame, number, *(Lanes.of(frame.cells(value)) for value in op.operands)).as_cells(number)


@SEMANTICS.of(vector.OuterProduct)
def _outer_product(op: vector.OuterProduct, frame: Frame) -> Results:
    number, left, right = number_of(op.result.type), frame.cells(op.lhs), frame.cells(op.rhs)
    frame.memory.reserve([left.size, right.size], number)
    lhs, rhs = Lanes.of(left[:, None] if right.ndim else left), Lanes.of(right)
    product = frame.machine.compute(combiner_op("mul", number), lhs, rhs)
    if op.acc is None:
        return product.as_cells(number)
    acc = Lanes.of(frame.cells(op.acc))
    if op.kind == "add" and isinstance(number, FloatType):
        total = _multiply_add(frame, number, lhs, rhs, acc)
    else:
        total = frame.machine.compute(combiner_op(op.kind, number), product, acc)
    active = active_lanes(op, frame)
    return (total if active is None else choose(Lanes(active), total, acc)).as_cells(number)


def _widened(frame: Frame, value: Value, number: CellType) -> Cells:
    cells, own = frame.cells(value), number_of(value.type)
    if own is number:
        return cells
    if isinstance(own, FloatType):
        kind: type[arith.Conversion] = arith.ExtF
    else:
        kind = arith.SIToFP if isinstance(number, FloatType) else arith.ExtSI
    return frame.machine.compute(scalar_op(kind, number, own), Lanes.of(cells)).as_cells(number)


@SEMANTICS.of(vector.Contract)
def _contract(op: vector.Contract, frame: Frame) -> Results:
    number, ranges = number_of(op.result.type), shape_of_type(op.mask_type)
    frame.memory.reserve(ranges, number)
    grid = np.indices(ranges, sparse=True)
    factors = [
        Lanes.of(part_of(_widened(frame, value, number), map_indices(map, grid)))
        for value, map in zip((op.lhs, op.rhs), op.indexing_maps, strict=False)
    ]
    products = frame.machine.compute(combiner_op("mul", number), *factors)
    frame.machine.spend(products.bits.size // ELEMENTS_PER_STEP)
    kept = [loop for loop in op.indexing_maps[2].dim_positions if loop is not None]
    order = [*(loop for loop in range(len(ranges)) if loop not in kept), *kept]

    def arranged(array: Array) -> Array:
        return np.broadcast_to(array, ranges).transpose(order)

    start, active = Lanes.of(frame.cells(op.acc)), active_lanes(op, frame)
    return _reduce(
        frame, op.kind, number, start, products.rearranged(arranged), [], None if active is None else arranged(active)
    )
