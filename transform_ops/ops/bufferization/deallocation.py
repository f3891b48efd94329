"""Placing the deallocations of buffers."""

from __future__ import annotations

from typing import get_args

from payload_ir.ir.diagnostics import Diagnostic, Refusal, Severity
from payload_ir.ir.graph import Operation
from payload_ir.schema import attribute
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.kinds import STRING
from payload_ir.transforms.deallocation.driver import Strategy, deallocate
from transform_ops.schema import Context, OpHandle, Silenceable, TransformOp, consumes, produces
from transform_ops.schema.signatures import FUNCTIONAL

_STRATEGIES = get_args(Strategy)


class BufferDeallocation(
    TransformOp,
    name="transform.bufferization.buffer_deallocation",
    syntax=f"$target {FUNCTIONAL}",
):
    """Frees every heap buffer of each target function exactly once, after its last use."""

    target: OpHandle = consumes()
    strategy: Strategy = attribute(
        STRING.where(f"that is one of {', '.join(_STRATEGIES)}", _STRATEGIES.__contains__), default="auto", stored=False
    )
    transformed: OpHandle = produces()

    failure = "buffer deallocation failed"

    def apply(self, context: Context) -> None:
        """Takes the functions together, as callees go first, and goes on after one that it refuses."""
        targets = context[self.target]
        functions = [target for target in targets if isinstance(target, FunctionLike)]
        refused = deallocate(context.rewriter, functions, self.strategy)
        context[self.transformed] = [function for function in functions if function not in refused]
        failures = [self._not_a_function(target) for target in targets if not isinstance(target, FunctionLike)]
        failures += map(self.explain, refused.values())
        if failures:
            raise Silenceable.of(diagnostic for failure in failures for diagnostic in failure.diagnostics)

    def _not_a_function(self, target: Operation) -> Silenceable:
        return self.silenceable("expected function target").advise(f"the handle points at a '{target.name}'")

    def explain(self, refusal: Refusal) -> Silenceable:
        reason = refusal.diagnostics[0]
        notes = [Diagnostic(Severity.NOTE, reason.message, reason.location), *reason.notes]
        return Silenceable.of([Diagnostic(Severity.ERROR, self.failure, self.location, notes, reason.help)])
