"""Gives an allocation whose size varies by iteration its largest size, so that it can be hoisted."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from math import prod

from payload_ir.analysis.buffers.summaries import MANUAL
from payload_ir.dialects import arith, memref
from payload_ir.ir.data_layout import layout_of
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Loop
from payload_ir.schema.mixed import Mixed, merge_mixed
from payload_ir.transforms.allocation.byte_views import (
    MALLOC_ALIGNMENT,
    MOST_BYTES_ON_STACK,
    bytes_type,
    room_for,
    view_instead,
)
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import index_constant

_Plain = memref.Alloc | memref.Alloca


def enlarge(rewriter: Rewriter, op: _Plain, loops: Sequence[Loop]) -> _Plain:
    """Gives the new allocation, whose size is the same throughout as many of the loops as can be, innermost first.

    for %i {                           for %i {
      %n = min(8, ...)         ->        %n = min(8, ...)
      %a = alloc(%n) : f32               %bytes = alloc : memref<32xi8>
                                         %a = view %bytes[0][%n]
    """
    for loop in reversed(loops):
        with suppress(Refusal), rewriter.transaction():
            size, alignment = _largest_room(rewriter, op, loop)
            if isinstance(op, memref.Alloca) and (isinstance(size, Value) or size > MOST_BYTES_ON_STACK):
                raise Refusal("it might not fit on the stack", op.location)
            length, sizes = (size, []) if isinstance(size, int) else (DYNAMIC, [size])
            builder = rewriter.before(op)
            whole = builder.insert(type(op).of(bytes_type(length, op.type.memory_space), sizes, alignment))
            if MANUAL in op.attributes:
                rewriter.set_attribute(whole, MANUAL, op.attributes[MANUAL])
            rewriter.replace(op, [view_instead(builder, op, whole.results[0], index_constant(builder, 0), {})])
            return whole
    raise Refusal("its size has no bound in any of the loops", op.location)


def _largest_room(rewriter: Rewriter, op: _Plain, loop: Loop) -> tuple[Mixed, int]:
    """The bytes and their alignment. Bytes that are no constant are computed before the loop."""
    with suppress(Refusal):
        return room_for(op)
    if op.type.layout is not None or (element := layout_of(op.type.element)) is None:
        raise Refusal("its size in bytes is not known", op.location)
    builder = rewriter.before(loop)

    def bound_of(size: Mixed) -> Mixed:
        if isinstance(size, int) or not loop.contains(size):
            return size
        if (bound := shapes.largest(builder, size, lambda value: not loop.contains(value))) is None:
            raise Refusal("its size has no bound", op.location)
        return bound

    bounds = [bound_of(size) for size in merge_mixed(op.type.shape, op.dynamic_sizes)]
    if not (factors := [bound for bound in bounds if isinstance(bound, Value)]):
        raise Refusal("the bound on its size is too large to set aside", op.location)
    total = index_constant(builder, element.stride * prod(bound for bound in bounds if isinstance(bound, int)))
    for factor in factors:
        total = builder.value(arith.MulI(lhs=total, rhs=factor))
    return total, max(op.alignment or 1, element.alignment, MALLOC_ALIGNMENT)
