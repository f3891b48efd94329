"""How many times a loop runs. Any `Loop` that states its `bounds` is understood.

`trip_count` uses all that value bounds can prove. `constant_trip_counts` looks no further than the bounds themselves,
which is quick enough for a canonicalization pattern, and is as far as mlir-opt looks.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import inf, prod
from typing import NamedTuple

from payload_ir.analysis.indices.affine_maps import Inputs, bind_mixed, composed
from payload_ir.analysis.indices.bounds import (
    Facts,
    Quantity,
    ValueBounds,
    each_result,
    lower_bound,
    proves,
    upper_bound,
)
from payload_ir.dialects import affine, arith, scf
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineMap, AffineSymbol
from payload_ir.ir.graph import Value
from payload_ir.ir.types import IndexType, IntegerType, index
from payload_ir.schema import Bounds, Loop
from payload_ir.schema.mixed import Mixed, constant_int, folded

_SUM = AffineMap.of(0, 2, [AffineSymbol(0) + AffineSymbol(1)])


class TripCount(NamedTuple):
    """Inclusive limits on how often each region of a loop runs. An answer of False means only that it is not known."""

    least: int = 0
    most: int | None = None

    @property
    def never(self) -> bool:
        return self.most == 0

    @property
    def at_most_once(self) -> bool:
        return self.most is not None and self.most <= 1

    @property
    def at_least_once(self) -> bool:
        return self.least >= 1

    @property
    def exactly(self) -> int | None:
        return self.least if self.least == self.most else None


def trip_count(loop: Loop) -> TripCount:
    """Of all its induction variables together."""
    if isinstance(loop, scf.While):
        return _of_while(loop)
    counts = _of_each_dimension(loop)
    if counts is None:
        return TripCount()
    if any(count.never for count in counts):
        return TripCount(0, 0)
    limits = [count.most for count in counts if count.most is not None]
    return TripCount(prod(count.least for count in counts), prod(limits) if len(limits) == len(counts) else None)


def surely_runs(loop: Loop) -> bool:
    """Whether it has an iteration: by its bounds, or because an `scf.if` or a loop around it compares them."""
    if trip_count(loop).at_least_once:
        return True
    if isinstance(loop, affine.For):
        pairs: list[tuple[Quantity, Quantity]] = list(product(each_result(loop.lower), each_result(loop.upper)))
    else:
        pairs = [(folded(bounds.lower), folded(bounds.upper)) for bounds in loop.bounds or ()]
    ordered = list(_ordered_around(loop))

    def assume(facts: Facts) -> None:
        for lesser, greater in ordered:
            facts.at_most(lesser, greater, gap=1)

    def is_ordered(lower: Quantity, upper: Quantity) -> bool:
        return (lower, upper) in ordered or (not loop.is_unsigned and proves(lower, "<", upper, assume))

    return bool(pairs and ordered) and all(is_ordered(*pair) for pair in pairs)


def _ordered_around(loop: Loop) -> Iterator[tuple[Mixed, Mixed]]:
    """The pairs that the branches and loops around a loop have found to be a lesser and a greater number."""
    less, greater = ("ult", "ugt") if loop.is_unsigned else ("slt", "sgt")
    for branch in loop.ancestors():
        if isinstance(branch, Loop) and branch.is_unsigned == loop.is_unsigned:
            yield from ((folded(bounds.lower), folded(bounds.upper)) for bounds in branch.bounds or ())
        test = branch.condition.producer if isinstance(branch, scf.If) else None
        if isinstance(test, arith.CmpI) and branch.regions[0].entry.ancestor_of(loop):
            if test.predicate == less:
                yield folded(test.lhs), folded(test.rhs)
            elif test.predicate == greater:
                yield folded(test.rhs), folded(test.lhs)


def constant_trip_counts(loop: Loop) -> list[int | None]:
    """One for each induction variable. None also where the step is not positive, unless the range is empty."""
    if loop.bounds is not None:
        return [_constant_count(bounds, loop.is_unsigned) for bounds in loop.bounds]
    if isinstance(loop, affine.For) and (counts := trip_count_map(loop)) and (numbers := counts.map.constants):
        return [max(0, min(numbers))]
    return [None] * len(loop.induction_variables)


def trip_count_map(loop: affine.For) -> BoundMap | None:
    """The loop runs as often as the least result says, if that is positive. None if it has several lower bounds."""
    inputs = Inputs()
    lower, *others = inputs.adopt(loop.lower)
    counts = [(upper - lower).ceildiv(loop.step) for upper in inputs.adopt(loop.upper)]
    return None if others else composed(inputs.bind(counts))


def constant_bound(item: Mixed, unsigned: bool) -> int | None:
    """A constant bound or step, with its bits read as signed or unsigned."""
    number = constant_int(item)
    if number is None or isinstance(item, int) or not isinstance(item.type, IntegerType | IndexType):
        return number
    modulus = 1 << item.type.width
    return number % modulus if unsigned else (number + modulus // 2) % modulus - modulus // 2


def _of_while(loop: scf.While) -> TripCount:
    """Its first region runs once more than its second, so it is never said not to run."""
    goes_on = constant_int(loop.test.condition)
    if goes_on is None:
        return TripCount()
    return TripCount(least=1) if goes_on else TripCount(most=1)


def _of_each_dimension(loop: Loop) -> list[TripCount] | None:
    if loop.bounds is not None:
        return [_of_bounds(bounds, loop.is_unsigned) for bounds in loop.bounds]
    if isinstance(loop, affine.For):
        return [_proved(each_result(loop.lower), each_result(loop.upper), loop.step)]
    if isinstance(loop, affine.Parallel):
        dimensions = zip(loop.limits, loop.steps, strict=True)
        return [_proved(each_result(lower), each_result(upper), step) for (lower, upper), step in dimensions]
    return None


def _of_bounds(bounds: Bounds, unsigned: bool) -> TripCount:
    if (count := _constant_count(bounds, unsigned)) is not None:
        return TripCount(count, count)
    lower, upper, step = bounds
    if unsigned or any(isinstance(item, Value) and item.type is not index for item in bounds):
        # Value bounds know only signed indices.
        distance = _constant_distance(lower, upper, unsigned)
        return TripCount() if distance is None or constant_int(step) is not None else TripCount(1, distance)
    count_range = _proved([lower], [upper], step)
    if constant_int(step) is None and not count_range.never and proves(upper, "<=", bind_mixed(_SUM, [lower, step])):
        return TripCount(min(count_range.least, 1), 1)
    return count_range


def _proved(lowers: Sequence[Quantity], uppers: Sequence[Quantity], step: Mixed) -> TripCount:
    """For a counter that starts at the greatest of `lowers` and stays below all `uppers`."""
    distances = [ValueBounds().range_of(upper, lower) for lower in lowers for upper in uppers]
    shortest, longest = map(min, zip(*distances, strict=True))
    if longest <= 0:
        return TripCount(0, 0)
    least_step, greatest_step = max(lower_bound(step) or 1, 1), upper_bound(step)
    if greatest_step is not None and greatest_step <= 0:
        return TripCount()
    least = 0 if shortest <= 0 else -(-int(shortest) // (greatest_step or int(shortest)))
    return TripCount(least, None if longest == inf else -(-int(longest) // least_step))


def _constant_count(bounds: Bounds, unsigned: bool) -> int | None:
    distance, step = _constant_distance(bounds.lower, bounds.upper, unsigned), constant_bound(bounds.step, unsigned)
    if distance is not None and distance <= 0:
        return 0
    return None if distance is None or step is None or step <= 0 else -(-distance // step)


def _constant_distance(lower: Mixed, upper: Mixed, unsigned: bool) -> int | None:
    if lower == upper:
        return 0
    first, end = constant_bound(lower, unsigned), constant_bound(upper, unsigned)
    if first is not None and end is not None:
        return end - first
    total = upper.producer if isinstance(upper, Value) else None
    if not isinstance(total, arith.AddI) or ("nuw" if unsigned else "nsw") not in total.overflow.flags:
        return None
    if total.lhs is lower:
        return constant_bound(total.rhs, unsigned)
    return constant_bound(total.lhs, unsigned) if total.rhs is lower else None
