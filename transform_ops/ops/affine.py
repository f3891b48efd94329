"""Transforms of affine arithmetic."""

from __future__ import annotations

from payload_ir.dialects import affine
from payload_ir.transforms.loops.extrema import drop_needless_options
from transform_ops.schema import Context, OpHandle, TransformOp, consumes


class SimplifyMinMax(
    TransformOp, name="transform.affine.simplify_min_max_affine_ops", syntax="$target attr-dict `:` type($target)"
):
    """Drops from each `affine.min` and `affine.max` the results that are never chosen. Fails if none can be dropped."""

    target: OpHandle = consumes()

    def apply(self, context: Context) -> None:
        extrema = []
        for op in dict.fromkeys(context[self.target]):
            if not isinstance(op, affine.Extremum):
                raise self.definite("target must be affine.min or affine.max").note("target op", op.location)
            extrema.append(op)
        simplified = [op for op in extrema if drop_needless_options(context.rewriter, op)]
        if not simplified:
            raise self.silenceable("the transform failed to simplify any of the target operations")
