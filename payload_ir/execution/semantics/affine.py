"""Running the affine dialect."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import affine
from payload_ir.dialects.affine.operands import BoundMap
from payload_ir.execution.machine import access
from payload_ir.execution.machine.cells import INDEX_MASK, signed_index
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
from payload_ir.execution.machine.kernels import combiner_op, identity_of
from payload_ir.execution.semantics.dma import Address, await_transfers, start_transfer
from payload_ir.execution.semantics.interfaces import counting
from payload_ir.execution.semantics.scf import parallel_iterations
from payload_ir.execution.semantics.vector.memory import read_block, write_block
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import Shape, ShapedType
from payload_ir.schema.mixed import Mixed


def _evaluate(bound: BoundMap, frame: Frame, use: str = "an index or a size") -> Shape:
    return bound.map.evaluate(frame.indices(bound.operands, use))


@SEMANTICS.of(affine.Apply, affine.Min, affine.Max)
def _apply(op: affine.Apply | affine.Min | affine.Max, frame: Frame) -> Results:
    scalars = [frame.values[operand] for operand in op.operands]
    if scalars and (flawed := min(scalars)) < 0:
        return int(flawed)
    results = op.map.evaluate([signed_index(scalar) for scalar in scalars])
    return (max(results) if isinstance(op, affine.Max) else min(results)) & INDEX_MASK


def _flaw_among_operands(op: Operation, frame: Frame) -> int:
    if any(isinstance(operand.type, ShapedType) for operand in op.operands):
        raise Unsupported("it takes only scalars here")
    return min([0, *map(frame.scalar, op.operands)])


def _radices(basis: Sequence[Mixed], frame: Frame) -> Shape:
    radices = frame.indices(basis)
    if min(radices, default=1) <= 0:
        raise Trap(FaultKind.UNDEFINED, f"the basis {list(radices)} is not positive")
    return radices


@SEMANTICS.of(affine.DelinearizeIndex)
def _delinearize(op: affine.DelinearizeIndex, frame: Frame) -> Results:
    if flawed := _flaw_among_operands(op, frame):
        return [flawed] * len(op.results)
    rest, digits = frame.index(op.linear_index), []
    for radix in reversed(_radices(op.inner_basis, frame)):
        rest, digit = divmod(rest, radix)
        digits.append(digit)
    if op.has_outer_bound and not 0 <= rest < frame.index(op.basis[0]):
        return [-frame.machine.poison("the index lies outside the basis")] * len(op.results)
    return [rest & INDEX_MASK, *reversed(digits)]


@SEMANTICS.of(affine.LinearizeIndex)
def _linearize(op: affine.LinearizeIndex, frame: Frame) -> Results:
    if flawed := _flaw_among_operands(op, frame):
        return flawed
    total = 0
    for at, (digit, bound) in enumerate(zip(frame.indices(op.multi_index), op.padded_basis, strict=True)):
        radix = 0 if bound is None else frame.index(bound)
        if op.disjoint and bound is not None and (digit >= radix or (digit < 0 and at > 0)):
            return -frame.machine.poison(f"{digit} is no digit below {radix}, as 'disjoint' promises")
        total = total * radix + digit
    return total & INDEX_MASK


def _range(lower: BoundMap, upper: BoundMap, step: int, frame: Frame) -> range:
    return counting(max(_evaluate(lower, frame, "a loop bound")), min(_evaluate(upper, frame, "a loop bound")), step)


@SEMANTICS.of(affine.For)
def _for(op: affine.For, frame: Frame) -> Results:
    carried = frame.all(op.inits)
    for counter in _range(op.lower, op.upper, op.step, frame):
        carried = frame.run(op.body, [counter & INDEX_MASK, *carried])
    return carried


@SEMANTICS.of(affine.If)
def _if(op: affine.If, frame: Frame) -> Results:
    region = op.then_region if op.condition.contains(frame.indices(op.inputs, "a branch")) else op.else_region
    return frame.run(region) if region.blocks else None


@SEMANTICS.of(affine.Parallel)
def _parallel(op: affine.Parallel, frame: Frame) -> Results:
    ranges = [_range(lower, upper, step, frame) for (lower, upper), step in zip(op.limits, op.steps, strict=True)]
    reductions = [(kind, result.type) for kind, result in zip(op.reductions, op.results, strict=True)]
    totals = [identity_of(*reduction) for reduction in reductions]
    kernels = [frame.machine.known_kernel(combiner_op(*reduction)) for reduction in reductions]
    for counters, _ in parallel_iterations(op, ranges, frame):
        frame.run(op.body, counters)
        parts = zip(kernels, totals, frame.end.operands, strict=True)
        totals = [kernel.on_scalars(total, frame.scalar(part))[0] for kernel, total, part in parts]
    return list(totals)


@SEMANTICS.of(affine.Load)
def _load(op: affine.Load, frame: Frame) -> Results:
    return access.load(frame, frame.buffer(op.memref), _evaluate(op.subscripts, frame))


@SEMANTICS.of(affine.Store)
def _store(op: affine.Store, frame: Frame) -> None:
    access.store(frame, frame.buffer(op.memref), _evaluate(op.subscripts, frame), frame[op.value])


@SEMANTICS.of(affine.VectorLoad)
def _vector_load(op: affine.VectorLoad, frame: Frame) -> Results:
    return read_block(frame, op.memref, _evaluate(op.subscripts, frame), op.result.type)


@SEMANTICS.of(affine.VectorStore)
def _vector_store(op: affine.VectorStore, frame: Frame) -> None:
    write_block(frame, op.memref, _evaluate(op.subscripts, frame), op.value)


def _addresses(op: affine.DmaStart | affine.DmaWait, frame: Frame) -> list[Address]:
    return [Address(element.buffer, _evaluate(element.subscripts, frame)) for element in op.elements]


@SEMANTICS.of(affine.DmaStart)
def _dma_start(op: affine.DmaStart, frame: Frame) -> None:
    source, target, tag = _addresses(op, frame)
    start_transfer(frame, source, target, tag, frame.indices(op.counts))


@SEMANTICS.of(affine.DmaWait)
def _dma_wait(op: affine.DmaWait, frame: Frame) -> None:
    await_transfers(frame, *_addresses(op, frame))


@SEMANTICS.of(affine.Prefetch)
def _no_effect(op: Operation, frame: Frame) -> None:
    return None
