"""Whether neighbouring iterations of a loop may run their inner loops as one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from payload_ir.analysis.buffers.dependences import Dependences
from payload_ir.analysis.indices.footprints import Access, Meetings
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.reachability import reachable_from
from payload_ir.rewriting.analyses import AnalysisManager
from payload_ir.schema.traits import is_pure
from payload_ir.transforms.building.motion import captured_uses
from payload_ir.transforms.loops.carried_tensors import CarriedTensor
from payload_ir.transforms.loops.jamming.carried import Sharing
from payload_ir.transforms.loops.jamming.layout import Layout


def check_inner_bounds(layout: Layout) -> None:
    """Refuses unless each shared loop counts alike for all copies."""
    outermost = layout.outermost
    shared = [loop for loop in layout.parts if loop is not outermost]
    counters = {loop.induction_variable for loop in shared}

    def sources(value: Value) -> Iterator[Value]:
        if value.producer and outermost.contains(value):
            yield from (use.value for use in captured_uses(value.producer))

    for loop in shared:
        bounds = [value for position, value in enumerate(loop.operands) if position not in loop.init_positions]
        for value in filter(outermost.contains, reachable_from(bounds, sources)):
            if not (is_pure(value.producer) if value.producer else value in counters):
                raise (
                    Refusal("the bounds of an inner loop may differ from one iteration to the next", outermost.location)
                    .note("this inner loop", loop.location)
                    .advise("if the last tile is partial, peel it off first")
                )


def check_dependences(layout: Layout, sharings: Sequence[Sharing], factor: int, analyses: AnalysisManager) -> None:
    """Refuses if one of `factor` iterations could get ahead of an earlier one at an element that either changes."""
    loop = layout.outermost
    if len(layout.parts) == 1:
        return
    meetings = Meetings(loop)
    for tensor in (sharing for sharing in sharings if isinstance(sharing, CarriedTensor)):
        for pair in product(tensor.accesses, repeat=2):
            early, late = (Access(each.op, each.op.whole) for each in pair)
            if any(each.inserts for each in pair) and (distance := meetings.distance(early, late)) < factor:
                raise _refusal(layout, "part of a tensor", early, late, distance)
    for conflict in Dependences(loop, analyses).between_iterations(loop, loop):
        early, late = (touch.access for touch in conflict)
        if (distance := _overtaking_distance(layout, meetings, early, late, factor)) < factor:
            raise _refusal(layout, "memory", early, late, distance)


def _overtaking_distance(layout: Layout, meetings: Meetings, early: Access, late: Access, factor: int) -> float:
    """The least distance at which the two meet and would change places, or `factor` if that is no less."""
    shared = layout.shared_around(early.op, late.op)
    innermost = shared[-1] if shared else layout.outermost
    comes_first = layout.number_in(innermost, late.op) < layout.number_in(innermost, early.op)
    if not (shared or comes_first) or meetings.distance(early, late) >= factor:
        return factor
    distances = [meetings.distance(early, late, shared[:depth], loop) for depth, loop in enumerate(shared)]
    return min(*distances, factor, meetings.distance(early, late, shared) if comes_first else factor)


def _refusal(layout: Layout, what: str, early: Access, late: Access, distance: float) -> Refusal:
    refusal = Refusal(
        f"two iterations may use the same {what}, and jamming them would change the order", layout.outermost.location
    )
    refusal.note("the earlier iteration uses it here", early.op.location)
    refusal.note("the later one uses it here", late.op.location)
    advice = f"use a factor of at most {distance}" if distance > 1 else "transform.loop.unroll keeps the order"
    return refusal.advise(advice)
