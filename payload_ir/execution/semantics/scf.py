"""Running the scf dialect. The iterations of a parallel loop run in order, under a race detector."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from payload_ir.dialects import scf, tensor
from payload_ir.execution.machine.cells import INDEX_MASK
from payload_ir.execution.machine.core import SEMANTICS, Datum, Frame, Results
from payload_ir.execution.machine.faults import Unsupported
from payload_ir.execution.machine.races import RaceDetector, Touch
from payload_ir.execution.semantics.interfaces import BOUND, counting
from payload_ir.execution.semantics.tensor import insert_slice
from payload_ir.ir.graph import Operation, Value


def points(ranges: Sequence[range]) -> Iterator[tuple[int, ...]]:
    """Like `itertools.product`, which would first list ranges of any length."""
    if not ranges:
        yield ()
    elif all(ranges):
        for outer in points(ranges[:-1]):
            for last in ranges[-1]:
                yield (*outer, last)


def parallel_iterations(
    op: Operation, ranges: Sequence[range], frame: Frame
) -> Iterator[tuple[list[Datum], RaceDetector]]:
    with frame.memory.in_parallel(op) as detector:
        for point in points(ranges):
            detector.begin(point)
            yield [counter & INDEX_MASK for counter in point], detector


@SEMANTICS.of(scf.ExecuteRegion)
def _execute_region(op: scf.ExecuteRegion, frame: Frame) -> Results:
    return frame.run(op.body)


@SEMANTICS.of(scf.If)
def _if(op: scf.If, frame: Frame) -> Results:
    region = op.then_region if frame.bits(op.condition) else op.else_region
    return frame.run(region) if region.blocks else None


@SEMANTICS.of(scf.IndexSwitch)
def _switch(op: scf.IndexSwitch, frame: Frame) -> Results:
    return frame.run(op.region_for(frame.index(op.selector, "a branch")))


@SEMANTICS.of(scf.While)
def _while(op: scf.While, frame: Frame) -> Results:
    carried, condition = frame.all(op.inits), op.test.condition
    while True:
        _, *passed = frame.run(op.before, carried)
        if not frame.bits(condition):
            return passed
        carried = frame.run(op.after, passed)


def _ranges(op: scf.Forall | scf.Parallel, frame: Frame) -> list[range]:
    return [counting(*frame.indices(bounds, BOUND)) for bounds in op.bounds]


@SEMANTICS.of(scf.Parallel)
def _parallel(op: scf.Parallel, frame: Frame) -> Results:
    totals = frame.all(op.inits)
    for counters, _ in parallel_iterations(op, _ranges(op, frame), frame):
        parts = zip(op.reduce.reductions, totals, frame.run(op.body, counters), strict=True)
        totals = [frame.run(combine, [total, part])[0] for combine, total, part in parts]
    return totals


@SEMANTICS.of(scf.Forall)
def _forall(op: scf.Forall, frame: Frame) -> Results:
    """Each iteration sees the shared tensors as they were before the loop."""
    inits = frame.all(op.inits)
    shared: Sequence[Value] = op.body.entry.arguments[op.rank :]
    outputs = {argument: frame.cells(init).copy() for argument, init in zip(shared, op.inits, strict=True)}
    numbered = {argument: np.arange(prod(cells.shape)).reshape(cells.shape) for argument, cells in outputs.items()}
    for counters, detector in parallel_iterations(op, _ranges(op, frame), frame):
        frame.run(op.body, [*counters, *inits])
        for write in op.combining_block.ops:
            frame.machine.op = write
            if not isinstance(write, tensor.ParallelInsertSlice) or write.dest not in outputs:
                raise Unsupported("only slices of the shared tensors can be written in parallel")
            window = insert_slice(write, frame, outputs[write.dest])
            positions = numbered[write.dest]
            detector.touch(write.dest, positions.size, positions[window.as_key()], Touch.WRITE, write)
        frame.machine.op = op
    return list(outputs.values())
