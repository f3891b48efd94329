"""Where values are still to be used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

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
        self._live_in: dict[Block, Values] = {}
        self._uses: dict[Operation, Values] = {}

    def live_in(self, block: Block) -> Values:
        """The values from before the block that it, or a later block of the region, uses."""
        if block not in self._live_in:
            assert block.region is not None
            self._solve(block.region)
        return self._live_in[block]

    def live_out(self, block: Block) -> Values:
        return {value: None for successor in block.successors for value in self.live_in(successor)}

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
        live = set(self.live_out(block))
        ends: dict[Operation | None, list[Value]] = {}
        for op in reversed(block.ops):
            ends[op] = [value for value in (*self.uses(op), *self._own(op.results)) if value not in live]
            live.update(ends[op])
        ends[None] = [value for value in (*self.live_in(block), *self._own(block.arguments)) if value not in live]
        return ends

    def _own(self, values: Iterable[Value]) -> list[Value]:
        return [value for value in values if self._subject(value) is value]

    def _solve(self, region: Region) -> None:
        """Marks each value backwards from its uses to its definition, so the work is the size of the answer."""
        live_in: dict[Block, Values] = {block: {} for block in region.blocks}
        blocks = reverse_post_order(region)
        reachable = set(blocks)
        for block in blocks:
            used = [*self._needed.get(block, ()), *(value for op in block.ops for value in self.uses(op))]
            for value in dict.fromkeys(used):
                pending = [block]
                while pending:
                    current = pending.pop()
                    if current in reachable and value.block is not current and value not in live_in[current]:
                        live_in[current][value] = None
                        pending += current.predecessors
        self._live_in |= live_in
