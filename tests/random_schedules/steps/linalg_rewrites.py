"""Other ways to compute structured ops, and the pattern sets and passes for all those of a function."""

from payload_ir.dialects import linalg
from payload_ir.ir.attributes import DictionaryAttr, StringAttr
from payload_ir.ir.types import FloatType
from tests.random_schedules.steps import step


def run_pass(schedule, name, **fields):
    schedule.on_function("apply_registered_pass", pass_name=name, **fields)


@step(reshaping=3, tidying=1)
def fold_unit_dims(schedule):
    op = schedule.structured(lambda op: 1 in op.static_loop_ranges)
    schedule.apply("structured.generalize", op)
    if schedule.chance():
        way = schedule.random.choice(["slices", "reshapes"])
        schedule.on_function("apply_patterns", body=[f"linalg.fold_unit_extent_dims_via_{way}"])
    else:
        run_pass(schedule, "linalg-fold-unit-extent-dims", options={"use-rank-reducing-slices": schedule.chance()})


@step(buffers=2)
def to_other_loops(schedule):
    schedule.pick(linalg.Structured, lambda op: not op.results)
    run_pass(schedule, f"convert-linalg-to-{schedule.random.choice(['affine', 'parallel'])}-loops")


@step(buffers=2)
def super_vectorize(schedule):
    schedule.pick(linalg.Structured, lambda op: not op.results)
    run_pass(schedule, "convert-linalg-to-affine-loops")
    sizes = ",".join(str(schedule.random.randint(2, 4)) for _ in range(schedule.random.randint(1, 2)))
    run_pass(schedule, "affine-super-vectorize", options=DictionaryAttr.of({"virtual-vector-size": StringAttr(sizes)}))


@step(reshaping=3, tidying=1)
def fuse_elementwise(schedule):
    schedule.structured(lambda op: op.on_tensors)
    if schedule.chance():
        run_pass(schedule, "linalg-generalize-named-ops")
    run_pass(schedule, "linalg-fuse-elementwise-ops")


@step(tidying=1)
def simplify_operands(schedule):
    schedule.structured()
    schedule.on_function("apply_patterns", body=["linalg.erase_unnecessary_inputs", "linalg.fold_add_into_dest"])


@step(reshaping=1, buffers=1)
def flatten(schedule):
    op = schedule.structured(lambda op: not op.reduction_dims and all(map.is_identity for map in op.init_maps))
    schedule.apply("structured.flatten_elementwise", op)


@step(tiling=1, reshaping=3)
def img2col(schedule):
    op = schedule.structured(lambda op: "conv_2d_n" in op.name and op.on_tensors and not op.has_dynamic_shape)
    schedule.apply("structured.convert_conv2d_to_img2col", op)


@step(reshaping=2, buffers=1)
def transpose_filter(schedule):
    schedule.apply("structured.transpose_conv2d", schedule.structured(lambda op: op.name.endswith("fhwc")))


@step(reshaping=1)
def transpose_matmul(schedule):
    op = schedule.pick(linalg.Matmul | linalg.BatchMatmul, lambda op: op.on_tensors)
    schedule.apply("structured.transpose_matmul", op, input=schedule.random.choice(["lhs", "rhs"]))


@step(reshaping=2)
def pad_loops(schedule):
    op = schedule.structured(lambda op: op.on_tensors)
    sizes, multiples = schedule.sizes(op.num_loops, range(op.num_loops)), op.has_dynamic_shape or schedule.chance()
    if not multiples:
        sizes = [extent + more if more else 0 for extent, more in zip(op.static_loop_ranges, sizes, strict=True)]
    schedule.apply("structured.pad_tiling_interface", op, static_padding_sizes=sizes, pad_to_multiple_of=multiples)


@step(tiling=8, reshaping=6)
def winograd(schedule):
    """F(2, 3) only halves, so small whole numbers stay exact. The transforms can't be bufferized as they are."""
    op = schedule.structured(
        lambda op: op.name.endswith("fhwc") and op.on_tensors and isinstance(op.inits[0].type.element, FloatType)
    )
    schedule.apply("structured.winograd_conv2d", op, fmr="F_2_3")
    transform = schedule.pick(linalg.Winograd)
    loops = [0, 3] if isinstance(transform, linalg.WinogradFilterTransform) else [2, 3, 4, 5]
    schedule.apply("structured.tile_using_for", transform, static_sizes=schedule.sizes(loops[-1] + 1, loops))
    for transform in schedule.function.walk(linalg.Winograd):
        schedule.apply("structured.decompose_winograd_op", transform)
