"""From structured ops to vectors."""

from math import prod

from payload_ir.dialects import linalg, memref, scf, tensor, vector
from payload_ir.ir.types import DYNAMIC
from tests.random_schedules.schedule import loop_bounds, loop_count
from tests.random_schedules.steps import step

MOST_LANES = 4096


@step(vectorizing=2)
def vectorize(schedule):
    op = schedule.structured(lambda op: DYNAMIC not in op.static_loop_ranges and fits(op.static_loop_ranges))
    schedule.apply("structured.vectorize", op, vectorize_nd_extract=True, **schedule.flags("create_named_contraction"))


@step(vectorizing=4)
def vectorize_with_sizes(schedule):
    op = schedule.pick(linalg.Structured | tensor.Pad, lambda op: loop_count(op) and fits(loop_bounds(op)))
    sizes = [max(1, bound + schedule.random.choice([0, 0, 1, 3])) for bound in loop_bounds(op)]
    fields = {"static_vector_sizes": sizes, "scalable_sizes": [False] * len(sizes)}
    schedule.apply(
        "structured.vectorize", op, vectorize_nd_extract=True, **fields, **schedule.flags("create_named_contraction")
    )


@step(vectorizing=1)
def vectorize_relayout(schedule):
    schedule.apply("structured.vectorize", schedule.pick(linalg.Relayout | tensor.InsertSlice, is_static))


@step(vectorizing=2)
def vectorize_children(schedule):
    schedule.pick(linalg.Structured | tensor.Pad | memref.Copy)
    flags = schedule.flags(
        "vectorize_padding",
        "vectorize_nd_extract",
        "flatten_1d_depthwise_conv",
        "disable_multi_reduction_to_contract_patterns",
        "disable_transfer_permutation_map_lowering_patterns",
    )
    schedule.on_function("structured.vectorize_children_and_apply_patterns", **flags)


@step(loops=4, buffers=4)
def hoist_transfers(schedule):
    schedule.pick(vector.TransferRead, lambda op: isinstance(op.parent, scf.For))
    schedule.on_function("structured.hoist_redundant_vector_transfers", **schedule.flags("verify_non_zero_trip"))


def fits(sizes):
    return None not in sizes and prod(sizes) <= MOST_LANES


def is_static(op):
    return all(value.type.is_static for value in op.operands[:2])
