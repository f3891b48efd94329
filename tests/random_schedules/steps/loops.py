"""Loop transforms."""

from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.dialects import linalg, scf
from payload_ir.ir.types import DYNAMIC
from tests.random_schedules.schedule import NoTarget
from tests.random_schedules.steps import step
from transform_ops.schema.handles import NamedOp


@step(loops=3)
def peel(schedule):
    loop = schedule.session.apply("cast", schedule.handle(schedule.pick(scf.For)), results=[NamedOp("scf.for")])
    schedule.session.apply("loop.peel", loop, peel_front=schedule.chance(0.3))


@step(loops=2)
def unroll(schedule):
    schedule.apply("loop.unroll", schedule.pick(scf.For), factor=schedule.random.randint(2, 3))


@step(loops=2)
def coalesce(schedule):
    schedule.apply("loop.coalesce", schedule.pick(scf.For, lambda op: isinstance(op.body.entry.ops[0], scf.For)))


@step(loops=2)
def convert_forall(schedule):
    loop = schedule.pick(scf.Forall, lambda op: not op.results)
    if schedule.chance():
        schedule.apply("loop.forall_to_parallel", loop, results=1)
    else:
        schedule.apply("loop.forall_to_for", loop, results=len(loop.body.entry.arguments))


@step(loops=2, buffers=3)
def fuse_sibling(schedule):
    """Tiles two ops alike first, since loops seldom have the same bounds by chance."""

    def sources(op):
        others = (each for each in op.block.ops if isinstance(each, linalg.Structured) and each is not op)
        return [each for each in others if leading_range(each) == leading_range(op) and can_move(op, each)]

    target = schedule.structured(lambda op: leading_range(op) and sources(op))
    kind, field = schedule.random.choice([("for", "static_sizes"), ("forall", "static_tile_sizes")])
    sizes = {field: [schedule.random.randint(1, 3)]}
    ops = [target, schedule.random.choice(sources(target))]
    loops = [schedule.apply(f"structured.tile_using_{kind}", op, **sizes)[1] for op in ops]
    schedule.on_function("apply_cse")  # so that the bounds of the later loop are known at the earlier one
    if len({op for loop in loops for op in loop.ops}) < 2:  # one was dead, or equal to the other
        raise NoTarget
    schedule.session.apply("loop.fuse_sibling", *loops)


@step(loops=1)
def outline(schedule):
    schedule.apply("loop.outline", schedule.pick(scf.For | scf.Forall), func_name="part")


@step(loops=1)
def promote_single_iteration(schedule):
    schedule.apply("loop.promote_if_one_iteration", schedule.pick(scf.For | scf.Forall))


@step(loops=3)
def hoist_subsets(schedule):
    schedule.apply("loop.hoist_loop_invariant_subsets", schedule.pick(scf.For, lambda op: op.results))


@step(loops=1)
def licm(schedule):
    schedule.apply("apply_licm", schedule.pick(scf.For | scf.Forall))


def leading_range(op):
    """The static range of the outermost loop, if that is parallel."""
    return op.static_loop_ranges[0] if 0 in op.parallel_dims and op.static_loop_ranges[0] != DYNAMIC else None


def can_move(op, place):
    """As far as values go. Whether memory allows it is for the transform to find out."""
    dominance = Dominance()
    return all(dominance.is_available(value, place) for value in op.operands) and all(
        dominance.precedes(place, user) for result in op.results for user in result.users
    )
