"""Tiling and fusion."""

from payload_ir.dialects import linalg, scf, tensor
from payload_ir.ir.types import DYNAMIC
from tests.random_schedules.steps import step


@step(tiling=4)
def tile_using_for(schedule):
    op, count, _ = schedule.tileable()
    sizes = schedule.sizes(count, range(count))
    fields = {"static_sizes": sizes, "scalable_sizes": [False] * count, "interchange": schedule.order(count)}
    schedule.apply("structured.tile_using_for", op, results=1 + sum(map(bool, sizes)), **fields)


@step(tiling=2)
def tile_using_forall(schedule):
    op, count, parallel = schedule.tileable()
    sizes = schedule.sizes(count, parallel if schedule.chance(0.95) else range(count))
    field = schedule.random.choice(["static_tile_sizes", "static_num_threads"])
    schedule.apply("structured.tile_using_forall", op, **{field: sizes})


@step(tiling=4)
def fuse(schedule):
    (op, count, parallel), flags = schedule.tileable(), schedule.flags("apply_cleanup", "use_forall")
    sizes = schedule.sizes(count, parallel if "use_forall" in flags else range(count))
    loops = 1 if "use_forall" in flags else sum(map(bool, sizes))
    fields = {"static_tile_sizes": sizes, "static_tile_interchange": schedule.order(count)}
    schedule.apply("structured.fuse", op, results=1 + loops, **fields, **flags)


@step(tiling=8)
def fuse_into_containing_op(schedule):
    loop = schedule.pick(scf.For | scf.Forall, producers_for)
    schedule.apply("structured.fuse_into_containing_op", schedule.random.choice(producers_for(loop)), loop)


@step(tiling=3)
def tile_reduction(schedule):
    op = schedule.structured(lambda op: op.reduction_dims and op.on_tensors)
    kind, field = schedule.random.choice([("for", "tile_sizes"), ("forall", "tile_sizes"), ("forall", "num_threads")])
    fields = {field: schedule.sizes(op.num_loops, op.reduction_dims)}
    if field == "num_threads" and schedule.chance():
        fields["tile_sizes"] = [threads and schedule.random.randint(1, 3) for threads in fields[field]]
    schedule.apply(f"structured.tile_reduction_using_{kind}", op, results=2 + 2 * len(op.inits), **fields)


@step(tiling=1)
def split(schedule):
    op = schedule.structured()
    loop = schedule.random.randrange(op.num_loops)
    schedule.apply("structured.split", op, dimension=loop, static_chunk_sizes=schedule.random.randint(1, 4))


@step(tiling=1)
def scalarize(schedule):
    schedule.apply("structured.scalarize", schedule.structured(lambda op: DYNAMIC in op.static_loop_ranges))


def producers_for(loop):
    """The tileable ops outside a loop whose results it uses."""
    used = dict.fromkeys(operand.producer for op in loop.walk() for operand in op.operands)
    return [
        op for op in used if isinstance(op, linalg.Structured | linalg.Relayout | tensor.Pad) and op not in loop.walk()
    ]
