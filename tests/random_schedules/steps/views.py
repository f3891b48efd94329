"""Slices, reshapes and packs of tensors, views of buffers, and the expansions that prepare for lowering."""

from payload_ir.dialects import affine, linalg, memref, scf, tensor
from tests.random_schedules.steps import step

TENSOR_SETS = [
    "tensor.bubble_up_extract_slice",
    "tensor.decompose_concat",
    "tensor.drop_redundant_insert_slice_rank_expansion",
    "tensor.fold_tensor_subset_ops",
    "tensor.merge_consecutive_insert_extract_slice",
    "tensor.reassociative_reshape_folding",
    "tensor.rewrite_as_constant",
    "memref.resolve_ranked_shaped_type_result_dims",
]
PAD_AND_PACK_SETS = [
    "tensor.fold_into_pack_and_unpack",
    "linalg.decompose_pack_unpack",
    "linalg.decompose_pad",
    "linalg.fold_pack_unpack_into_empty",
    "linalg.pad_vectorization",
]
BUFFER_SETS = ["memref.expand_ops", "memref.expand_strided_metadata", "memref.extract_address_computations"]
PASSES = ["arith-expand", "fold-tensor-subset-ops", "math-uplift-to-fma", "resolve-shaped-type-result-dims"]


def apply_some(schedule, sets):
    schedule.on_function("apply_patterns", body=schedule.random.sample(sets, schedule.random.randint(1, 3)))


@step(tidying=2)
def tensor_patterns(schedule):
    schedule.pick(tensor.ExtractSlice | tensor.InsertSlice | tensor.Concat | tensor.Dim)
    apply_some(schedule, TENSOR_SETS)


@step(reshaping=2, vectorizing=1)
def pad_and_pack_patterns(schedule):
    schedule.pick(tensor.Pad | linalg.Relayout)
    apply_some(schedule, PAD_AND_PACK_SETS)


@step(reshaping=1)
def decompose_tiles(schedule):
    op = schedule.pick(linalg.Pack)
    schedule.apply("structured.tile_using_for", op, static_sizes=[1] * len(op.unpacked_shape))
    schedule.on_function("apply_patterns", body=["canonicalization", "linalg.decompose_pack_unpack"])


@step(buffers=2)
def buffer_patterns(schedule):
    schedule.pick(memref.SubView | memref.ExpandShape | memref.CollapseShape | memref.Load)
    apply_some(schedule, BUFFER_SETS)


@step(tidying=1)
def simple_pass(schedule):
    schedule.on_function("apply_registered_pass", pass_name=schedule.random.choice(PASSES))


@step(loops=1, buffers=1)
def make_loop_independent(schedule):
    kinds = tensor.Empty | tensor.Pad | memref.Alloca
    op = schedule.pick(kinds, lambda op: op.enclosing(scf.For) and not op.results[0].type.is_static)
    depth = sum(isinstance(outer, scf.For) for outer in op.ancestors())
    schedule.apply(f"{op.dialect}.make_loop_independent", op, num_loops=schedule.random.randint(1, depth))


@step(tidying=1)
def simplify_bounded(schedule):
    """The promise is a true one: that sizes are not negative."""
    extremum, size = schedule.pick(affine.Extremum), schedule.pick(tensor.Dim | memref.Dim)
    schedule.apply("affine.simplify_bounded_affine_ops", extremum, size, lower_bounds=[0], upper_bounds=[1 << 30])
