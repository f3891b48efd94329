"""Steps for the gpu and nvgpu dialects."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.types import IntegerType
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import BOOLEAN, DENSE_I64S, I64, STRING, integer_of
from transform_ops.ops.other_tools import Conversions, Patterns, Step
from transform_ops.ops.sequences import FAILURES
from transform_ops.schema import OpHandle, consumes, produces
from transform_ops.schema.signatures import FUNCTIONAL


class MapForallToBlocks(
    Step,
    name="transform.gpu.map_forall_to_blocks",
    syntax=f"$target (`generate_gpu_launch` $generate_gpu_launch^)? (`grid_dims` `=` $grid_dims^)? {FUNCTIONAL}",
):
    target: OpHandle = consumes()
    grid_dims: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    generate_gpu_launch: bool = flag()
    launch: OpHandle = produces()

    def verify(self) -> None:
        if len(self.grid_dims) not in (0, 3):
            raise self.error("transform requires empty or size-3 grid_dims")


class MapNestedForallToThreads(
    Step,
    name="transform.gpu.map_nested_forall_to_threads",
    syntax=f"""$target `block_dims` `=` $block_dims (`sync_after_distribute` `=` $sync_after_distribute^)?
        (`warp_size` `=` $warp_size^)? {FUNCTIONAL}""",
):
    target: OpHandle = consumes()
    block_dims: Sequence[int] = attribute(DENSE_I64S, default=())
    sync_after_distribute: bool = attribute(BOOLEAN, default=True)
    warp_size: int = attribute(I64, default=32)
    launch: OpHandle = produces()


class MapCopyToThreads(
    Step,
    name="transform.structured.gpu.map_copy_to_threads",
    syntax=f"""$target `total_num_threads` `=` $total_num_threads `desired_bit_alignment` `=` $desired_bit_alignment
        {FUNCTIONAL}""",
):
    target: OpHandle = consumes()
    total_num_threads: int = attribute(I64)
    desired_bit_alignment: int = attribute(I64)
    forall_op: OpHandle = produces(hint="forall_op")
    tiled_op: OpHandle = produces(hint="tiled_op")


class CreateAsyncGroups(Step, name="transform.nvgpu.create_async_groups", syntax=f"$target {FUNCTIONAL}"):
    target: OpHandle = consumes()
    bypass_l1: bool = flag()
    transformed: OpHandle = produces()


class PipelineSharedMemoryCopies(
    Step,
    name="transform.nvgpu.pipeline_shared_memory_copies",
    syntax=f"`failures` `(` $failures `)` $loop {FUNCTIONAL}",
):
    loop: OpHandle = consumes()
    depth: int = attribute(I64)
    peel_epilogue: bool = flag()
    failures: str = attribute(FAILURES, key="failure_propagation_mode", default="suppress")
    pipelined: OpHandle = produces()


class RewriteCopyAsTma(Step, name="transform.nvgpu.rewrite_copy_as_tma", syntax=f"$target {FUNCTIONAL}"):
    target: OpHandle = consumes()


class RewriteMatmulAsMmaSync(Step, name="transform.nvgpu.rewrite_matmul_as_mma_sync", syntax=f"$target {FUNCTIONAL}"):
    target: OpHandle = consumes()


class EliminateBarriers(Patterns, name="transform.apply_patterns.gpu.eliminate_barriers"):
    pass


class GpuRewrites(Patterns, name="transform.apply_patterns.gpu.gpu_rewrite_patterns"):
    pass


class ShuffleToAmdgpu(
    Patterns, name="transform.apply_patterns.gpu.gpu_shuffle_to_amdgpu", syntax="(`chipset` `=` $chipset^)? attr-dict"
):
    chipset: str | None = attribute(STRING, default=None)


class UnrollSubgroupMma(
    Patterns,
    name="transform.apply_patterns.gpu.unroll_vectors_subgroup_mma",
    syntax="`[` $m `,` $n `,` $k `]` attr-dict",
):
    m: int = attribute(I64)
    n: int = attribute(I64)
    k: int = attribute(I64)


class GpuToNvvm(Conversions, name="transform.apply_conversion_patterns.gpu.gpu_to_nvvm"):
    benefit: int = attribute(integer_of(IntegerType(16)), default=1)


class GpuToRocdl(
    Conversions, name="transform.apply_conversion_patterns.gpu.gpu_to_rocdl", syntax="`chipset` `=` $chipset attr-dict"
):
    chipset: str = attribute(STRING)


class SubgroupReduceToNvvm(Conversions, name="transform.apply_conversion_patterns.gpu.gpu_subgroup_reduce_to_nvvm"):
    pass


class WmmaToNvvm(Conversions, name="transform.apply_conversion_patterns.gpu.gpu_wmma_to_nvvm"):
    pass


class NvgpuToNvvm(Conversions, name="transform.apply_conversion_patterns.nvgpu.nvgpu_to_nvvm"):
    pass
