"""Pattern sets and the standard cleanups."""

from payload_ir.dialects import affine
from tests.random_schedules.steps import step

PATTERN_SETS = [
    "canonicalization",
    "linalg.tiling_canonicalization",
    "scf.for_loop_canonicalization",
    "tensor.fold_tensor_empty",
    "tensor.fold_tensor_subset_ops_into_vector_transfers",
    "memref.fold_memref_alias_ops",
    "vector.fold_arith_extension",
    "vector.lower_masked_transfers",
    "vector.reduction_to_contract",
    "vector.sink_ops",
    "vector.transfer_permutation_patterns",
]


@step(tidying=4)
def patterns(schedule):
    schedule.on_function("apply_patterns", body=schedule.random.sample(PATTERN_SETS, schedule.random.randint(1, 5)))


@step(tidying=3)
def canonicalize(schedule):
    schedule.on_function("apply_patterns", body=["canonicalization"], **schedule.flags("apply_cse"))


@step(tidying=1)
def simplify_min_max(schedule):
    schedule.pick(affine.Extremum)
    function = schedule.handle(schedule.function)
    extrema = schedule.session.apply("structured.match", function, ops=["affine.min", "affine.max"])
    schedule.session.apply("affine.simplify_min_max_affine_ops", extrema)


@step(tidying=1)
def cse(schedule):
    schedule.on_function("apply_cse")
