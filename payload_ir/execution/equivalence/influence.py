"""Which arguments and dynamic sizes can affect the way that an op goes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from payload_ir.dialects import func
from payload_ir.dialects.shaped.sizes import DimLike
from payload_ir.execution.equivalence.sizing import Sizing
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import AnyMemRefType
from payload_ir.schema.interfaces import Branch, Loop, RegionBranch

Knob = Hashable
"""What an input can change: an argument, or a dynamic size of one."""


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
    """The operands that decide which way an op goes: all but the values that a loop carries."""
    if isinstance(op, Loop):
        return [it for at, it in enumerate(op.operands) if at not in op.init_positions]
    return op.operands
