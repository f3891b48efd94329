"""Which ways a run went at each branch, loop, select and comparison."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable
from typing import Any, NamedTuple

import numpy as np

from payload_ir.dialects import affine, arith, cf, index, math, scf
from payload_ir.execution.machine.cells import Array, decode, number_of
from payload_ir.execution.machine.core import LanesOf
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import FloatType
from payload_ir.schema.interfaces import Loop
from payload_ir.schema.mixed import Mixed
from payload_ir.schema.models import ModelTable

_MAX_SIGHTINGS = 200
"""In one run, so that an op in a hot loop which never changes its mind costs little."""


class Gap(NamedTuple):
    """Two numbers that an op compared. It would go another way if one of them reached or passed the other."""

    lhs: float
    rhs: float


class Decision(NamedTuple):
    taken: set[int]
    ways: int
    gaps: list[Gap]


_Read = Callable[[Mixed], Array]

_DECISIONS = ModelTable[Callable[[Any, _Read], Decision]]()
"""`(op, read) -> Decision`, where `read` gives the numbers of an operand."""


def decides(op: Operation) -> bool:
    return _DECISIONS.get(op) is not None


class Coverage:
    """Watches some ops during one run."""

    def __init__(self, watched: Container[Operation]) -> None:
        self.decisions: dict[Operation, Decision] = {}
        """The gaps are those of the first time that the op ran."""
        self._watched = watched
        self._sightings: Counter[Operation] = Counter()

    def watches(self, op: Operation) -> bool:
        return op in self._watched and self._sightings[op] < _MAX_SIGHTINGS

    def see(self, op: Operation, lanes_of: LanesOf) -> None:
        def read(item: Mixed) -> Array:
            return decode(lanes_of(item).bits, number_of(item.type)) if isinstance(item, Value) else np.array(item)

        model = _DECISIONS.get(op)
        assert model is not None
        decision = model(op, read)
        known = self.decisions.setdefault(op, decision)
        known.taken.update(decision.taken)
        self._sightings[op] += _MAX_SIGHTINGS if len(known.taken) == known.ways else 1


def _yes_or_no(holds: Array | bool, gaps: Iterable[Gap] = ()) -> Decision:
    holds = np.asarray(holds)
    return Decision({int(way) for way, is_taken in enumerate((not holds.all(), holds.any())) if is_taken}, 2, [*gaps])


def _narrowest_gap(op: Operation, lhs: Array, rhs: Array) -> list[Gap]:
    lhs, rhs = np.broadcast_arrays(lhs, rhs)
    widths = np.abs(lhs.astype(float) - rhs.astype(float)).ravel()
    if not np.isfinite(widths).any():
        return []
    at, kind = np.nanargmin(widths), float if isinstance(number_of(op.operands[0].type), FloatType) else int
    return [Gap(kind(lhs.flat[at]), kind(rhs.flat[at]))]


def _related(op: Operation, read: _Read, *relations: np.ufunc) -> Decision:
    """Each relation between the two operands is a way."""
    lhs, rhs = map(read, op.operands)
    taken = {way for way, relation in enumerate(relations) if np.any(relation(lhs, rhs))}
    return Decision(taken, len(relations), _narrowest_gap(op, lhs, rhs))


@_DECISIONS.of(arith.CmpI, arith.CmpF, index.Cmp)
def _compare(op: arith.CmpI | arith.CmpF | index.Cmp, read: _Read) -> Decision:
    """For an order, equality is a way of its own, since only that tells `<` from `<=`."""
    if isinstance(op, arith.CmpF) and (decision := _tests_for_special_number(op, read)):
        return decision
    unequal = (np.not_equal,) if op.predicate.endswith(("eq", "ne")) else (np.less, np.greater)
    return _related(op, read, np.equal, *unequal)


def _tests_for_special_number(op: arith.CmpF, read: _Read) -> Decision | None:
    """Only a function that asks for NaNs or infinities is given any."""
    lhs, rhs = map(read, op.operands)
    if op.predicate in ("ord", "uno") or op.lhs is op.rhs:
        return _yes_or_no(np.isnan(lhs) | np.isnan(rhs), [Gap(0.0, np.nan)])
    for operand, numbers in zip(op.operands, (lhs, rhs), strict=True):
        if isinstance(operand.producer, arith.Constant) and numbers.size and np.isinf(numbers).all():
            return _yes_or_no(lhs == rhs, [Gap(0.0, float(numbers.flat[0]))])
    return None


@_DECISIONS.of(math.IsNaN, math.IsInf, math.IsFinite)
def _classify(op: Operation, read: _Read) -> Decision:
    numbers = read(op.operands[0])
    if isinstance(op, math.IsNaN):
        return _yes_or_no(np.isnan(numbers), [Gap(0.0, np.nan)])
    return _yes_or_no(np.isinf(numbers), [Gap(0.0, np.inf)])


@_DECISIONS.of(arith.MaxSI, arith.MinSI, arith.MaxUI, arith.MinUI, index.MaxS, index.MinS, index.MaxU, index.MinU)
@_DECISIONS.of(arith.MaximumF, arith.MinimumF, arith.MaxNumF, arith.MinNumF)
def _extremum(op: Operation, read: _Read) -> Decision:
    return _related(op, read, np.less, np.greater)


@_DECISIONS.of(arith.Select, scf.If, cf.CondBr)
def _condition(op: arith.Select | scf.If | cf.CondBr, read: _Read) -> Decision:
    return _yes_or_no(read(op.condition))


def _among(number: int, cases: list[int]) -> Decision:
    way = cases.index(number) if number in cases else len(cases)
    return Decision({way}, len(cases) + 1, [Gap(number, case) for case in cases])


@_DECISIONS.of(scf.IndexSwitch)
def _index_switch(op: scf.IndexSwitch, read: _Read) -> Decision:
    return _among(int(read(op.selector)), list(op.cases))


@_DECISIONS.of(cf.Switch)
def _switch(op: cf.Switch, read: _Read) -> Decision:
    return _among(int(read(op.flag)), [case for case, _ in op.cases])


def _runs(gaps: list[Gap]) -> Decision:
    return _yes_or_no(all(lower < upper for lower, upper in gaps), gaps)


@_DECISIONS.of(Loop)
def _loop(op: Loop, read: _Read) -> Decision:
    if op.bounds is None:
        return Decision({0}, 1, [])  # the comparison that ends it stands for it
    return _runs([Gap(int(read(bounds.lower)), int(read(bounds.upper))) for bounds in op.bounds])


def _integers(values: Iterable[Value], read: _Read) -> list[int]:
    return [int(read(value)) for value in values]


@_DECISIONS.of(affine.For)
def _affine_loop(op: affine.For, read: _Read) -> Decision:
    lower, upper = (bound.map.evaluate(_integers(bound.operands, read)) for bound in (op.lower, op.upper))
    return _runs([Gap(max(lower), min(upper))])


@_DECISIONS.of(affine.If)
def _affine_if(op: affine.If, read: _Read) -> Decision:
    point = _integers(op.inputs, read)
    return _yes_or_no(op.condition.contains(point), (Gap(it, 0) for it in op.condition.as_map.evaluate(point)))


@_DECISIONS.of(affine.Min, affine.Max)
def _affine_extremum(op: affine.Min | affine.Max, read: _Read) -> Decision:
    results = op.map.evaluate(_integers(op.operands, read))
    chosen = (max if isinstance(op, affine.Max) else min)(results)
    return Decision({results.index(chosen)}, len(results), [Gap(chosen, it) for it in results if it != chosen])
