"""Runs a scalar body at many points at once, with an array in place of each scalar."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from payload_ir.analysis.evaluation import EVALUATORS
from payload_ir.dialects import affine, linalg, tensor
from payload_ir.execution.machine import access
from payload_ir.execution.machine.cells import Array, CellType, splat
from payload_ir.execution.machine.constants import scalar_constant
from payload_ir.execution.machine.core import ELEMENTS_PER_STEP, SEMANTICS, Frame
from payload_ir.execution.machine.kernels import Lanes
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.schema import ConstantLike


def runs_in_lockstep(body: Block) -> bool:
    """Whether the body only computes numbers, so that the order of the points can't matter."""
    return all(isinstance(argument.type, CellType) for argument in body.arguments) and all(
        map(_has_array_form, body.ops[:-1])
    )


def _has_array_form(op: Operation) -> bool:
    if SEMANTICS.is_overridden(op) or not all(isinstance(result.type, CellType) for result in op.results):
        return False
    if isinstance(op, ConstantLike):
        return scalar_constant(op) is not None
    if isinstance(op, affine.Apply):
        return not op.map.num_symbols  # a symbol may be a divisor of zero, which numpy lets pass
    return isinstance(op, linalg.Index | tensor.Extract) or (bool(op.operands) and EVALUATORS.get(op) is not None)


def map_indices(map: AffineMap, indices: Sequence[Any]) -> list[Array]:
    """Evaluates a map on arrays that broadcast against each other."""
    return [np.asarray(result) for result in map.evaluate(indices)]


class Lockstep:
    """`counters` are what `linalg.index` gives."""

    def __init__(self, frame: Frame, counters: Sequence[Array] = ()) -> None:
        self.counters = counters
        self._frame = frame
        self._lanes: dict[Value, Lanes] = {}

    @staticmethod
    def of_indices(indices: Array) -> Lanes:
        return Lanes(indices.astype(np.uint64))

    def run(self, body: Block, arguments: Sequence[Lanes]) -> list[Lanes]:
        """What the body yields. It may have fewer axes than the arguments, or shorter ones, and then broadcasts."""
        self.evaluate(body, arguments, body.ops[:-1])
        return [self[value] for value in body.terminator.operands]

    def evaluate(self, body: Block, arguments: Sequence[Lanes], ops: Sequence[Operation]) -> None:
        machine = self._frame.machine
        owner = machine.op
        self._lanes.update(zip(body.arguments, arguments, strict=True))
        for machine.op in ops:
            machine.show(machine.op, self.__getitem__)
            results = self._compute(machine.op)
            machine.spend(1 + results[0].bits.size // ELEMENTS_PER_STEP)
            self._lanes.update(zip(machine.op.results, results, strict=True))
        machine.op = owner

    def __getitem__(self, value: Value) -> Lanes:
        if value not in self._lanes:
            self._lanes[value] = Lanes.of(self._frame.cells(value))
        return self._lanes[value]

    def _compute(self, op: Operation) -> list[Lanes]:
        if kernel := self._frame.machine.kernel(op):
            return kernel.on_lanes(*[self[operand] for operand in op.operands])
        if isinstance(op, linalg.Index):
            return [self.of_indices(self.counters[op.dim])]
        if isinstance(op, affine.Apply):
            return [self.of_indices(map_indices(op.map, self._indices(op.inputs))[0])]
        if isinstance(op, tensor.Extract):
            return [Lanes.of(access.gather(self._frame, op.tensor, self._indices(op.indices)))]
        assert isinstance(op, ConstantLike)
        return [Lanes.of(splat(op.results[0].type, scalar_constant(op) or 0))]

    def _indices(self, values: Sequence[Value]) -> list[Array]:
        for _, flaws in map(self.__getitem__, values):
            if flaws is not None and flaws.any():
                raise self._frame.machine.misuse(int(flaws.max()), "an index or a size")
        return [self[value].bits.view(np.int64) for value in values]
