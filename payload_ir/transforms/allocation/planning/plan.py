"""What planning decides for one function."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from payload_ir.ir.diagnostics import Diagnostic
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.schema.functions import FunctionLike

ArenaKind = Literal["heap", "stack", "global", "argument"]


class PlannedBuffer(NamedTuple):
    """A range of an arena's bytes, with the allocations that get it."""

    op: Operation
    """The allocation, or the largest of several."""
    type: Type
    offset: int
    size: int
    """Of all its slots together."""
    slots: int
    """More than one if an allocation may run while an earlier buffer in this range is alive."""
    held: dict[Operation, list[Value]]
    """For each allocation, the values that may be in a slot when it runs."""
    alive: list[range]
    """Time counts the allocations of the function, in the order of the program."""


class ArenaPlan(NamedTuple):
    scope: Operation
    """The function, or a parallel loop, of which each iteration has such an arena."""
    kind: ArenaKind
    memory_space: Attribute | None
    size: int
    alignment: int
    buffers: list[PlannedBuffer]
    peak: list[PlannedBuffer]
    """The heaviest set that was found of buffers that are all alive at once."""
    bytes_apart: int
    """The sum over all its allocations."""

    @property
    def lower_bound(self) -> int:
        return sum(buffer.size for buffer in self.peak)


class MemoryPlan(NamedTuple):
    function: FunctionLike
    arenas: list[ArenaPlan]
    unplanned: list[Diagnostic]
    """For each allocation that stays, a remark with the reason."""


@dataclass
class PlanObservers:
    """Who is told of each plan that has been carried out. A rewriter has one, as a `memo`."""

    callbacks: list[Callable[[MemoryPlan], None]] = field(default_factory=list)
