"""Other forms of one structured op."""

from payload_ir.dialects import linalg, tensor
from tests.random_schedules.schedule import NoTarget
from tests.random_schedules.steps import step


@step(reshaping=1)
def interchange(schedule):
    op = schedule.pick(linalg.Generic, lambda op: op.num_loops > 1)
    schedule.apply("structured.interchange", op, iterator_interchange=schedule.order(op.num_loops))


@step(reshaping=1)
def generalize(schedule):
    schedule.apply("structured.generalize", schedule.structured(lambda op: not isinstance(op, linalg.Generic)))


@step(reshaping=1)
def specialize(schedule):
    schedule.apply("structured.specialize", schedule.pick(linalg.Generic, lambda op: len(op.body.ops) <= 3))


@step(reshaping=8)
def decompose(schedule):
    op = schedule.structured(lambda op: ("2d" in op.name or "nhwc" in op.name) and op.static_loop_ranges.count(1) > 1)
    schedule.apply("structured.decompose", op)


@step(reshaping=2)
def split_reduction(schedule):
    op = schedule.structured(lambda op: op.on_tensors and len(op.reduction_dims) == len(op.inits) == 1)
    extent = op.static_loop_ranges[op.reduction_dims[0]]
    if not (factors := [factor for factor in (2, 3, 4) if extent > 0 and extent % factor == 0]):
        raise NoTarget
    flags = schedule.flags("inner_parallel", "use_alloc")
    schedule.apply("structured.split_reduction", op, split_factor=schedule.random.choice(factors), **flags)


@step(reshaping=1)
def destination_style(schedule):
    op = schedule.pick(tensor.Pad | tensor.InsertSlice)
    name = "rewrite_in_destination_passing_style" if isinstance(op, tensor.Pad) else "insert_slice_to_copy"
    schedule.apply(f"structured.{name}", op)


@step(buffers=2)
def convert_to_loops(schedule):
    schedule.apply("structured.convert_to_loops", schedule.structured(lambda op: not op.results))
