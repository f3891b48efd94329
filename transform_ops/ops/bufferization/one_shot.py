"""The op that takes a whole function or module from tensors to buffers."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import builtin
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import i32
from payload_ir.schema import attribute
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.kinds import BOOLEAN, STRING, numbered_enum
from payload_ir.transforms.bufferization.one_shot import one_shot_bufferize
from payload_ir.transforms.bufferization.options import LayoutChoice, Options
from transform_ops.schema import Context, EachOp, OpHandle, Produced, Silenceable, consumes, produces

_LAYOUTS: dict[str, LayoutChoice] = {
    "InferLayoutMap": "infer-layout-map",
    "IdentityLayoutMap": "identity-layout-map",
    "FullyDynamicLayoutMap": "fully-dynamic-layout-map",
}


class OneShotBufferize(
    EachOp,
    name="transform.bufferization.one_shot_bufferize",
    syntax="(`layout` `{` $function_boundary_type_conversion^ `}`)? $target attr-dict "
    "`:` functional-type(operands, results)",
):
    """Turns the tensors in each function or module into buffers, in place unless the old contents are read later."""

    target: OpHandle = consumes()
    function_boundary_type_conversion: str | None = attribute(numbered_enum(*_LAYOUTS, type=i32), default=None)
    allow_return_allocs_from_loops: bool = attribute(BOOLEAN, default=False)
    allow_unknown_ops: bool = attribute(BOOLEAN, default=False)
    bufferize_function_boundaries: bool = attribute(BOOLEAN, default=False)
    dump_alias_sets: bool = attribute(BOOLEAN, default=False)
    test_analysis_only: bool = attribute(BOOLEAN, default=False)
    print_conflicts: bool = attribute(BOOLEAN, default=False)
    check_parallel_regions: bool = attribute(BOOLEAN, default=True)
    memcpy_op: str = attribute(STRING, default="memref.copy")
    transformed: OpHandle = produces()

    def verify(self) -> None:
        if self.memcpy_op not in ("memref.copy", "linalg.copy"):
            raise self.error("unsupported memcpy op").advise("use 'memref.copy' or 'linalg.copy'")
        for key in ("print_conflicts", "dump_alias_sets"):
            if getattr(self, key) and not self.test_analysis_only:
                raise self.error(f"'{key}' requires 'test_analysis_only'")

    @property
    def options(self) -> Options:
        return Options(
            function_boundary_type_conversion=_LAYOUTS[self.function_boundary_type_conversion or "InferLayoutMap"],
            allow_return_allocs_from_loops=self.allow_return_allocs_from_loops,
            allow_unknown_ops=self.allow_unknown_ops,
            bufferize_function_boundaries=self.bufferize_function_boundaries,
            dump_alias_sets=self.dump_alias_sets,
            test_analysis_only=self.test_analysis_only,
            print_conflicts=self.print_conflicts,
            check_parallel_regions=self.check_parallel_regions,
            memcpy_op=self.memcpy_op,
        )

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        if not isinstance(target, builtin.Module | FunctionLike):
            raise self.silenceable("expected module or function target").note("target payload op", target.location)
        if self.bufferize_function_boundaries and not isinstance(target, builtin.Module):
            raise self.silenceable("expected module target").note("target payload op", target.location)
        one_shot_bufferize(context.rewriter, target, self.options)
        return [target]

    def explain(self, refusal: Refusal) -> Silenceable:
        """The errors at the payload come first, as they do from the pass."""
        return Silenceable.of([*refusal.diagnostics, *self.silenceable("bufferization failed").diagnostics])
