"""Runs elementwise ops on scalars and on whole arrays, and tracks flaws: elements that are poison or uninitialized."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from payload_ir.analysis.evaluation import Evaluator, Poisoned
from payload_ir.dialects import arith
from payload_ir.dialects.arith.reductions import ReductionKind, reduction_kind_named
from payload_ir.execution.machine.cells import Array, Cells, cells_of_scalars, make_cells, number_of
from payload_ir.execution.machine.faults import Unsupported
from payload_ir.execution.machine.shortcuts import Shortcut, running_total_for, shortcut_for
from payload_ir.ir.caching import cached_property
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import ComplexType, FloatType, element_type


class Lanes(NamedTuple):
    """The bits and the flaws of cells as separate arrays, which is faster. `flaws` is None if there are none."""

    bits: Array
    flaws: Array | None = None

    @classmethod
    def of(cls, cells: Cells) -> Lanes:
        flaws = cells["flaw"]
        return cls(cells["bits"], flaws if flaws.any() else None)

    def as_cells(self, type: Type) -> Cells:
        return make_cells(type, *self)

    def rearranged(self, move: Callable[[Array], Array]) -> Lanes:
        return Lanes(move(self.bits), None if self.flaws is None else move(self.flaws))


def choose(condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes:
    """`arith.select` on lanes. A flaw in the operand that is not selected does not reach the result."""
    bits = np.where(condition.bits, if_true.bits, if_false.bits)
    if condition.flaws is None and if_true.flaws is None and if_false.flaws is None:
        return Lanes(bits)
    own, yes, no = (np.uint32(0) if it.flaws is None else it.flaws for it in (condition, if_true, if_false))
    return Lanes(bits, np.broadcast_to(np.maximum(own, np.where(condition.bits, yes, no)), bits.shape))


class Kernel:
    """Runs one elementwise op.

    `poison` turns the reason for a poison result into a flaw. `spend` counts a step for each element that is computed
    on its own, rather than by numpy.
    """

    def __init__(
        self, op: Operation, evaluator: Evaluator, poison: Callable[[str], int], spend: Callable[[int], None]
    ) -> None:
        self._op, self._evaluator, self._poison, self._spend = op, evaluator, poison, spend
        self._absorbing = _absorbing_bits(op)
        if any(isinstance(element_type(result.type), FloatType | ComplexType) for result in op.results):
            self._evaluator = lru_cache(256)(evaluator)  # exact rounding is slow, and operands often repeat

    @cached_property
    def _shortcut(self) -> Shortcut | None:
        return shortcut_for(self._op)

    def on_scalars(self, *operands: int) -> tuple[int, ...]:
        if operands and (flawed := min(operands)) < 0:
            absorbing = self._absorbing
            return (absorbing if absorbing is not None and absorbing in operands else flawed,) * len(self._op.results)
        try:
            result = self._evaluator(*operands)
        except Poisoned as poisoned:
            return (-self._poison(str(poisoned)),) * len(self._op.results)
        return result if isinstance(result, tuple) else (result,)

    def on_lanes(self, *operands: Lanes) -> list[Lanes]:
        """The operands broadcast against each other."""
        if isinstance(self._op, arith.Select):
            return [choose(*operands)]
        bits = self._shortcut(*[operand.bits for operand in operands]) if self._shortcut else None
        return self._one_by_one(operands) if bits is None else [Lanes(bits, self._flaws_from(operands, bits.shape))]

    def fold(self, start: Lanes, terms: Lanes, active: Array | None = None) -> Lanes:
        """Combines `start` with each slice of `terms` along their first axis, in order, where `active` holds."""
        total = running_total_for(self._op) if len(terms.bits) > 8 else None
        if total and active is None and start.flaws is None and terms.flaws is None:
            return Lanes(total(np.concatenate([start.bits[None], terms.bits])))
        self._spend(len(terms.bits))
        for at in range(len(terms.bits)):
            term = Lanes(terms.bits[at, ...], None if terms.flaws is None else terms.flaws[at, ...])
            (combined,) = self.on_lanes(start, term)
            start = combined if active is None else choose(Lanes(active[at, ...]), combined, start)
        return start

    def _flaws_from(self, operands: Sequence[Lanes], shape: tuple[int, ...]) -> Array | None:
        present = [operand.flaws for operand in operands if operand.flaws is not None]
        if not present:
            return None
        flaws = reduce(np.maximum, present)
        if self._absorbing is not None:
            for bits, own in operands:
                flaws = np.where((bits == self._absorbing) & (own is None or own == 0), np.uint32(0), flaws)
        return np.broadcast_to(flaws, shape)

    def _one_by_one(self, operands: Sequence[Lanes]) -> list[Lanes]:
        shape = np.broadcast_shapes(*(operand.bits.shape for operand in operands))
        self._spend(int(np.prod(shape)))
        columns = [np.broadcast_to(_as_scalars(operand), shape).ravel().tolist() for operand in operands]
        rows = list(map(self.on_scalars, *columns))
        return [
            Lanes.of(cells_of_scalars(result.type, [row[result.position] for row in rows]).reshape(shape))
            for result in self._op.results
        ]


def _as_scalars(lanes: Lanes) -> Array:
    if lanes.flaws is None:
        return lanes.bits
    return np.where(lanes.flaws, -lanes.flaws.astype(np.int64), lanes.bits.astype(object))


def _absorbing_bits(op: Operation) -> int | None:
    """The absorbing element, such as 0 for `muli`: it decides the result even if the other operand is flawed."""
    if isinstance(op, arith.OrI):
        return (1 << number_of(op.result.type).width) - 1
    return 0 if isinstance(op, arith.AndI | arith.MulI) else None


def scalar_op(kind: type[Operation], result: Type, *operands: Type) -> Operation:
    """A detached scalar op, so that a vector or atomic op can use its evaluator."""
    return _scalar_op(kind.create, result, *operands)


@lru_cache(maxsize=1024)
def _scalar_op(create: Callable[..., Operation], result: Type, *operands: Type) -> Operation:
    return create([Value(type) for type in operands], [result])


def _reduction_kind(name: str, number: Type) -> ReductionKind:
    if (kind := reduction_kind_named(name, number)) is None:
        raise Unsupported(f"'{number}' can't be reduced by '{name}'")
    return kind


def combiner_op(kind: str, number: Type) -> Operation:
    """The scalar op behind a kind of vector reduction or of atomic update."""
    return scalar_op(_reduction_kind(kind, number).op, number, number, number)


def identity_of(kind: str, type: Type) -> int:
    """The bits of the neutral element, which is what a reduction of no elements gives."""
    reduction, number = _reduction_kind(kind, type), number_of(type)
    if isinstance(number, ComplexType) or (neutral := reduction.neutral(number)) is None:
        raise Unsupported(f"'{kind}' has no neutral element in '{number}'")
    return number.format.encode(neutral) if isinstance(number, FloatType) else int(neutral) % (1 << number.width)
