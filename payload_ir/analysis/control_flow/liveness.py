"""Where values are still to be used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from operator import or_

from payload_ir.analysis.control_flow.dominance import reverse_post_order
from payload_ir.ir.graph import Block, Operation, Region, Value

Values = dict[Value, None]
"""An ordered set."""


class Liveness:
    """The liveness of values at the ends of blocks, which is worked out for each region on first use.

    An op uses what its regions take from outside. `subject` says of which value a use counts as one, if of any:
    that value must dominate the use. `needed` lists values that count as used at the start of a block, and
    `implied` those that an op uses without having them as operands.
    """

    def __init__(
        self,
        subject: Callable[[Value], Value | None] = lambda value: value,
        needed: Mapping[Block, Iterable[Value]] | None = None,
        implied: Mapping[Operation, Iterable[Value]] | None = None,
    ) -> None:
        self._subject = subject
        self._needed = needed or {}
        self._implied = implied or {}
        self._solutions: dict[Region, _Solution] = {}
        self._live_in: dict[Block, Values] = {}
        self._uses: dict[Operation, Values] = {}

    def live_in(self, block: Block) -> Values:
        """The values from before the block that it, or a later block of the region, uses."""
        if block not in self._live_in:
            assert block.region is not None
            if len(block.region.blocks) == 1:
                self._live_in[block] = self._used_from_before(block)
            else:
                solution = self._solution(block)
                self._live_in[block] = solution.decode(solution.live_in.get(block, 0))
        return self._live_in[block]

    def dying_on_edge(self, block: Block, successor: Block) -> Values:
        """The values that are live just before the block's terminator, and not in this successor."""
        solution = self._solution(block)
        kept = solution.live_in.get(successor, 0)
        passed = {value: None for value in self.uses(block.terminator) if not solution.has(kept, value)}
        return passed | solution.decode(solution.live_out(block) & ~kept)

    def captured(self, op: Operation) -> Values:
        """The values from outside that the op's regions use."""
        return {value: None for region in op.regions if region.blocks for value in self.live_in(region.entry)}

    def uses(self, op: Operation) -> Values:
        if op not in self._uses:
            subjects = dict.fromkeys(filter(None, map(self._subject, (*op.operands, *self._implied.get(op, ())))))
            self._uses[op] = subjects | self.captured(op) if op.regions else subjects
        return self._uses[op]

    def last_uses(self, block: Block) -> dict[Operation | None, list[Value]]:
        """The values whose life in the block ends at each op: its last uses, and its results that nothing uses.

        Under None are the arguments and the live-in values that nothing from here on uses.
        """
        solution = self._solution(block) if block.successors else None
        live_out, seen = solution.live_out(block) if solution else 0, set[Value]()

        def ending(values: Iterable[Value]) -> list[Value]:
            last = [value for value in values if value not in seen]
            seen.update(last)
            return [value for value in last if not solution.has(live_out, value)] if solution else last

        ends: dict[Operation | None, list[Value]] = {
            op: ending((*self.uses(op), *self._own(op.results))) for op in reversed(block.ops)
        }
        needed = {value: None for value in self._needed.get(block, ()) if value.block is not block}
        ends[None] = ending((*needed, *self._own(block.arguments)))
        return ends

    def _own(self, values: Iterable[Value]) -> list[Value]:
        return [value for value in values if self._subject(value) is value]

    def _used_from_before(self, block: Block) -> Values:
        used = [*self._needed.get(block, ()), *(value for op in block.ops for value in self.uses(op))]
        return {value: None for value in used if value.block is not block}

    def _solution(self, block: Block) -> _Solution:
        assert block.region is not None
        if block.region not in self._solutions:
            blocks = reverse_post_order(block.region)
            self._solutions[block.region] = _Solution({each: self._used_from_before(each) for each in blocks})
        return self._solutions[block.region]


class _Solution:
    """The live values of a region as bit sets, so that many values can live across many blocks at little cost."""

    def __init__(self, used: Mapping[Block, Values]) -> None:
        """Takes the reachable blocks in reverse post-order, each with the values from before it that it uses."""
        self._values = list({value: None for values in used.values() for value in values})
        self._numbers = {value: number for number, value in enumerate(self._values)}
        self.live_in = {block: self.encode(values) for block, values in used.items()}
        defined: dict[Block | None, int] = {}
        for value, number in self._numbers.items():
            defined[value.block] = defined.get(value.block, 0) | 1 << number
        changed = True
        while changed:
            changed = False
            for block in reversed(list(used)):
                if added := self.live_out(block) & ~defined.get(block, 0) & ~self.live_in[block]:
                    self.live_in[block] |= added
                    changed = True

    def live_out(self, block: Block) -> int:
        return reduce(or_, (self.live_in.get(successor, 0) for successor in block.successors), 0)

    def has(self, bits: int, value: Value) -> bool:
        return value in self._numbers and bool(bits >> self._numbers[value] & 1)

    def encode(self, values: Iterable[Value]) -> int:
        return sum(1 << self._numbers[value] for value in values)

    def decode(self, bits: int) -> Values:
        found = []
        while bits:
            found.append(self._values[number := bits.bit_length() - 1])
            bits ^= 1 << number
        return dict.fromkeys(reversed(found))
