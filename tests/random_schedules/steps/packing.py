"""Packed layouts, and their lowering."""

from payload_ir.dialects import linalg
from tests.random_schedules.steps import step


@step(reshaping=1)
def pack(schedule):
    op = schedule.structured(lambda op: op.on_tensors and op.num_loops < 4)
    schedule.apply("structured.pack", op, static_packed_sizes=schedule.sizes(op.num_loops, range(op.num_loops)))


@step(reshaping=2)
def lower_relayout(schedule):
    schedule.lower(schedule.pick(linalg.Relayout))
