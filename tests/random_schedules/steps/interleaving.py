"""Transforms that overlap the iterations of a loop, or carry other values through it."""

from payload_ir.dialects import scf, tensor, vector
from tests.random_schedules.steps import step
from transform_ops.schema.handles import NamedOp


@step(loops=3, buffers=2)
def unroll_and_jam(schedule):
    loop = schedule.pick(scf.For, lambda op: len(op.walk(scf.For)) > 1 or schedule.chance(0.2))
    schedule.apply("loop.unroll_and_jam", loop, factor=schedule.random.randint(2, 3))


@step(loops=2, buffers=2)
def pipeline(schedule):
    loop = schedule.session.apply("cast", schedule.handle(schedule.pick(scf.For)), results=[NamedOp("scf.for")])
    fields = {"iteration_interval": schedule.random.randint(1, 4), "read_latency": schedule.random.randint(0, 4)}
    schedule.session.apply("loop.pipeline", loop, **fields)


@step(loops=1)
def hoist_all_subsets(schedule):
    schedule.pick(scf.For, lambda op: op.results)
    schedule.on_function("apply_registered_pass", pass_name="loop-invariant-subset-hoisting")


@step(loops=1)
def hoist_broadcasts(schedule):
    schedule.pick(vector.Extract | vector.Broadcast | vector.Transfer, lambda op: isinstance(op.parent, scf.For))
    schedule.on_function("structured.hoist_redundant_vector_broadcasts")


@step(reshaping=3)
def hoist_accumulator_pad(schedule):
    """Tiles the reduction of an op and pads it first, since that seldom comes about by chance."""
    op = schedule.structured(lambda op: op.on_tensors and op.reduction_dims and op.parallel_dims)
    sizes = [schedule.random.randint(loop in op.reduction_dims, 3) for loop in range(op.num_loops)]
    fields = {"static_sizes": sizes, "scalable_sizes": [False] * len(sizes)}
    fields["interchange"] = [*op.parallel_dims, *op.reduction_dims]
    tiled, *_ = schedule.apply("structured.tile_using_for", op, results=1 + sum(map(bool, sizes)), **fields)
    padded, *_ = schedule.session.apply(
        "structured.pad",
        tiled,
        padding_dimensions=list(op.parallel_dims),
        static_pad_to_multiple_of=[schedule.random.randint(2, 4) for _ in op.parallel_dims],
        copy_back_op=schedule.random.choice(["bufferization.materialize_in_destination", "linalg.copy", "none"]),
        use_prescribed_tensor_shapes=schedule.chance(),
    )
    pad = schedule.pick(tensor.Pad, lambda pad: pad.result in padded.ops[0].inits)
    schedule.apply("structured.hoist_pad", pad, num_loops=schedule.random.randint(1, 3))
