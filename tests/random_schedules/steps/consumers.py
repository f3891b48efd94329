"""Fusion of consumers into the loops of their producers."""

from payload_ir.dialects import linalg, scf
from payload_ir.ir.types import TensorType
from tests.random_schedules.steps import step, tiling


@step(tiling=4, loops=1)
def fuse_consumer(schedule):
    """Often tiles an op first, since the other steps favour the last op, which has no consumer."""
    if schedule.chance():
        schedule.random.choice([tiling.tile_using_for, tiling.tile_using_forall])(schedule)
    loop = schedule.pick(scf.For | scf.Forall, consumers_of)
    schedule.apply("structured.fuse_consumer", schedule.random.choice(consumers_of(loop)), loop)


def consumers_of(loop):
    users = (op for result in loop.results if isinstance(result.type, TensorType) for op in result.users)
    return [op for op in users if isinstance(op, linalg.Structured | linalg.Relayout)]
