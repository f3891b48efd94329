"""What a single op does with buffers, as its effects and interfaces say."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import AnyMemRefType, element_type
from payload_ir.schema import FREE, READ, WRITE, ConditionalFree, Effect, Op, RegionBranch, SelectLike, View
from payload_ir.schema.effects import Access


def is_buffer(value: Value) -> bool:
    return isinstance(value.type, AnyMemRefType)


def holds_buffers(value: Value) -> bool:
    return isinstance(value.type, AnyMemRefType) and isinstance(value.type.element, AnyMemRefType)


def buffers_among(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if isinstance(value.type, AnyMemRefType)]


def accessed(op: Operation, access: Access) -> list[Value]:
    """The buffers on which the op itself is known to have an effect."""
    effects = op.effects() if isinstance(op, Op) else None
    return [effect.value for effect in effects or () if effect.access & access and effect.value is not None]


def freed_by(op: Operation) -> list[Value]:
    """The buffers that the op may free."""
    return [buffer for buffer, _ in op.entries] if isinstance(op, ConditionalFree) else accessed(op, FREE)


def only_frees(op: Operation) -> bool:
    """Whether the op frees its one operand and does nothing else, as `memref.dealloc` does."""
    if not isinstance(op, Op) or len(op.operands) != 1 or op.results or op.regions:
        return False
    return list(op.effects() or ()) == [Effect(FREE, op.operands[0])]


def stored_by(op: Operation) -> list[Value]:
    """The operands that the op may put into memory: those that could be elements of a buffer that it writes."""
    elements = [element_type(target.type) for target in accessed(op, WRITE)]
    return [operand for operand in op.operands if operand.type in elements]


def loaded_from(value: Value) -> list[Value]:
    """The buffers of which a result may be an element."""
    read = accessed(value.producer, READ) if value.producer else ()
    return [buffer for buffer in read if element_type(buffer.type) is value.type]


def viewed(buffer: Value) -> Value | None:
    """The buffer of which this one is a view, if it is one."""
    op = buffer.producer
    return op.viewed if isinstance(op, View) and buffer.position == 0 and is_buffer(op.viewed) else None


def without_views(buffer: Value) -> Value:
    """The buffer at the start of a chain of views and casts."""
    seen = set()  # in unreachable code, a view can be of itself
    while (source := viewed(buffer)) is not None and source not in seen:
        seen.add(buffer := source)
    return buffer


def shifts_address(op: Operation) -> bool:
    """Whether the op is a view whose aligned pointer may not be that of its allocation."""
    return isinstance(op, View) and op.shifts_address


def choices(result: Value) -> Sequence[Value]:
    """The operands one of which a result is, for an op without regions that only chooses. Otherwise none."""
    op = result.producer
    if isinstance(op, SelectLike):
        return op.true_value, op.false_value
    if isinstance(op, RegionBranch) and not op.regions:
        pairs = (pair for flow in op.flows() for pair in zip(flow.passed, flow.inputs, strict=True))
        return [operand for operand, receiver in pairs if receiver is result]
    return ()
