"""Whether fusing two loops keeps the order of two accesses that may meet."""

from __future__ import annotations

from payload_ir.analysis.buffers import viewed
from payload_ir.analysis.buffers.dependences import Conflict, Touch
from payload_ir.analysis.indices.footprints import Sweep, are_disjoint
from payload_ir.analysis.indices.trip_counts import trip_count
from payload_ir.dialects import vector
from payload_ir.dialects.memref.accesses import ElementAccess
from payload_ir.dialects.shaped.slices import Slice, Subset
from payload_ir.ir.graph import Value
from payload_ir.schema import (
    Loop,
    View,
)
from payload_ir.schema.mixed import Mixed, constant_int


def keeps_its_order(conflict: Conflict, first: Loop, second: Loop) -> bool:
    """Whether it is safe to run each iteration of `second` right after that of `first`, which has the same bounds.

    It is if the two accesses never meet in different iterations. In sequential loops they may, as long as that of
    the first loop still comes first.
    """
    bounds = first.bounds or ()
    if trip_count(first).at_most_once:
        return True
    one, other = _enclosing_box(conflict[0], first), _enclosing_box(conflict[1], second)
    if one is None or other is None or one[0] is not other[0]:
        return False
    counters = zip(first.induction_variables, second.induction_variables, bounds, strict=True)
    return Sweep([first], one[1]).keeps_pace_with(second, other[1]) or all(
        _are_apart_across_iterations(other[1], one[1], theirs, ours, step)
        and (not first.is_parallel or _are_apart_across_iterations(one[1], other[1], ours, theirs, step))
        for ours, theirs, (_, _, step) in counters
    )


def _enclosing_box(touch: Touch, loop: Loop) -> tuple[Value, Slice] | None:
    """A buffer from outside the loop, and a box in it that holds the access."""
    op, buffer, box = touch.op, touch.buffer, None
    if isinstance(op, ElementAccess):
        box = Slice.of(op.indices, [1] * len(op.indices))
    elif isinstance(op, vector.Transfer):
        box = op.subset
    while buffer is not None and loop.contains(buffer):
        view = buffer.producer
        if not isinstance(view, View) or not view.stays_inside:
            return None
        box = view.slice if isinstance(view, Subset) and view.slice.has_unit_strides else None
        buffer = viewed(buffer)
    return None if buffer is None or box is None else (buffer, box)


def _are_apart_across_iterations(
    earlier: Slice, later: Slice, early_counter: Value, late_counter: Value, step: Mixed
) -> bool:
    gap = constant_int(step) or 1
    return are_disjoint(earlier, later, lambda facts: facts.at_most(early_counter, late_counter, gap))
