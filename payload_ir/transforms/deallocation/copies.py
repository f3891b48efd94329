"""The clone strategy: a block argument or region result that would own its buffer gets a copy, and so needs no flag.

That is allowed only where the program can't tell the copy from the original.

    cf.br ^join(%a)    ->    %copy = bufferization.clone %a
                             cf.br ^join(%copy)
"""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from payload_ir.analysis.buffers import FunctionSummaries, Origin, accessed, is_buffer
from payload_ir.analysis.control_flow.junctions import Junction, Sender, Slot
from payload_ir.analysis.control_flow.op_order import OpOrder
from payload_ir.dialects import bufferization, ub
from payload_ir.ir.caching import cached_property
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, MemRefType, StridedLayout
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import FREE, READ, WRITE, Op, ReturnLike, View
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.transforms.deallocation.ownership import Ownership

_SHARED = Origin.ARGUMENT | Origin.GLOBAL | Origin.UNKNOWN
_NEVER = -1


class Copy(NamedTuple):
    slot: Slot
    sender: Sender

    @property
    def source(self) -> Value:
        return self.slot.passed_by(self.sender)


class _Usage(NamedTuple):
    """The last times at which buffers may be accessed, and what else is done with them."""

    read: int = _NEVER
    written: int = _NEVER
    returned: bool = False
    inspected: bool = False


def _joined(usages: Iterable[_Usage]) -> _Usage:
    return _Usage._make(map(max, zip(_Usage(), *usages, strict=True)))


def _can_clone(type: Type) -> bool:
    """A clone is contiguous, so its type has to allow that."""
    if not isinstance(type, MemRefType) or type.layout is None:
        return True
    layout, dense = type.strided, StridedLayout.row_major(type.shape)
    if layout is None:
        return False
    pairs = zip((layout.offset, *layout.strides), (dense.offset, *dense.strides), strict=True)
    return all(stated in (DYNAMIC, actual) for stated, actual in pairs)


class Copies:
    """The copies that a function would need."""

    def __init__(self, ownership: Ownership, summaries: FunctionSummaries) -> None:
        self._ownership = ownership
        self._aliasing = ownership.aliasing
        self._summaries = summaries
        sent = (Copy(slot, by) for slot in ownership.owning for by in ownership.flow.live_senders(slot.junction))
        self.needed = [copy for copy in sent if not _is_made(copy)]

    def insert(self, rewriter: Rewriter) -> None:
        for copy in self.needed:
            clone = rewriter.before(copy.sender.op).value(bufferization.Clone.of(copy.source))
            rewriter.set_operand(copy.sender.op, copy.sender.positions[copy.slot.position], clone)

    def is_in_loop(self, copy: Copy) -> bool:
        return self._order.is_in_loop(copy.sender.op)

    def objection(self, copy: Copy) -> Refusal | None:
        """Why the copy would change the program's meaning, if it would."""
        if (reason := self._difference(copy)) is None:
            return None
        refusal = Refusal(f"a copy of the buffer passed here could be told from it: {reason}", copy.sender.op.location)
        return refusal.note("the buffer is defined here", copy.source.location).advise(
            "the strategies 'auto' and 'ownership' need no copy"
        )

    def _difference(self, copy: Copy) -> str | None:
        # What lies before another copied slot is compared with all that follows when that slot is checked.
        behind = reachable_from([copy.source], lambda b: () if self._is_copied(b) else self._aliasing.sources(b))
        is_shared = any(self._aliasing.definitions[buffer].origin & _SHARED for buffer in behind)
        now = self._time_after(copy.slot.junction)
        clone = _joined(self._usage_from[receiver] for receiver in copy.slot.receivers)
        source = _joined(self._other_usages(copy, behind))
        if not _can_clone(copy.source.type):
            return "a copy can't have its layout"
        if clone.inspected:
            return "its address or layout is inspected"
        if any(isinstance(buffer.producer, ub.Poison) for buffer in behind) or (is_shared and self._frees_shared):
            return "it may not be valid here"
        if clone.written >= now and (is_shared or source.read >= now):
            return "it is written afterwards, and the original may be read"
        if clone.read >= now and (source.written >= now or (is_shared and self._shared_write_between(now, clone.read))):
            return "it is read after the original may have been written"
        if clone.returned and (source.returned or (is_shared and self._is_called)):
            return "it is returned to a caller that has the original"
        return None

    def _is_copied(self, buffer: Value) -> bool:
        return self._ownership.slot_of(buffer) in self._ownership.owning

    def _other_usages(self, copy: Copy, behind: dict[Value, None]) -> Iterable[_Usage]:
        """How the original is reached after the junction: from values that stay in scope, or through other slots."""
        junction, receivers = copy.slot.junction, copy.slot.receivers
        for buffer in behind:
            if self._ownership.stays_in_scope(buffer, junction):
                yield self._own_usage[buffer]
                aside = (
                    each for each in self._aliasing.derived(buffer) if each not in behind and each not in receivers
                )
                yield from map(self._usage_from.__getitem__, aside)
        for slot in self._ownership.slots_meeting(copy.slot, copy.sender):
            yield from map(self._usage_from.__getitem__, slot.receivers)

    def _time_after(self, junction: Junction) -> int:
        span = self._order.times[junction.op]
        is_passed_at_end = junction.site is junction.op and not self._order.is_in_loop(junction.op)
        return span.stop if is_passed_at_end else span.start

    def _shared_write_between(self, start: int, read: int) -> bool:
        """The op that reads does not count: its input and its output are assumed not to overlap."""
        first = bisect_left(self._shared_writes, start, key=lambda span: span[-1])
        return first < len(self._shared_writes) and self._shared_writes[first].start < read

    @cached_property
    def _order(self) -> OpOrder:
        return OpOrder(self._aliasing.flow.scope)

    @cached_property
    def _is_called(self) -> bool:
        function = self._aliasing.flow.scope
        return isinstance(function, FunctionLike) and self._summaries.is_referenced(function)

    @cached_property
    def _frees_shared(self) -> bool:
        freed = (buffer for op in self._aliasing.flow.ops for buffer, _ in self._summaries.frees(op))
        return any(self._aliasing.origins(buffer) & _SHARED for buffer in freed)

    @cached_property
    def _shared_writes(self) -> list[range]:
        """When memory that the function shares with others may be written, in order."""

        def writes_shared(op: Operation) -> bool:
            written = op.operands if _is_opaque(op) else accessed(op, WRITE)
            return isinstance(op, CallLike) or any(
                is_buffer(b) and self._aliasing.origins(b) & _SHARED for b in written
            )

        spans = (self._order.times[op] for op in self._aliasing.flow.ops if writes_shared(op))
        return sorted(spans, key=lambda span: span[-1])

    @cached_property
    def _own_usage(self) -> dict[Value, _Usage]:
        spans = self._order.times
        return {
            buffer: _joined(self._use(op, buffer, spans[op][-1]) for op in buffer.users if op in spans)
            for buffer in self._aliasing.definitions
        }

    def _use(self, op: Operation, buffer: Value, time: int) -> _Usage:
        if isinstance(op, ReturnLike) and op.parent is self._aliasing.flow.scope:
            return _Usage(read=time, returned=True)
        if _is_opaque(op):
            return _Usage(time, time, inspected=not is_buffer(buffer))
        is_reallocated = bool(op.results) and buffer in accessed(op, FREE)
        needs_layout = isinstance(op, View) and not op.stays_inside
        return _Usage(
            read=time if is_reallocated or buffer in accessed(op, READ) else _NEVER,
            written=time if buffer in accessed(op, WRITE) else _NEVER,
            inspected=needs_layout or "alignment" in op.attributes or not is_buffer(buffer),
        )

    @cached_property
    def _usage_from(self) -> dict[Value, _Usage]:
        """The usage of each buffer together with all that it flows into."""
        usages = dict(self._own_usage)
        pending, queued = deque(reversed(usages)), set(usages)
        while pending:
            queued.remove(buffer := pending.popleft())
            for source in self._aliasing.sources(buffer):
                before, usages[source] = usages[source], _joined([usages[source], usages[buffer]])
                if usages[source] != before and source not in queued:
                    queued.add(source)
                    pending.append(source)
        return usages


def _is_opaque(op: Operation) -> bool:
    return not isinstance(op, Op) or op.effects() is None


def _is_made(copy: Copy) -> bool:
    source = copy.source
    return (
        isinstance(source.producer, bufferization.Clone) and source.has_one_use and source.block is copy.sender.op.block
    )
