"""Changes inputs so that a branch goes the way that it has not yet gone.

    %big = arith.cmpi sgt, %x, %c1000      seen with %x = 7    ->    try %x = 1001, and then 1000

This only guesses. A guess is kept if the original function, when it is run, does go a new way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from math import isfinite

from payload_ir.dialects import func
from payload_ir.dialects.shaped.sizes import DimLike
from payload_ir.execution.equivalence.coverage import Coverage, Gap, decides
from payload_ir.execution.equivalence.inputs import InputGenerator, Inputs
from payload_ir.execution.equivalence.recipes import Pin, Recipe
from payload_ir.execution.equivalence.sizing import Sizing
from payload_ir.execution.machine.cells import float_type_of, number_of
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import AnyMemRefType, i1
from payload_ir.schema.interfaces import Branch, Loop, RegionBranch

Knob = Hashable
"""What an input can change: an argument, or a dynamic size of one."""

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


class Influence:
    """The knobs on which each value may depend. They are the keys of dicts, so that their order is repeatable."""

    def __init__(self, sizing: Sizing, parameters: Iterable[Value], extents: Iterable[Knob]) -> None:
        self._sizing = sizing
        self._extents = {size: None for size in extents if not isinstance(size, int)}
        self._knobs: defaultdict[Value, dict[Knob, None]] = defaultdict(dict)
        self._knobs.update({parameter: {parameter: None} for parameter in parameters})
        self._stored: dict[Knob, None] = {}
        """Whatever has been written to any buffer."""

    def on(self, deciding: Sequence[Operation]) -> dict[Operation, dict[Knob, None]]:
        ops = [op for function in self._sizing.functions for op in function.walk()] if deciding else []
        for op in ops * 3:  # again for what flows backwards: around a loop, or out of a region
            self._propagate(op)
        return {op: knobs for op in deciding if (knobs := self._of(_deciding_operands(op)))}

    def _of(self, values: Iterable[Value]) -> dict[Knob, None]:
        return {knob: None for value in values for knob in self._knobs[value]}

    def _propagate(self, op: Operation) -> None:
        if isinstance(op, RegionBranch):
            for flow in op.flows():
                self._pass_on(flow.passed, flow.inputs)
            counters = op.induction_variables if isinstance(op, Loop) else ()
            for value in (*op.results, *counters):
                self._knobs[value] |= self._of(_deciding_operands(op))
        elif isinstance(op, Branch):
            for at, block in enumerate(op.successors):
                self._pass_on(op.passed(at), block.arguments)
        else:
            self._mix(op)

    def _pass_on(self, passed: Iterable[Value], received: Iterable[Value]) -> None:
        for source, target in zip(passed, received, strict=False):
            self._knobs[target] |= self._knobs[source]

    def _mix(self, op: Operation) -> None:
        """Any operand may reach any value that the op defines."""
        knobs = self._of(op.operands)
        if isinstance(op, DimLike):
            size = self._sizing.leader(op.result)
            knobs = {size: None} if size in self._extents else {} if isinstance(size, int) else self._extents
        elif any(isinstance(operand.type, AnyMemRefType) for operand in op.operands):
            self._stored |= {} if op.results else knobs
            knobs |= self._stored
        for value in self._reached_by(op):
            self._knobs[value] |= knobs

    def _reached_by(self, op: Operation) -> Iterator[Value]:
        yield from op.results
        owners = [op]
        if isinstance(op, func.Call) and (callee := op.resolve(self._sizing.symbols)):
            owners.append(callee)
        if op.next is None and op.parent and not isinstance(op.parent, func.Func | RegionBranch):
            yield from op.parent.results
            owners.append(op.parent)
        for owner in owners:
            yield from (
                argument for region in owner.regions for block in region.blocks[:1] for argument in block.arguments
            )


def _deciding_operands(op: Operation) -> Iterable[Value]:
    """Not what a loop carries."""
    if isinstance(op, Loop):
        return [it for at, it in enumerate(op.operands) if at not in op.init_positions]
    return op.operands
