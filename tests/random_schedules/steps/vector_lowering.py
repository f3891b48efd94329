"""From vector ops of any rank towards those of one row."""

from payload_ir.dialects import vector
from tests.random_schedules.steps import step
from tests.random_schedules.steps.vector_transfers import apply_with_options

MOST_LANES = 256
WITHOUT_OPTIONS = [
    "vector.interleave_to_shuffle",
    "vector.lower_bitcast",
    "vector.lower_broadcast",
    "vector.lower_create_mask",
    "vector.lower_gather",
    "vector.lower_interleave",
    "vector.lower_masks",
    "vector.lower_outerproduct",
    "vector.lower_scan",
    "vector.lower_shape_cast",
    "vector.materialize_masks",
    "vector.unroll_from_elements",
    "vector.unroll_to_elements",
]


@step(loops=2, tidying=2, buffers=2)
def lower_contractions(schedule):
    pick_small(schedule, vector.Contract | vector.MultiReduction)
    schedule.on_function("apply_patterns", body=["vector.reduction_to_contract"])
    strategy = schedule.random.choice(["outerproduct", "outerproduct", "dot", "parallelarith"])
    apply_with_options(schedule, "lower_contraction", lowering_strategy=strategy)
    if schedule.chance():
        schedule.on_function("apply_patterns", body=["vector.lower_outerproduct"])


@step(loops=1, tidying=2, buffers=2)
def lower_multi_reductions(schedule):
    pick_small(schedule, vector.MultiReduction)
    strategy = schedule.random.choice(["innerparallel", "innerreduction"])
    apply_with_options(schedule, "lower_multi_reduction", lowering_strategy=strategy)


@step(tidying=2, buffers=2)
def lower_transposes(schedule):
    pick_small(schedule, vector.Transfer)
    schedule.on_function("apply_patterns", body=["vector.transfer_permutation_patterns"])
    strategy = schedule.random.choice(["eltwise", "shuffle_1d", "shuffle_16x16"])
    apply_with_options(
        schedule, "lower_transpose", lowering_strategy=strategy, avx2_lowering_strategy=schedule.chance()
    )


@step(tidying=2, buffers=2)
def lower_shapes_and_masks(schedule):
    pick_small(schedule, vector.Transfer)
    schedule.on_function("apply_patterns", body=schedule.random.sample(WITHOUT_OPTIONS, 7))


def pick_small(schedule, kind):
    """Lowering makes ops for each lane, of every vector in the function."""
    types = [result.type for op in schedule.function.walk() for result in op.results]
    lanes = max((type.element_count for type in types if vector.dims_of(type)), default=0)
    return schedule.pick(kind, lambda _: lanes <= MOST_LANES)
