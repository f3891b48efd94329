"""Which allocations of a function can move into an arena, and why the others can't."""

from __future__ import annotations

from typing import NamedTuple

from payload_ir.analysis.buffers import AliasAnalysis, FunctionSummaries, Origin, accessed
from payload_ir.analysis.buffers.accesses import only_frees
from payload_ir.analysis.buffers.summaries import MANUAL
from payload_ir.dialects import bufferization, memref
from payload_ir.ir.diagnostics import Diagnostic, Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.schema import ALLOCATE, IsolatedFromAbove, Loop, RegionBranch
from payload_ir.schema.functions import FunctionLike
from payload_ir.transforms.allocation.byte_views import Allocating, Room, room_for
from payload_ir.transforms.allocation.planning.escapes import find_escapes, parents_within


class Temporary(NamedTuple):
    op: Allocating
    room: Room
    scope: Operation
    """The innermost parallel loop around it, or else the function."""


class Temporaries:
    """The buffers whose every use the function shows, and whose size has a bound."""

    def __init__(self, aliasing: AliasAnalysis, summaries: FunctionSummaries) -> None:
        self._aliasing, self._function = aliasing, aliasing.flow.scope
        self._escapes = find_escapes(aliasing, summaries)
        self._alignments = self._assumed_alignments()
        self.found: list[Temporary] = []
        self.unplanned: list[Diagnostic] = []
        unreachable = [op for op in self._function.walk() if op.block not in aliasing.flow.blocks]
        for op in (*aliasing.flow.ops, *(op for op in unreachable if op.enclosing(FunctionLike) is self._function)):
            for buffer in accessed(op, ALLOCATE):
                try:
                    self.found.append(self._temporary(op, buffer))
                except Refusal as refusal:
                    self.unplanned += refusal.diagnostics

    def frees(self) -> tuple[list[Operation], list[Operation]]:
        """The deallocations that reach only temporaries, and those that may reach another buffer as well."""
        aliasing, planned = self._aliasing, dict.fromkeys(each.op.results[0] for each in self.found)
        others = (
            buffer
            for buffer, definition in aliasing.definitions.items()
            if definition.origin & (Origin.HEAP | Origin.UNKNOWN) and buffer not in planned
        )
        may_be_planned, may_be_other = aliasing.downstream(*planned), aliasing.downstream(*others)
        frees = [op for op in aliasing.flow.ops if only_frees(op) and op.operands[0] in may_be_planned]
        shared = dict.fromkeys(op for op in frees if op.operands[0] in may_be_other)
        return [op for op in frees if op not in shared], list(shared)

    def _temporary(self, op: Operation, buffer: Value) -> Temporary:
        if op.block not in self._aliasing.flow.blocks:
            raise Refusal("nothing reaches its block", op.location)
        if MANUAL in op.attributes:
            raise Refusal(f"it is marked '{MANUAL}'", op.location)
        for parent in parents_within(self._function, op):
            if not isinstance(parent, Loop | RegionBranch):
                raise Refusal(f"it is inside '{parent.name}', whose control flow is not known", op.location)
            if isinstance(parent, IsolatedFromAbove):
                raise Refusal(f"it is inside '{parent.name}', which is isolated from above", op.location)
        if escape := self._escapes.get(buffer):
            raise Refusal(escape.reason, op.location).note(f"see this '{escape.op.name}'", escape.op.location)
        if isinstance(op, memref.Realloc):
            raise Refusal("it is a reallocation to a size without a bound, or of a buffer from outside", op.location)
        if not isinstance(op, memref.Alloc | bufferization.Clone):
            raise Refusal(f"a view can't stand for '{op.name}'", op.location)
        size, alignment = room_for(op)
        loops = (
            parent for parent in parents_within(self._function, op) if isinstance(parent, Loop) and parent.is_parallel
        )
        room = Room(size, max(alignment, self._alignments.get(buffer, 1)))
        return Temporary(op, room, next(loops, self._function))

    def _assumed_alignments(self) -> dict[Value, int]:
        alignments: dict[Value, int] = {}
        for op in self._aliasing.flow.ops:
            if isinstance(op, memref.AssumeAlignment):
                for buffer in self._aliasing.upstream(op.source):
                    alignments[buffer] = max(op.alignment, alignments.get(buffer, 1))
        return alignments
