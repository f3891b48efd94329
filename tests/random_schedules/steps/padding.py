"""Padding of tensors, and promotion of buffers."""

from payload_ir.dialects import memref, scf, tensor
from tests.random_schedules.schedule import loop_bounds, loop_count
from tests.random_schedules.steps import step


@step(reshaping=6)
def pad(schedule):
    op = schedule.structured(lambda op: op.on_tensors)
    loops = sorted(schedule.order(op.num_loops)[: schedule.random.randint(1, op.num_loops + 1)])
    schedule.apply(
        "structured.pad",
        op,
        padding_dimensions=loops,
        static_pad_to_multiple_of=[schedule.random.randint(1, 4) for _ in loops] if schedule.chance(0.7) else [],
        nofold_flags=[int(schedule.chance()) for _ in op.operands],
        copy_back_op=schedule.random.choice(["bufferization.materialize_in_destination", "linalg.copy", "none"]),
        use_prescribed_tensor_shapes=None in loop_bounds(op) or schedule.chance(0.1),
    )


@step(reshaping=6)
def hoist_pad(schedule):
    """Often pads a tile first, since few pads in loops have a static size by chance."""
    if schedule.chance():
        op = schedule.structured(lambda op: op.on_tensors and isinstance(op.parent, scf.For))
        nofold = [1] * len(op.inputs)
        schedule.apply("structured.pad", op, padding_dimensions=list(range(op.num_loops)), nofold_flags=nofold)
    op = schedule.pick(tensor.Pad, lambda op: isinstance(op.parent, scf.For) and op.results[0].type.is_static)
    transpose = schedule.order(loop_count(op)) if schedule.chance(0.3) else []
    schedule.apply("structured.hoist_pad", op, num_loops=schedule.random.randint(1, 3), transpose=transpose)


@step(buffers=5)
def promote(schedule):
    op = schedule.structured(lambda op: any(isinstance(each.producer, memref.SubView) for each in op.operands))
    operands = [position for position in range(len(op.operands)) if schedule.chance(0.8)]
    flags = schedule.flags("use_full_tiles_by_default", "use_original_subview_size", "use_alloca", odds=0.25)
    schedule.apply("structured.promote", op, operands_to_promote=operands, **flags)
