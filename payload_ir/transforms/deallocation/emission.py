"""Turns a plan into code. Flags and addresses are passed only where some deallocation depends on them."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import reduce

from payload_ir.analysis.buffers import (
    AliasAnalysis,
    FunctionSummaries,
    is_buffer,
    shifts_address,
    viewed,
    without_views,
)
from payload_ir.analysis.control_flow.junctions import Junction, Sender, Slot
from payload_ir.dialects import arith, memref
from payload_ir.ir.caching import cached_property
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import i1, index
from payload_ir.rewriting.analyses import CachedSymbols
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import GlobalBuffer, SelectLike
from payload_ir.schema.functions import CallLike
from payload_ir.transforms.building.arith import bool_constant, number_constant
from payload_ir.transforms.deallocation.conditions import Comparison, Condition, Flag
from payload_ir.transforms.deallocation.guards import address_of, free_if
from payload_ir.transforms.deallocation.placement import DeallocationPlan
from payload_ir.transforms.deallocation.reallocation import replace_by_copy
from payload_ir.transforms.deallocation.rewiring import NewSlot, add_slots


def carry_out(
    rewriter: Rewriter, plan: DeallocationPlan, aliasing: AliasAnalysis, summaries: FunctionSummaries
) -> None:
    emitter = _Emitter(rewriter, plan, aliasing, summaries)
    guards = [None if free.condition is True else emitter.value(free.condition, free.before) for free in plan.frees]
    additions = emitter.finish()
    # Only now, so that no address is taken from a buffer that has just been freed.
    for free, guard in zip(plan.frees, guards, strict=True):
        builder = rewriter.before(free.before)
        builder.location = free.buffer.location
        if guard is None:
            builder.insert(memref.Dealloc(memref=free.buffer))
        else:
            free_if(builder, guard, free.buffer)
    add_slots(rewriter, additions)
    for realloc in plan.copied_reallocs:
        replace_by_copy(rewriter, realloc)


class _Emitter:
    def __init__(
        self, rewriter: Rewriter, plan: DeallocationPlan, aliasing: AliasAnalysis, summaries: FunctionSummaries
    ) -> None:
        self._rewriter = rewriter
        self._plan = plan
        self._aliasing = aliasing
        self._summaries = summaries
        self._symbols = rewriter.analyses[CachedSymbols]
        self._conditions: dict[tuple[Operation, Condition], Value] = {}
        self._addresses: dict[tuple[Operation, Value | str], Value] = {}
        self._new_slots: dict[tuple[Slot, Type], NewSlot] = {}
        self._chosen_addresses: dict[Value, Value] = {}
        self._pending: deque[Callable[[], None]] = deque()
        """Work that would otherwise recurse along chains of values."""

    def value(self, condition: Condition, before: Operation) -> Value:
        if (before, condition) not in self._conditions:
            self._conditions[before, condition] = self._evaluate(condition, before)
        return self._conditions[before, condition]

    def finish(self) -> dict[Junction, list[NewSlot]]:
        while self._pending:
            self._pending.popleft()()
        additions: dict[Junction, list[NewSlot]] = {}
        for (slot, _), new in sorted(self._new_slots.items(), key=lambda item: (item[0][0].position, str(item[0][1]))):
            additions.setdefault(slot.junction, []).append(new)
        return additions

    def _evaluate(self, condition: Condition, before: Operation) -> Value:
        builder = self._rewriter.before(before)
        if isinstance(condition, bool):
            return bool_constant(builder, condition)
        if isinstance(condition, Flag):
            return self._passed_beside(condition.receiver, i1, self._flag_sent)
        if isinstance(condition, Comparison):
            one, other = self._address(condition.buffer, before), self._address(condition.other, before)
            return builder.value(arith.CmpI(predicate="eq" if condition.same else "ne", lhs=one, rhs=other))
        kind = arith.AndI if condition.needs_all else arith.OrI
        parts = [self.value(part, before) for part in condition.parts]
        return reduce(lambda lhs, rhs: builder.value(kind(lhs=lhs, rhs=rhs)), parts)

    def _passed_beside(self, receiver: Value, type: Type, send: Callable[[Slot, Sender], Value]) -> Value:
        """A new block argument or result beside a buffer's own, for which each sender passes what `send` gives."""
        slot = self._aliasing.flow.slot_of[receiver]
        if (slot, type) not in self._new_slots:
            self._new_slots[slot, type] = NewSlot.of(slot.junction, type)
            self._pending.append(lambda: self._fill(slot, type, send))
        return self._new_slots[slot, type].stand_ins[slot.receivers.index(receiver)]

    def _fill(self, slot: Slot, type: Type, send: Callable[[Slot, Sender], Value]) -> None:
        sent = self._new_slots[slot, type].sent
        sent |= {sender: send(slot, sender) for sender in self._aliasing.flow.live_senders(slot.junction)}
        for unreachable in slot.junction.senders:
            if unreachable not in sent:
                sent[unreachable] = number_constant(self._rewriter.before(unreachable.op), 0, type)

    def _flag_sent(self, slot: Slot, sender: Sender) -> Value:
        return self.value(self._plan.flags[slot, sender], sender.op)

    # Addresses

    def _address(self, buffer: Value | str, before: Operation) -> Value:
        """A number that all parts of one allocation share."""
        subject = buffer if isinstance(buffer, str) else without_views(buffer)
        if (before, subject) not in self._addresses:
            builder = self._rewriter.before(before)
            root = self._global(builder, subject, before) if isinstance(subject, str) else subject
            found = self._tracked_address(root) if root in self._shifted else address_of(builder, root)
            self._addresses[before, subject] = found
        return self._addresses[before, subject]

    def _global(self, builder: Builder, name: str, user: Operation) -> Value:
        definition = self._symbols.resolve(user, name)
        if not isinstance(definition, GlobalBuffer):
            raise Refusal(f"a buffer has to be compared with @{name}, which is no global buffer", user.location)
        return builder.value(definition.access())

    @cached_property
    def _shifted(self) -> set[Value]:
        """The buffers whose own address may not be that of their allocation."""
        return set(self._aliasing.downstream(*filter(self._is_shifted_from_source, self._aliasing.definitions)))

    def _is_shifted_from_source(self, buffer: Value) -> bool:
        op = buffer.producer
        if isinstance(op, CallLike):
            returned = self._summaries.of_call(op).results[buffer.position]
            return returned.shifted and bool(returned.arguments or returned.globals or returned.earlier_results)
        return op is not None and viewed(buffer) is not None and shifts_address(op)

    def _tracked_address(self, root: Value) -> Value:
        """The address of the allocation behind a buffer that may be shifted. It is passed along with the buffer."""
        if root in self._aliasing.flow.slot_of:
            return self._passed_beside(root, index, lambda slot, by: self._address(slot.passed_by(by), by.op))
        if root not in self._chosen_addresses:
            self._chosen_addresses[root] = self._choose_address(root)
        return self._chosen_addresses[root]

    def _choose_address(self, root: Value) -> Value:
        op = root.producer
        if isinstance(op, SelectLike):
            return self._choice(self._rewriter.before(op), op.condition, op.true_value, op.false_value)
        if not isinstance(op, CallLike) or self._is_shifted_from_source(root):
            raise Refusal(
                "this may be a 'memref.view' of another buffer, so its address does not show who owns it", root.location
            )
        builder = self._rewriter.after(op)
        own = address = address_of(builder, root)
        for argument in filter(self._shifted.__contains__, self._aliasing.sources(root)):
            if argument.producer is not op:
                is_returned = builder.value(arith.CmpI(predicate="eq", lhs=own, rhs=address_of(builder, argument)))
                address = self._choice(builder, is_returned, argument, address)
        return address

    def _choice(self, builder: Builder, condition: Value, *arms: Value) -> Value:
        """Selects between addresses. An arm that is a buffer gets its address later."""
        unknown = Value(index)
        choice = builder.insert(arith.Select(condition=condition, true_value=unknown, false_value=unknown))

        def complete() -> None:
            addresses = [self._address(arm, choice) if is_buffer(arm) else arm for arm in arms]
            self._rewriter.modify(choice, operands=[condition, *addresses])

        self._pending.append(complete)
        return choice.results[0]
