"""Gathers linear facts about a quantity from the ops that compute it, one case at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

from payload_ir.analysis.indices.bounds.inequalities import Row, System, combined
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineBinary, AffineDim, AffineExpr, AffineKind, AffineSymbol
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, RankedType, index
from payload_ir.schema import DestinationStyle, Loop, ModelTable
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.schema.mixed import constant_int

_PACKAGE = "payload_ir.analysis.indices.bounds"

_MAX_UNKNOWNS = 96
_MAX_CASES = 16
_MAX_NESTED_PROOFS = 12
"""Past these limits the search learns nothing more, so that a query takes bounded time however large the program."""


class Size(NamedTuple):
    """One dimension of a tensor or a buffer."""

    shaped: Value
    dimension: int


Quantity = int | Value | Size | BoundMap
"""A `BoundMap` has one result."""

Assumption = Callable[["Facts"], None]
"""States facts that a query may take for granted."""

VALUE_FACTS = ModelTable[Callable[[Any, Value, "Facts"], None]](_PACKAGE)
"""`(op, value, facts)` states what is known of an index that is a result of the op or an argument of its block."""

SIZE_FACTS = ModelTable[Callable[[Any, Size, "Facts"], None]](_PACKAGE)
"""Likewise for a dynamic size of a result."""


class ValueBounds:
    """Answers one query. It remembers which loop-carried values it has shown to be invariant."""

    def __init__(self, *, knows_counters: bool = True) -> None:
        self.knows_counters = knows_counters
        """Whether the counter of a loop is taken to lie within its bounds."""
        self._invariant: dict[Value | Size, bool] = {}
        self._depth = 0

    def range_of(
        self, quantity: Quantity, minus: Quantity = 0, assume: Assumption | None = None
    ) -> tuple[float, float]:
        """Inclusive, and infinite where unknown. `assume` states further facts."""
        facts = Facts(self)
        target = facts.name_difference(quantity, minus)
        if assume:
            assume(facts)
        ranges = [case.system.range_of(target) for case in facts.cases()]
        possible = [(low, high) for low, high in ranges if low <= high]
        if not possible:  # the code never runs
            return -inf, inf
        return min(low for low, _ in possible), max(high for _, high in possible)

    def is_invariant(self, carried: Value | Size, yielded: Quantity) -> bool:
        """Whether an iteration leaves a carried quantity as it found it. The proof may assume nothing of it."""
        if isinstance(carried, Size) and isinstance(yielded, Size) and _is_updated_copy(yielded, carried):
            return True
        if carried not in self._invariant and self._depth < _MAX_NESTED_PROOFS:
            self._invariant[carried] = False
            self._depth += 1
            self._invariant[carried] = self.range_of(yielded, carried) == (0, 0)
            self._depth -= 1
        return self._invariant.get(carried, False)


class Facts:
    """What holds in one case. A quantity that a fact mentions is looked into in its turn."""

    def __init__(self, search: ValueBounds) -> None:
        self.system = System()
        self._search = search
        self._seen: set[Value | Size] = set()
        self._pending: deque[Value | Size] = deque()
        self._subject: Value | Size | None = None
        """What is being looked into."""
        self._choices: deque[tuple[Quantity, Sequence[Quantity]]] = deque()
        self.on_demand: Mapping[Value, Sequence[Assumption]] = {}
        """Assumptions that are stated only once the search comes to a value, for a query that has many."""

    # For models

    def equal(self, lhs: Quantity, *addends: Quantity) -> None:
        left, rows = self.row(lhs), [self.row(addend) for addend in addends]
        if lhs is self._subject and len(rows) == 1 and [*rows[0].items()] == [(addends[0], 1)]:
            self.system.identify(lhs, addends[0])
        else:
            self.system.equate(left, combined(*((row, 1) for row in rows)))

    def at_most(self, lesser: Quantity, greater: Quantity, gap: int = 0) -> None:
        self.system.order(self.row(lesser), self.row(greater), gap)

    def one_of(self, quantity: Quantity, options: Sequence[Quantity]) -> None:
        """An option is looked into only in the case where it is taken, since it may be computed only then."""
        self._choices.append((quantity, options))

    def extremum(self, value: Value, options: Sequence[Quantity], *, greatest: bool) -> None:
        for option in options:
            self.at_most(*((option, value) if greatest else (value, option)))
        self.one_of(value, options)

    def counts(self, counter: Value, lowers: Sequence[Quantity], uppers: Sequence[Quantity], step: int | None) -> None:
        """The counter of a loop, which starts at the greatest of `lowers` and stays below all `uppers`."""
        for lower in lowers:
            self.at_most(lower, counter)
        for upper in uppers:
            self.at_most(counter, upper, gap=1)
        if len(lowers) == 1 and step is not None and step > 1:
            self.system.equate(self.row(counter), combined((self.row(lowers[0]), 1), ({object(): step}, 1)))

    def within_its_loop(self, value: Value) -> None:
        """If it is an induction variable, it lies within the `bounds` of its loop."""
        loop = value.definer
        if isinstance(loop, Loop) and value in loop.induction_variables and loop.bounds and not loop.is_unsigned:
            lower, upper, step = loop.bounds[loop.induction_variables.index(value)]
            self.counts(value, [lower], [upper], constant_int(step))

    # Quantities as rows

    def row(self, quantity: Quantity) -> Row:
        if isinstance(quantity, BoundMap):
            return self._flatten(quantity.map.results[0], quantity)
        number = _static_size(quantity) if isinstance(quantity, Size) else constant_int(quantity)
        if number is not None:
            return {None: number}
        assert not isinstance(quantity, int)
        if quantity not in self._seen and len(self._seen) < _MAX_UNKNOWNS:
            self._seen.add(quantity)
            self._pending.append(quantity)
        return {quantity: 1}

    def _flatten(self, expr: AffineExpr, bound: BoundMap) -> Row:
        if isinstance(expr, AffineDim | AffineSymbol):
            return self.row((bound.symbols if expr.is_symbolic else bound.dims)[expr.position])
        if not isinstance(expr, AffineBinary):
            return {None: expr.evaluate()}
        lhs, rhs = self._flatten(expr.lhs, bound), self._flatten(expr.rhs, bound)
        if expr.kind == AffineKind.ADD:
            return combined((lhs, 1), (rhs, 1))
        if expr.kind == AffineKind.MUL and lhs.keys() <= {None}:
            lhs, rhs = rhs, lhs
        number = rhs.get(None, 0) if rhs.keys() <= {None} else None
        if expr.kind == AffineKind.MUL and number is not None:
            return combined((lhs, number))
        if number is None or number <= 0:
            return {(expr.kind, frozenset(lhs.items()), frozenset(rhs.items())): 1}
        if expr.kind == AffineKind.CEILDIV:
            return self._quotient(combined((lhs, 1), ({None: number - 1}, 1)), number)
        quotient = self._quotient(lhs, number)
        return combined((lhs, 1), (quotient, -number)) if expr.kind == AffineKind.MOD else quotient

    def _quotient(self, dividend: Row, divisor: int) -> Row:
        """Rounded down. Equal divisions share their unknown."""
        unknown = (frozenset(combined((dividend, 1)).items()), divisor)
        self.system.order({unknown: divisor}, dividend)
        self.system.order(dividend, {unknown: divisor}, 1 - divisor)
        return {unknown: 1}

    def name_difference(self, quantity: Quantity, minus: Quantity) -> object:
        """A new unknown that equals it. Name it before stating other facts, which then keep their divisibility."""
        unknown = object()
        self.system.equate({unknown: 1}, combined((self.row(quantity), 1), (self.row(minus), -1)))
        return unknown

    # The search

    def gather(self) -> None:
        """Looks into all that has been mentioned, as far as that needs no distinction of cases."""
        while self._pending:
            self._look_into(self._pending.popleft())
        self._subject = None

    def cases(self) -> list[Facts]:
        """Complete sets of facts, of which at least one holds."""
        done: list[Facts] = []
        open_cases = deque([self])
        while open_cases:
            case = open_cases.popleft()
            case.gather()
            if case._choices and len(done) + len(open_cases) + len(case._choices[0][1]) <= _MAX_CASES:
                quantity, options = case._choices.popleft()
                open_cases += (case._assuming(quantity, option) for option in options)
            else:
                done.append(case)
        return done

    def _assuming(self, quantity: Quantity, option: Quantity) -> Facts:
        case = Facts(self._search)
        case.system = self.system.copy()
        case._seen, case._choices, case.on_demand = set(self._seen), self._choices.copy(), self.on_demand
        case.equal(quantity, option)
        return case

    def _look_into(self, quantity: Value | Size) -> None:
        value = quantity.shaped if isinstance(quantity, Size) else quantity
        op, self._subject = value.definer, quantity
        if value in self.on_demand:
            for assume in self.on_demand[value]:
                assume(self)
        if isinstance(quantity, Size):
            self.system.nonnegatives.append({quantity: 1})
        elif value.type is not index:
            return
        if isinstance(op, Loop) and value in op.induction_variables and not self._search.knows_counters:
            return
        if isinstance(op, CountingLoop) and value is not op.induction_variable:
            self._look_into_carried(op, value.position - (value.producer is None), quantity)
        elif op is not None and isinstance(quantity, Size):
            self._look_into_size(op, quantity)
        elif op is not None and (model := VALUE_FACTS.get(op)):
            model(op, value, self)
        else:
            self.within_its_loop(value)

    def _look_into_size(self, op: Operation, size: Size) -> None:
        value = size.shaped
        if value.producer is op and (model := SIZE_FACTS.get(op)):
            model(op, size, self)
        elif isinstance(op, DestinationStyle) and value.producer is op:
            self.equal(size, Size(op.init_of(value).value, size.dimension))
        elif isinstance(op, DestinationStyle) and isinstance(op, Loop):
            self.equal(size, Size(op.init_uses[op.iter_args.index(value)].value, size.dimension))

    def _look_into_carried(self, loop: CountingLoop, position: int, quantity: Value | Size) -> None:
        def same_part_of(value: Value) -> Value | Size:
            return Size(value, quantity.dimension) if isinstance(quantity, Size) else value

        if self._search.is_invariant(same_part_of(loop.iter_args[position]), same_part_of(loop.yielded[position])):
            self.equal(quantity, same_part_of(loop.operands[loop.init_positions[position]]))


def each_result(bound: BoundMap) -> list[BoundMap]:
    """One map for each result, which makes each a `Quantity`."""
    return [BoundMap(bound.map.with_results([result]), bound.operands) for result in bound.map.results]


def stated_range(quantity: Quantity, assume: Assumption) -> tuple[float, float]:
    """What follows from the facts that `assume` states, without looking into how any quantity is computed."""
    facts = Facts(ValueBounds())
    target = facts.name_difference(quantity, 0)
    assume(facts)
    return facts.system.range_of(target)


def _is_updated_copy(size: Size, original: Size) -> bool:
    """Whether a tensor is another with a part written, as what a tile loop yields is. That needs no proof."""
    op = size.shaped.producer
    if not isinstance(op, DestinationStyle) or size.dimension != original.dimension:
        return False
    return op.init_of(size.shaped).value is original.shaped and SIZE_FACTS.get(op) is None


def _static_size(size: Size) -> int | None:
    type = size.shaped.type
    if not isinstance(type, RankedType) or type.shape[size.dimension] == DYNAMIC:
        return None
    return type.shape[size.dimension]
