"""Memory plans as records."""

from __future__ import annotations

from collections.abc import Mapping

from interpreter.report.places import shortened
from interpreter.report.trace import Arena, ArenaRange
from payload_ir.ir.graph import Operation
from payload_ir.transforms.allocation.planning.explanations import arena_name
from payload_ir.transforms.allocation.planning.plan import ArenaPlan, MemoryPlan


def arena_record(plan: MemoryPlan, arena: ArenaPlan, numbers: Mapping[Operation, int]) -> Arena:
    peak = {buffer.op for buffer in arena.peak}
    ranges = [
        ArenaRange(
            op=numbers.get(buffer.op),
            type=shortened(str(buffer.type)),
            offset=buffer.offset,
            size=buffer.size,
            slots=buffer.slots,
            alive=[(run.start, run.stop) for run in buffer.alive],
            at_peak=buffer.op in peak,
        )
        for buffer in arena.buffers
    ]
    name = shortened(arena_name(plan, arena))
    return Arena(name=name, kind=arena.kind, size=arena.size, lower_bound=arena.lower_bound, ranges=ranges)
