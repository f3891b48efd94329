"""The op that splits a reduction into partial results."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg
from payload_ir.ir.graph import Operation
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import I64
from payload_ir.transforms.structured.reduction_splitting import SplitOptions, split_reduction
from transform_ops.schema import Context, EachOp, OpHandle, Produced, consumes, produces
from transform_ops.schema.signatures import FUNCTIONAL


class SplitReduction(
    EachOp,
    name="transform.structured.split_reduction",
    syntax=f"$target {FUNCTIONAL}",
):
    """Turns each reduction into one that makes partial results in parallel, and one that combines them."""

    target: OpHandle = consumes()
    split_factor: int = attribute(I64, default=0, stored=False)
    insert_split_dimension: int = attribute(I64, default=0, stored=False)
    inner_parallel: bool = flag()
    use_scaling_algorithm: bool = flag()
    use_alloc: bool = flag()
    storage: OpHandle = produces(hint="init_or_alloc_op")
    fill: OpHandle = produces(hint="fill_op")
    partial: OpHandle = produces(hint="split_linalg_op")
    combining: OpHandle = produces(hint="combining_linalg_op")

    failure = "failed to split the reduction"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        options = SplitOptions(
            factor=self.split_factor,
            position=self.insert_split_dimension,
            inner_parallel=self.inner_parallel,
            scaled=self.use_scaling_algorithm,
            allocate=self.use_alloc,
        )
        return split_reduction(context.rewriter, self.expect(target, linalg.Structured), options)
