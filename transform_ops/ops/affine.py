"""Transforms of affine arithmetic."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import affine
from payload_ir.ir.graph import Value, types_of
from payload_ir.ir.types import index
from payload_ir.schema import attribute
from payload_ir.schema.kinds import DENSE_I64S
from payload_ir.transforms.loops.extrema import decide_extrema, drop_needless_options
from transform_ops.schema import Context, OpHandle, TransformOp, consumes, reads


class _OnExtrema(TransformOp):
    target: OpHandle = consumes()

    def extrema(self, context: Context) -> list[affine.Extremum]:
        extrema = []
        for op in dict.fromkeys(context[self.target]):
            if not isinstance(op, affine.Extremum):
                raise self.definite("target must be affine.min or affine.max").note("target op", op.location)
            extrema.append(op)
        return extrema


class SimplifyMinMax(
    _OnExtrema, name="transform.affine.simplify_min_max_affine_ops", syntax="$target attr-dict `:` type($target)"
):
    """Drops from each `affine.min` and `affine.max` the results that are never chosen. Fails if none can be dropped."""

    def apply(self, context: Context) -> None:
        simplified = [op for op in self.extrema(context) if drop_needless_options(context.rewriter, op)]
        if not simplified:
            raise self.silenceable("the transform failed to simplify any of the target operations")


class SimplifyBounded(
    _OnExtrema,
    name="transform.affine.simplify_bounded_affine_ops",
    syntax="$target `with` `[` ($bounded_values^ `:` type($bounded_values))? `]` "
    "`within` $lower_bounds `and` $upper_bounds attr-dict `:` type($target)",
):
    """Decides each `affine.min` and `affine.max`, on the promise that some indices lie in `[lower, upper)`."""

    bounded_values: Sequence[OpHandle] = reads()
    lower_bounds: Sequence[int] = attribute(DENSE_I64S)
    upper_bounds: Sequence[int] = attribute(DENSE_I64S)

    def verify(self) -> None:
        for side, bounds in (("lower", self.lower_bounds), ("upper", self.upper_bounds)):
            if len(bounds) != (count := len(self.bounded_values)):
                raise self.error(f"incorrect number of {side} bounds, expected {count} but found {len(bounds)}")

    def apply(self, context: Context) -> None:
        ranges, extrema = self._ranges(context), self.extrema(context)
        targets = set(extrema)
        for value, _, _ in ranges:
            if value.producer in targets:
                raise self.definite("target op result must not be constrained").note("target op", value.location)
        decide_extrema(context.rewriter, extrema, ranges)

    def _ranges(self, context: Context) -> list[tuple[Value, int, int]]:
        ranges: list[tuple[Value, int, int]] = []
        for handle, lower, upper in zip(self.bounded_values, self.lower_bounds, self.upper_bounds, strict=True):
            for op in context[handle]:
                if types_of(op.results) != (index,):
                    raise self.definite(
                        "expected bounded value handle to point to one or multiple single-result index-typed ops"
                    ).note("multiple/non-index result", op.location)
                ranges.append((op.results[0], lower, upper))
        return ranges
