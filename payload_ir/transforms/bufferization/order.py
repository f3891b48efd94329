"""When ops may run relative to each other."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.dialects import scf
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.reachability import blocks_after
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.interfaces import Bounds, Loop, RegionBranch
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.bufferization.model import owner_of

_RUN_ONCE = ("builtin.module", "vector.mask", "scf.forall.in_parallel")


class Span(NamedTuple):
    """A stretch of the program text, by the numbers of its first and last op."""

    first: int
    last: int

    def joined(self, other: Span) -> Span:
        return Span(min(self.first, other.first), max(self.last, other.last))


def repeats(op: Operation) -> bool:
    """Whether one run of the op may run its regions several times. Assumed of any op that does not say."""
    if isinstance(op, scf.Forall):
        return not all(map(_runs_at_most_once, op.bounds))
    return isinstance(op, Loop) or not (isinstance(op, RegionBranch | FunctionLike) or op.name in _RUN_ONCE)


def _runs_at_most_once(bounds: Bounds) -> bool:
    lower, upper, step = map(constant_int, bounds)
    return lower is not None and upper is not None and step is not None and lower + step >= upper


def _regions_around(block: Block | None) -> Iterator[tuple[Block, Region, Operation]]:
    """From the inside out, each with the block in it and the op that holds it."""
    while block is not None and (region := block.region) is not None and region.op is not None:
        yield block, region, region.op
        block = region.op.block


def parallel_loop_around(block: Block | None) -> Operation | None:
    loops = (op for _, _, op in _regions_around(block) if isinstance(op, Loop) and op.is_parallel and repeats(op))
    return next(loops, None)


def _block_in(region: Region | None, inner: Block | None) -> Block | None:
    return next((block for block, around, _ in _regions_around(inner) if around is region), None)


class Order:
    def __init__(self, root: Operation) -> None:
        self._root = root
        self._dominance = Dominance()
        self._spans: dict[Operation, Span] = {}
        for number, op in reversed(list(enumerate(root.walk()))):
            inner = (block.last for region in op.regions for block in region.blocks if block.last is not None)
            self._spans[op] = Span(number, max((self._spans[last].last for last in inner), default=number))

    def span(self, op: Operation) -> Span:
        """The op with all inside it. What lies outside the root counts as all of the root."""
        return self._spans.get(op) or self._spans[self._root]

    def is_defined_before(self, first: Value, second: Value) -> bool:
        """In the text; the values of one op are in no order."""
        return self.span(owner_of(first)).last < self.span(owner_of(second)).first

    def live_span(self, definition: Value, reader: Operation) -> Span:
        """Covers every op that might run after the definition and before a read of it."""
        span = self.span(reader)
        for _, region, op in _regions_around(reader.block):
            if len(region.blocks) > 1 or (repeats(op) and not region.contains(definition)):
                span = self.span(op)
        start = self.span(owner_of(definition)).first
        return span.joined(Span(start, start))

    def happens_before(self, first: Operation, second: Operation) -> bool:
        """Whether `first`, or an op around it, has finished whenever `second` starts."""
        op: Operation | None = first
        while op is not None and not (op is not second and op.regions and op.contains(second)):
            if self._dominance.precedes(op, second):
                return True
            op = op.parent
        return False

    def are_exclusive(self, first: Operation, second: Operation) -> bool:
        """Whether they lie in different branches of one conditional."""
        for _, region, op in _regions_around(first.block):
            if op is not second and op.contains(second):
                return isinstance(op, RegionBranch) and not isinstance(op, Loop) and not region.contains(second)
        return False

    def may_repeat(self, reader: Operation, writer: Operation, definition: Value) -> bool:
        """Whether the two may take turns while the definition stays the same, so that their order tells nothing."""
        for block, region, op in _regions_around(reader.block):
            is_defined_inside = region.contains(definition)
            if len(region.blocks) > 1 and (other := _block_in(region, writer.block)):
                barrier = _block_in(region, definition.block)
                if other in blocks_after(block, barrier) and block in blocks_after(other, barrier):
                    return True
            if is_defined_inside:
                break
            if repeats(op) and op.contains(writer):
                return True
        return False

    def may_intervene(self, writer: Operation, definition: Value, reader: Operation) -> bool:
        """Whether the writer may run once the definition is complete, and so on the way to the reader."""
        if (producer := definition.producer) is not None:
            is_part_of_it = producer is not writer and producer.contains(writer)
            return not is_part_of_it and not self.happens_before(writer, producer)
        home = definition.block
        assert home is not None
        writing, reading = _block_in(home.region, writer.block), _block_in(home.region, reader.block)
        if writing is None or writing is home:
            return writing is home
        return reading is None or reading is writing or reading in blocks_after(writing, home)
