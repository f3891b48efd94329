"""Assigns the ops of a loop's body to the stages of a pipeline.

In round `t`, an op of stage `s` works for iteration `t - s`.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from payload_ir.analysis.buffers import accessed, buffers_among
from payload_ir.analysis.buffers.dependences import Dependences
from payload_ir.analysis.indices.footprints import Meetings
from payload_ir.dialects import scf, vector
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.analyses import AnalysisManager
from payload_ir.schema import ALLOCATE_ON_STACK
from payload_ir.transforms.building.motion import captured_uses
from payload_ir.transforms.loops import ranges

Stages = dict[Operation, int]
"""In the order in which the ops run within a round."""


class _Dependence(NamedTuple):
    """`late` must run after what `early` did `distance` iterations before."""

    early: Operation
    late: Operation
    distance: int


def choose_stages(loop: scf.For, interval: int, read_latency: int, analyses: AnalysisManager) -> Stages:
    """Each op starts as soon as its operands are ready, as in mlir-opt, unless a dependence holds it back."""
    _check_stack_buffers(loop)
    cycles = _earliest_cycles(loop, read_latency)
    stages = {op: cycles[op] // interval for op in sorted(cycles, key=lambda op: cycles[op] % interval)}
    dependences = [*_through_values(loop), *_through_memory(loop, analyses)]
    if (broken := next(_broken(stages, dependences), None)) is None:
        return stages
    # In the body's own order, no op has to move past the last stage, so this ends.
    stages = {op: stages[op] for op in cycles}
    while delays := list(_broken(stages, dependences)):
        for dependence, stage in delays:
            stages[dependence.late] = max(stages[dependence.late], stage)
    first = min(stages.values())
    if first == max(stages.values()):
        early, late, _ = broken[0]
        refusal = Refusal("its dependences leave no op that could run ahead of the others", loop.location)
        raise refusal.note("this op", late.location).note("has to wait for this one", early.location)
    return {op: stage - first for op, stage in stages.items()}


def origin_of(loop: scf.For, value: Value) -> tuple[Operation | None, int]:
    """The op of the body that computes a value, if one does, and how many iterations earlier."""
    distance = 0
    while value in loop.iter_args and distance <= len(loop.iter_args):
        value, distance = loop.yielded[loop.iter_args.index(value)], distance + 1
    return value.producer if loop.contains(value) else None, distance


def _earliest_cycles(loop: scf.For, read_latency: int) -> dict[Operation, int]:
    """An op outside the loop counts as starting in cycle 0. No latency is as long as a constant range."""
    known = ranges.static_range(loop)
    longest = known.stop - known.start - 1 if known else max(read_latency, 1)
    cycles: dict[Operation, int] = {}

    def finish(op: Operation) -> int:
        return cycles.get(op, 0) + min(read_latency if isinstance(op, vector.TransferRead) else 1, longest)

    for op in loop.body.entry.ops[:-1]:
        cycles[op] = max((finish(operand.producer) for operand in op.operands if operand.producer), default=0)
    return cycles


def _broken(stages: Stages, dependences: list[_Dependence]) -> Iterator[tuple[_Dependence, int]]:
    """Those that the stages break, each with the first stage in which its later op would be in time."""
    order = {op: number for number, op in enumerate(stages)}
    for dependence in dependences:
        early, late, distance = dependence
        needed = stages[early] - distance + (order[late] <= order[early])
        if stages[late] < needed:
            yield dependence, needed


def _through_values(loop: scf.For) -> Iterator[_Dependence]:
    for op in loop.body.entry.ops[:-1]:
        for use in captured_uses(op):
            source, distance = origin_of(loop, use.value)
            if source is not None:
                # A value that passes through several iter_args travels with the last, so it gains no more time.
                yield _Dependence(source, op, min(distance, 1))


def _through_memory(loop: scf.For, analyses: AnalysisManager) -> Iterator[_Dependence]:
    body, meetings = loop.body.entry, Meetings(loop)
    for one, other in Dependences(loop, analyses).between_iterations(loop, loop):
        early, late = body.ancestor_of(one.op), body.ancestor_of(other.op)
        if early is None or late is None or early is late:
            continue
        if early.is_before(late) and meetings.within_an_iteration(one.access, other.access):
            yield _Dependence(early, late, 0)
        elif (distance := meetings.distance(one.access, other.access)) != inf:
            yield _Dependence(early, late, int(distance))


def _check_stack_buffers(loop: scf.For) -> None:
    for op in loop.body.entry.ops:
        if buffers_among(op.results) and any(accessed(member, ALLOCATE_ON_STACK) for member in op.walk()):
            raise Refusal("a stack buffer would have to outlive the iteration that allocates it", loop.location).note(
                "allocated here", op.location
            )
