"""Changes inputs so that a branch goes the way that it has not yet gone.

    %big = arith.cmpi sgt, %x, %c1000      seen with %x = 7    ->    try %x = 1001, and then 1000

This only guesses. A guess is kept if the original function, when it is run, does go a new way.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from math import isfinite

from payload_ir.execution.equivalence.coverage import Coverage, Gap, decides
from payload_ir.execution.equivalence.influence import Influence, Knob
from payload_ir.execution.equivalence.inputs import InputGenerator, Inputs
from payload_ir.execution.equivalence.recipes import Pin, Recipe
from payload_ir.execution.machine.cells import float_type_of, number_of
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import i1

_GUESSES_PER_OP = 24


class Steering:
    def __init__(self, generator: InputGenerator) -> None:
        self._generator = generator
        deciding = [op for function in generator.sizing.functions for op in function.walk() if decides(op)]
        self._knobs = Influence(generator.sizing, generator.parameters, generator.extents).on(deciding)
        self._taken: dict[Operation, set[int]] = {}
        self._latest: dict[Operation, tuple[Inputs, Coverage]] = {}
        """The run to start from, for each op that has been reached."""

    def new_coverage(self) -> Coverage | None:
        return Coverage(self._knobs) if self._knobs else None

    def record(self, inputs: Inputs, coverage: Coverage | None) -> bool:
        """Takes in a run that has ended, and tells whether it went a new way."""
        decisions = coverage.decisions if coverage else {}
        is_new = any(decision.taken - self._taken.get(op, set()) for op, decision in decisions.items())
        for op, decision in decisions.items():
            assert coverage is not None
            self._taken.setdefault(op, set()).update(decision.taken)
            if op not in self._latest or (is_new and inputs.recipe.pins):  # pins add up, for a conjunction
                self._latest[op] = inputs, coverage
        return is_new

    def guesses(self) -> Iterator[Recipe]:
        """Record the run of each before asking for the next."""
        tried: set[Operation] = set()
        while op := next((op for op in self._latest if op not in tried), None):
            tried.add(op)
            inputs, coverage = self._latest[op]
            ways = coverage.decisions[op].ways
            for knob, pin in islice(self._pins(op, inputs, coverage), _GUESSES_PER_OP + 2 * ways):
                if len(self._taken[op]) >= ways:
                    break
                yield inputs.recipe._replace(pins={**inputs.recipe.pins, knob: pin})

    def _pins(self, op: Operation, inputs: Inputs, coverage: Coverage) -> Iterator[tuple[Knob, Pin]]:
        """An op that only follows a condition is steered through the comparisons that share a knob with it."""
        knobs, decisions = self._knobs[op], coverage.decisions
        sources = [op] if decisions[op].gaps else [it for it in decisions if knobs.keys() & self._knobs[it].keys()]
        flips = [
            [(knob, Pin(int(not inputs.arrays[knob.position])))]
            for knob in knobs
            if _is_flag(knob) and isinstance(knob, Value)
        ]
        moves = [
            [(knob, pin) for pin in self._closing(gap, knob, inputs)]
            for source in sources
            for gap in decisions[source].gaps
            for knob in self._knobs[source]
            if knob in knobs and not _is_flag(knob)
        ]
        return iter(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*flips, *moves)))))

    def _closing(self, gap: Gap, knob: Knob, inputs: Inputs) -> Iterator[Pin]:
        """The knob may be either side of the comparison, or a term or a factor of it."""
        is_argument = isinstance(knob, Value) and knob in self._generator.parameters
        is_float = is_argument and isinstance(knob, Value) and float_type_of(number_of(knob.type))
        if special := [side for side in gap if not isfinite(side)]:
            yield from (Pin(special[0], share) for share in (0.5, 1.0) if is_float)
            return
        now = self._generator.number_in(inputs, knob)
        sides = [gap, Gap(gap.rhs, gap.lhs)]
        sides.sort(key=lambda side: side.lhs != now)
        numbers = zip(*(_approaches(side.lhs if now is None else now, side) for side in sides), strict=True)
        for number in filter(isfinite, chain.from_iterable(numbers)):
            if number != now and (number >= 0 or knob not in self._generator.extents):
                for share in (0.5, 1.0) if now is None else (1.0,):
                    yield Pin(float(number) if is_float else round(number), share)


def _approaches(now: float, gap: Gap) -> list[float]:
    """Numbers for a knob that would take the left side of a gap to the right side, or past it."""
    distance = gap.rhs - gap.lhs
    beyond = (1 if distance >= 0 else -1) * max(1, abs(distance) // 64)
    scaled = now * gap.rhs / gap.lhs if gap.lhs else gap.rhs
    return [now + distance + beyond, now + distance, now + distance - beyond, scaled, 2 * scaled, now + 64 * distance]


def _is_flag(knob: Knob) -> bool:
    return isinstance(knob, Value) and knob.type is i1
