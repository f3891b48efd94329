"""Elementwise ops on scalars and on whole arrays, with the flaws that they pass on or make."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, reduce
from math import inf, nan
from typing import NamedTuple

import numpy as np

from payload_ir.analysis.evaluation import Evaluator, Poisoned
from payload_ir.dialects import arith
from payload_ir.execution.machine.cells import Array, Cells, cells_of_scalars, make_cells, number_of
from payload_ir.execution.machine.faults import Unsupported
from payload_ir.execution.machine.shortcuts import Shortcut, running_total_for, shortcut_for
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, element_type


class Lanes(NamedTuple):
    """Cells taken apart, which is faster to compute on. `flaws` is None if there are none."""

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
    """A flaw in what is not chosen does no harm."""
    bits = np.where(condition.bits, if_true.bits, if_false.bits)
    if condition.flaws is None and if_true.flaws is None and if_false.flaws is None:
        return Lanes(bits)
    own, yes, no = (np.uint32(0) if it.flaws is None else it.flaws for it in (condition, if_true, if_false))
    return Lanes(bits, np.broadcast_to(np.maximum(own, np.where(condition.bits, yes, no)), bits.shape))


class Kernel:
    """`poison` gives the flaw for a reason, and `spend` is told of the elements that take a step each."""

    def __init__(
        self, op: Operation, evaluator: Evaluator, poison: Callable[[str], int], spend: Callable[[int], None]
    ) -> None:
        self._op, self._evaluator, self._poison, self._spend = op, evaluator, poison, spend
        self._absorbing = _absorbing_bits(op)
        if any(isinstance(element_type(result.type), FloatType) for result in op.results):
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
    """The operand that settles the result, whatever the other is."""
    if isinstance(op, arith.OrI):
        return (1 << number_of(op.result.type).width) - 1
    return 0 if isinstance(op, arith.AndI | arith.MulI) else None


_COMBINERS: dict[str, type[Operation]] = {
    "addf": arith.AddF,
    "addi": arith.AddI,
    "mulf": arith.MulF,
    "muli": arith.MulI,
    "and": arith.AndI,
    "andi": arith.AndI,
    "or": arith.OrI,
    "ori": arith.OrI,
    "xor": arith.XOrI,
    "xori": arith.XOrI,
    "maxs": arith.MaxSI,
    "maxsi": arith.MaxSI,
    "maxu": arith.MaxUI,
    "maxui": arith.MaxUI,
    "mins": arith.MinSI,
    "minsi": arith.MinSI,
    "minu": arith.MinUI,
    "minui": arith.MinUI,
    "maximumf": arith.MaximumF,
    "minimumf": arith.MinimumF,
    "maxnumf": arith.MaxNumF,
    "minnumf": arith.MinNumF,
}


_SCALAR_OPS: dict[tuple[object, ...], Operation] = {}


def scalar_op(kind: type[Operation], result: Type, *operands: Type) -> Operation:
    """An op in no block, through which a larger op borrows an evaluator."""
    if (key := (kind, result, *operands)) not in _SCALAR_OPS:
        _SCALAR_OPS[key] = kind.create([Value(type) for type in operands], [result])
    return _SCALAR_OPS[key]


def _combiner(kind: str, number: Type) -> type[Operation]:
    suffix = ("f" if isinstance(number, FloatType) else "i") if kind in ("add", "mul") else ""
    if kind + suffix not in _COMBINERS or not isinstance(number, NumberType):
        raise Unsupported(f"'{number}' can't be reduced by '{kind}'")
    return _COMBINERS[kind + suffix]


def combiner_op(kind: str, number: Type) -> Operation:
    """For a kind of vector reduction or of atomic update."""
    return scalar_op(_combiner(kind, number), number, number, number)


def identity_of(kind: str, type: Type) -> int:
    """What a reduction of nothing gives."""
    combiner, number = _combiner(kind, type), number_of(type)
    if isinstance(number, FloatType):
        floats: dict[object, float] = {arith.AddF: 0.0, arith.MulF: 1.0, arith.MaximumF: -inf, arith.MinimumF: inf}
        return number.format.encode(floats.get(combiner, nan))
    ones = (1 << number.width) - 1
    integers = {arith.MulI: 1, arith.AndI: ones, arith.MinUI: ones, arith.MinSI: ones >> 1, arith.MaxSI: ones // 2 + 1}
    return integers.get(combiner, 0)
