"""The op that gives the operands of structured ops local buffers."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Attribute
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import ALIGNMENT, ANY_ATTR, BOOLEAN, NON_NEGATIVE_I64, array_of
from payload_ir.transforms.padding.promotion import PromotionOptions, promote
from transform_ops.schema import Context, EachOp, OpHandle, Produced, consumes, produces
from transform_ops.schema.signatures import FUNCTIONAL


class Promote(EachOp, name="transform.structured.promote", syntax=f"$target {FUNCTIONAL}"):
    """Makes each structured op work on dense copies of the operands that are subviews."""

    target: OpHandle = consumes()
    operands_to_promote: Sequence[int] = attribute(array_of(NON_NEGATIVE_I64), default=())
    use_full_tile_buffers: Sequence[bool] = attribute(array_of(BOOLEAN), default=())
    use_full_tiles_by_default: bool = flag()
    use_original_subview_size: bool = flag()
    use_alloca: bool = flag()
    memory_space: Attribute | None = attribute(ANY_ATTR, default=None)
    mapping: Sequence[Attribute] | None = attribute(array_of(ANY_ATTR), default=None)
    alignment: int | None = attribute(ALIGNMENT, default=None)
    transformed: OpHandle = produces()

    failure = "failed to promote"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        op = self.expect(target, linalg.Structured)
        if self.mapping:
            raise self.silenceable("mapping is not supported, since it needs gpu ops: give memory_space")
        positions, is_full = range(len(op.operands)), dict(enumerate(self.use_full_tile_buffers))
        options = PromotionOptions(
            operands=self.operands_to_promote or positions,
            full_tiles=[position for position in positions if is_full.get(position, self.use_full_tiles_by_default)],
            exact_sizes=self.use_original_subview_size,
            on_stack=self.use_alloca,
            memory_space=self.memory_space,
            alignment=self.alignment,
        )
        promote(context.rewriter, op, options)
        return [op]
