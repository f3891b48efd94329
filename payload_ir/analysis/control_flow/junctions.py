"""How values reach block arguments and the results of region ops, by MLIR's branch and region branch interfaces.

A *junction* is a place where such values meet. Its *senders* are the ops with successor operands, its *receivers* are
the successor inputs, and a *slot* is one position in all of these lists.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from payload_ir.analysis.control_flow.dominance import reverse_post_order
from payload_ir.ir.graph import Block, Operation, Use, Value, types_of
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.interfaces import Branch, Flow, Loop, RegionBranch, carried_flows
from payload_ir.schema.traits import Terminator


class Sender(NamedTuple):
    """An op that passes some of its operands to a junction."""

    op: Operation
    edge: int | None
    """The index of the successor, for a branch."""
    positions: range

    @property
    def passed(self) -> tuple[Value, ...]:
        return self.op.operands[self.positions.start : self.positions.stop]


@dataclass(eq=False)
class Junction:
    """Every sender passes a value for each position, and each list of receivers may get them.

    An `scf.for` has one junction: the op and its terminator send, the iteration arguments and the results receive.
    """

    site: Block | Operation
    senders: list[Sender]
    receivers: list[Sequence[Value]]

    @property
    def slots(self) -> list[Slot]:
        return [Slot(self, position) for position in range(len(self.receivers[0]))]

    @property
    def op(self) -> Operation:
        """The op with the regions, or the first op of the block."""
        found = self.site if isinstance(self.site, Operation) else self.site.first
        assert found is not None
        return found


class Slot(NamedTuple):
    """One position of a junction."""

    junction: Junction
    position: int

    @property
    def receivers(self) -> list[Value]:
        return [values[self.position] for values in self.junction.receivers]

    def passed_by(self, sender: Sender) -> Value:
        return sender.op.operands[sender.positions[self.position]]


def _junction_of(block: Block) -> Junction | None:
    """None unless branches lead to the block, and all say what they pass."""
    edges = block.incoming
    senders = [Sender(op, edge, op.passed_positions(edge)) for op, edge in edges if isinstance(op, Branch)]
    return Junction(block, senders, [block.arguments]) if edges and len(senders) == len(edges) else None


def _flows_of(op: Operation) -> Iterable[Flow]:
    """A parallel loop has none, as it combines what its iterations give instead of passing it on."""
    if isinstance(op, Loop) and op.is_parallel:
        return ()
    if isinstance(op, RegionBranch):
        return op.flows()
    return carried_flows(op) if isinstance(op, Loop) and _carries_values(op) else ()


def _carries_values(loop: Loop) -> bool:
    """Whether the inits, iter_args, yielded values and results of a loop pair up, as in `scf.for`."""
    if [len(region.blocks) for region in loop.regions] != [1]:
        return False
    last, inits = loop.regions[0].entry.last, [loop.operands[position] for position in loop.init_positions]
    return isinstance(last, Terminator) and all(
        types_of(values) == types_of(inits) for values in (loop.iter_args, last.operands, loop.results)
    )


def _junctions_of(op: Operation) -> list[Junction]:
    """Flows that share a sender or a receiver make one junction. Those that pass nothing are left out."""
    found: list[Junction] = []
    for flow in _flows_of(op):
        if not flow.inputs:
            continue
        sender, inputs = Sender(flow.source, None, flow.positions), tuple(flow.inputs)
        linked = [each for each in found if sender in each.senders or inputs in each.receivers]
        senders = dict.fromkeys([*(other for each in linked for other in each.senders), sender])
        receivers = dict.fromkeys([*(other for each in linked for other in each.receivers), inputs])
        found = [each for each in found if each not in linked] + [Junction(op, list(senders), list(receivers))]
    return found


class ValueFlow:
    """The junctions in the code that can run inside an op. In a function, that leaves out nested functions."""

    def __init__(self, scope: Operation) -> None:
        self.scope = scope
        self.blocks: dict[Block, int] = {}
        self.ops: list[Operation] = []
        """Each after the ops that dominate it and before those inside it."""
        self.rank: dict[Value, int] = {}
        """The order of definition: a value comes after those that dominate it, and a result after the op's regions."""
        self.junctions: dict[Block | Operation, list[Junction]] = {}
        self._visit(scope)
        self.slot_of: dict[Value, Slot] = {receiver: slot for slot in self.slots for receiver in slot.receivers}

    @property
    def slots(self) -> Iterator[Slot]:
        return (slot for each in self.junctions.values() for junction in each for slot in junction.slots)

    def slots_sent(self) -> dict[Use, Slot]:
        """The slot to which each operand of a sender goes."""
        pairs = ((slot, sender) for slot in self.slots for sender in slot.junction.senders)
        return {Use(sender.op, sender.positions[slot.position]): slot for slot, sender in pairs}

    def live_senders(self, junction: Junction) -> list[Sender]:
        """Those that can run, in an order that does not depend on the history of the IR."""
        places = ((self.blocks.get(sender.op.block), sender) for sender in junction.senders if sender.op.block)
        ranked = [(rank, sender.edge or 0, sender) for rank, sender in places if rank is not None]
        return [sender for *_, sender in sorted(ranked, key=lambda entry: entry[:2])]

    def inputs(self, slot: Slot) -> list[Value]:
        return [slot.passed_by(sender) for sender in self.live_senders(slot.junction)]

    def _visit(self, parent: Operation) -> None:
        for block in (block for region in parent.regions for block in reverse_post_order(region)):
            self.blocks[block] = len(self.blocks)
            if block.arguments and (junction := _junction_of(block)):
                self.junctions[block] = [junction]
            self._define(block.arguments)
            for op in block.ops:
                self.ops.append(op)
                if op.regions and not (isinstance(op, FunctionLike) and isinstance(self.scope, FunctionLike)):
                    if junctions := _junctions_of(op):
                        self.junctions[op] = junctions
                    self._visit(op)
                self._define(op.results)

    def _define(self, values: Sequence[Value]) -> None:
        for value in values:
            self.rank[value] = len(self.rank)
