"""The code that takes the place of allocations and of their frees."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from payload_ir.analysis.buffers.arenas import PLANNED
from payload_ir.dialects import arith
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import MemRefType, i64
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.allocation.byte_views import Allocating, view_instead
from payload_ir.transforms.allocation.planning.plan import PlannedBuffer
from payload_ir.transforms.building.arith import all_of, index_constant
from payload_ir.transforms.building.control import only_if
from payload_ir.transforms.deallocation.guards import address_of


def replace_by_views(rewriter: Rewriter, buffer: PlannedBuffer, arena: Value, numbers: Iterator[int]) -> None:
    size, views = buffer.size // buffer.slots, {}
    for op, held in buffer.held.items():
        assert isinstance(op, Allocating)
        builder = rewriter.before(op)
        slots = [index_constant(builder, buffer.offset + slot * size) for slot in range(len(held) + 1)]
        offset = _free_slot(builder, arena, slots, size, held) if held else slots[0]
        views[op] = view_instead(builder, op, arena, offset, {PLANNED: IntegerAttr(next(numbers), i64)})
    for op, view in views.items():  # only now, as one's result may be among what is held at the next
        rewriter.replace(op, [view])


def _free_slot(builder: Builder, arena: Value, slots: list[Value], size: int, held: Sequence[Value]) -> Value:
    """The first that none of the values lies in. There is one slot more than there are values."""
    offsets, length = [_offset_in(builder, arena, value) for value in held], index_constant(builder, size)
    chosen = slots[-1]
    for slot in reversed(slots[:-1]):
        distances = [builder.value(arith.SubI(lhs=offset, rhs=slot)) for offset in offsets]
        is_free = all_of(builder, [_is_beyond(builder, distance, length) for distance in distances])
        chosen = builder.value(arith.Select(condition=is_free, true_value=slot, false_value=chosen))
    return chosen


def free_unless_planned(rewriter: Rewriter, dealloc: Operation, arenas: Iterable[Value]) -> None:
    """For a join of planned buffers with others, where only the address shows which it holds.

    dealloc %joined    ->    if (address(%joined) is outside %arena) { dealloc %joined }
    """
    builder, outside = rewriter.before(dealloc), []
    for arena in arenas:
        offset = _offset_in(builder, arena, dealloc.operands[0])
        outside.append(_is_beyond(builder, offset, index_constant(builder, arena.type_as(MemRefType).shape[0])))
    only_if(builder, all_of(builder, outside)).move(dealloc)


def _offset_in(builder: Builder, arena: Value, buffer: Value) -> Value:
    return builder.value(arith.SubI(lhs=address_of(builder, buffer), rhs=address_of(builder, arena)))


def _is_beyond(builder: Builder, offset: Value, length: Value) -> Value:
    """Read as unsigned, a negative offset is beyond as well."""
    return builder.value(arith.CmpI(predicate="uge", lhs=offset, rhs=length))
