"""The buffers that may be used or freed where their function does not show it, and so can't be planned."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from payload_ir.analysis.buffers import AliasAnalysis, FunctionSummaries, is_buffer
from payload_ir.analysis.buffers.accesses import only_frees
from payload_ir.analysis.buffers.dma import waits_for
from payload_ir.analysis.buffers.frees import frees_only_new
from payload_ir.analysis.buffers.summaries import MANUAL
from payload_ir.dialects import memref, scf
from payload_ir.ir.caching import cached_property
from payload_ir.ir.graph import Operation, UnregisteredOp, Use, Value
from payload_ir.ir.reachability import explore
from payload_ir.schema import AsyncStart, Terminator
from payload_ir.schema.functions import CallLike
from payload_ir.schema.traits import has_no_effects


class Escape(NamedTuple):
    reason: str
    op: Operation


def find_escapes(aliasing: AliasAnalysis, summaries: FunctionSummaries) -> dict[Value, Escape]:
    """For each buffer that flows into an escape, the first such escape."""
    return _Search(aliasing, summaries).spread()


def parents_within(function: Operation, op: Operation) -> Iterator[Operation]:
    """The ops around the op, innermost first."""
    return takewhile(lambda parent: parent is not function, op.ancestors())


class _Search:
    def __init__(self, aliasing: AliasAnalysis, summaries: FunctionSummaries) -> None:
        self._aliasing, self._summaries, self._function = aliasing, summaries, aliasing.flow.scope

    def spread(self) -> dict[Value, Escape]:
        escapes: dict[Value, Escape] = {}

        def unmarked_sources(value: Value) -> list[Value]:
            return [source for source in self._aliasing.sources(value) if source not in escapes]

        for value, escape in self._direct_escapes():
            if value not in escapes:
                escapes |= dict.fromkeys(explore([value], unmarked_sources), escape)
        return escapes

    def _direct_escapes(self) -> Iterator[tuple[Value, Escape]]:
        flow = self._aliasing.flow
        senders = {sender.op for each in flow.junctions.values() for junction in each for sender in junction.senders}
        for op in flow.ops:
            if followed := [operand for operand in op.operands if operand in self._aliasing.definitions]:
                for value, reason in self._escapes_through(op, followed, is_sender=op in senders):
                    yield value, Escape(reason, op)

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
        for end in (parent for parent in parents_within(self._function, op) if isinstance(parent, Terminator)):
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
        for parent in parents_within(self._function, op):
            if isinstance(parent, UnregisteredOp):
                return f"it is used inside '{parent.name}', whose region might run later"
        if is_sender or op.next is not None:
            return None
        if op.parent is self._function and not op.successors:
            return "it is returned"
        return f"it leaves through '{op.name}'"
