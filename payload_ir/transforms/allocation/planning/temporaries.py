"""Which allocations of a function can move into an arena, and why the others can't."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from payload_ir.analysis.buffers import AliasAnalysis, FunctionSummaries, Origin, accessed, is_buffer
from payload_ir.analysis.buffers.accesses import only_frees
from payload_ir.analysis.buffers.dma import waits_for
from payload_ir.analysis.buffers.frees import frees_only_new
from payload_ir.analysis.buffers.summaries import MANUAL
from payload_ir.dialects import bufferization, memref, scf
from payload_ir.ir.diagnostics import Diagnostic, Refusal
from payload_ir.ir.graph import Operation, UnregisteredOp, Use, Value
from payload_ir.ir.reachability import explore
from payload_ir.schema import ALLOCATE, AsyncStart, IsolatedFromAbove, Loop, RegionBranch, Terminator
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.schema.traits import has_no_effects
from payload_ir.transforms.allocation.byte_views import Allocating, Room, room_for


class Temporary(NamedTuple):
    op: Allocating
    room: Room
    scope: Operation
    """The innermost parallel loop around it, or else the function."""


class _Escape(NamedTuple):
    reason: str
    op: Operation


class Temporaries:
    """The buffers whose every use the function shows, and whose size has a bound."""

    def __init__(self, aliasing: AliasAnalysis, summaries: FunctionSummaries) -> None:
        self._aliasing, self._summaries, self._function = aliasing, summaries, aliasing.flow.scope
        self._escapes = self._spread_escapes()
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
        for parent in self._parents(op):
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
        loops = (parent for parent in self._parents(op) if isinstance(parent, Loop) and parent.is_parallel)
        room = Room(size, max(alignment, self._alignments.get(buffer, 1)))
        return Temporary(op, room, next(loops, self._function))

    def _parents(self, op: Operation) -> Iterator[Operation]:
        """The ops around it within the function, innermost first."""
        return takewhile(lambda parent: parent is not self._function, op.ancestors())

    def _assumed_alignments(self) -> dict[Value, int]:
        alignments: dict[Value, int] = {}
        for op in self._aliasing.flow.ops:
            if isinstance(op, memref.AssumeAlignment):
                for buffer in self._aliasing.upstream(op.source):
                    alignments[buffer] = max(op.alignment, alignments.get(buffer, 1))
        return alignments

    # Escapes

    def _spread_escapes(self) -> dict[Value, _Escape]:
        """For each buffer that flows into an escape, the first such escape."""
        escapes: dict[Value, _Escape] = {}

        def unmarked_sources(value: Value) -> list[Value]:
            return [source for source in self._aliasing.sources(value) if source not in escapes]

        for value, escape in self._direct_escapes():
            if value not in escapes:
                escapes |= dict.fromkeys(explore([value], unmarked_sources), escape)
        return escapes

    def _direct_escapes(self) -> Iterator[tuple[Value, _Escape]]:
        flow = self._aliasing.flow
        senders = {sender.op for each in flow.junctions.values() for junction in each for sender in junction.senders}
        for op in flow.ops:
            if followed := [operand for operand in op.operands if operand in self._aliasing.definitions]:
                for value, reason in self._escapes_through(op, followed, is_sender=op in senders):
                    yield value, _Escape(reason, op)

    def _escapes_through(self, op: Operation, followed: list[Value], *, is_sender: bool) -> Iterator[tuple[Value, str]]:
        for stored in self._summaries.stores(op, self._aliasing):
            yield stored, "it escapes into memory"
        for freed, _ in self._summaries.frees(op):
            if isinstance(op, CallLike):
                yield freed, "a callee may free it"
            elif not only_frees(op) or MANUAL in op.attributes:
                yield freed, f"it is freed by a '{op.name}' that has to stay"
            elif not frees_only_new(op, freed, self._aliasing):
                yield freed, "the op that frees it may also free a buffer from outside"
        for end in (parent for parent in self._parents(op) if isinstance(parent, Terminator)):
            inner = (value for value in followed if end.parent and end.parent.contains(value))
            yield from ((value, f"it is still used in '{end.name}', where the arena is gone") for value in inner)
        if reason := self._why_lost(op, is_sender):
            yield from ((value, reason) for value in followed)
        elif is_sender:
            unfollowed = (value for value in followed if not is_buffer(value) and not self._serves_only_frees(value))
            yield from ((value, "its address, or a tensor of it, is passed on") for value in unfollowed)
        elif isinstance(op, AsyncStart) and waits_for(op, self._aliasing) is None:
            yield from ((buffer, "a DMA uses it, and may not be over when it is gone") for buffer in op.transferred)

    def _serves_only_frees(self, address: Value) -> bool:
        """As where deallocation passes an address beside a buffer, to compare it with others."""

        def followers(value: Value) -> Iterator[Value]:
            for use in value.uses:
                yield from self._receivers.get(use, use.op.results)

        def is_harmless(use: Use) -> bool:
            op = use.op
            if isinstance(op, scf.If) and not op.results:
                return all(isinstance(it, scf.If | memref.Dealloc) or has_no_effects(it) for it in op.walk())
            return use in self._receivers or (has_no_effects(op) and not op.regions and not isinstance(op, Terminator))

        return all(is_harmless(use) for value in explore([address], followers) for use in value.uses)

    @cached_property
    def _receivers(self) -> dict[Use, list[Value]]:
        return {use: slot.receivers for use, slot in self._aliasing.flow.slots_sent().items()}

    def _why_lost(self, op: Operation, is_sender: bool) -> str | None:
        """Why the later uses of the op's operands can't be followed."""
        for parent in self._parents(op):
            if isinstance(parent, UnregisteredOp):
                return f"it is used inside '{parent.name}', whose region might run later"
        if is_sender or op.next is not None:
            return None
        if op.parent is self._function and not op.successors:
            return "it is returned"
        return f"it leaves through '{op.name}'"
