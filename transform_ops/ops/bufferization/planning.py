"""Planning the memory of functions."""

from __future__ import annotations

from typing import get_args

from payload_ir.schema import attribute
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.kinds import NON_NEGATIVE_I64, STRING
from payload_ir.transforms.allocation.planning.driver import plan_functions
from payload_ir.transforms.allocation.planning.plan import ArenaKind
from transform_ops.schema import Context, OpHandle, TransformOp, reads
from transform_ops.schema.signatures import TARGET_ONLY

_KINDS = get_args(ArenaKind)


class PlanMemory(TransformOp, name="transform.bufferization.plan_memory", syntax=TARGET_ONLY):
    """Makes the temporaries of each target function views of one arena, in which they share bytes."""

    target: OpHandle = reads()
    arena: ArenaKind = attribute(
        STRING.where(f"that is one of {', '.join(_KINDS)}", _KINDS.__contains__), default="heap", stored=False
    )
    limit: int | None = attribute(NON_NEGATIVE_I64, default=None)

    failure = "memory planning failed"
    reports_lost_handles = False

    def apply(self, context: Context) -> None:
        """Takes the functions together, as a callee's arena may become a part of its caller's."""
        functions: dict[FunctionLike, None] = {}
        for target in context[self.target]:
            if not isinstance(target, FunctionLike):
                raise self.silenceable("expected function target").advise(f"the handle points at a '{target.name}'")
            functions[target] = None
        plan_functions(context.rewriter, list(functions), self.arena, self.limit)
