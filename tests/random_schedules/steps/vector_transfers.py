"""Lowering transfers, and dropping unit dimensions."""

from payload_ir.dialects import vector
from payload_ir.ir.types import MemRefType
from tests.random_schedules.steps import step

ON_ANY_VECTORS = [
    "vector.cast_away_vector_leading_one_dim",
    "vector.drop_unit_dims_with_shape_cast",
    "vector.elementwise_to_vector",
    "vector.rewrite_narrow_types",
]
ON_BUFFERS = [
    "vector.drop_inner_most_unit_dims_from_xfer_ops",
    "vector.rank_reducing_subview_patterns",
    "vector.sink_mem_ops",
]


@step(tidying=2, buffers=1)
def drop_unit_dims(schedule):
    schedule.pick(vector.Transfer)
    schedule.on_function("apply_patterns", body=schedule.random.sample(ON_ANY_VECTORS, 2))


@step(buffers=2)
def narrow_buffer_accesses(schedule):
    pick_buffer_transfer(schedule)
    schedule.on_function("apply_patterns", body=schedule.random.sample(ON_BUFFERS, 2))


@step(buffers=3)
def lower_transfers(schedule):
    pick_buffer_transfer(schedule)
    rank = schedule.random.choice([1, 1, 2])
    schedule.on_function("apply_patterns", body=["vector.lower_masked_transfers"])
    apply_with_options(schedule, "transfer_to_scf", max_transfer_rank=rank, full_unroll=schedule.chance())
    apply_with_options(schedule, "lower_transfer", max_transfer_rank=rank)


@step(buffers=2)
def split_transfers(schedule):
    pick_buffer_transfer(schedule, lambda op: not op.is_in_bounds)
    strategy = schedule.random.choice(["vector-transfer", "linalg-copy"])
    apply_with_options(schedule, "split_transfer_full_partial", split_transfer_strategy=strategy)


def apply_with_options(schedule, name, **options):
    def body():
        schedule.session.apply(f"apply_patterns.vector.{name}", **options)

    schedule.on_function("apply_patterns", body=body)


def pick_buffer_transfer(schedule, wanted=lambda op: True):
    return schedule.pick(vector.Transfer, lambda op: isinstance(op.base.type, MemRefType) and wanted(op))
