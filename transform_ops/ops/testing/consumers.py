"""Test ops that consume, inspect or fail."""

from __future__ import annotations

from payload_ir.ir.diagnostics import Diagnostic, Severity
from payload_ir.ir.graph import Operation, Value
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import STRING
from transform_ops.schema import Context, EachOp, MatchOp, OpHandle, TransformOp, consumes, reads
from transform_ops.schema.signatures import TARGET_ONLY


def remark(op: Operation, context: Context, message: str) -> None:
    context.emit(Diagnostic(Severity.REMARK, message, op.location))


class Announce(TransformOp, name="transform.test_transform_op", syntax="($message^)? attr-dict"):
    """Emits a remark to show that it ran."""

    message: str | None = attribute(STRING, default=None)

    def apply(self, context: Context) -> None:
        remark(self, context, "applying transformation" + ("" if self.message is None else f' "{self.message}"'))


class Consume(
    TransformOp,
    name="transform.test_consume_operand",
    syntax="$consumed (`,` $read^)? attr-dict `:` type($consumed) (`,` type($read)^)?",
):
    """Consumes one handle, and may read another."""

    consumed: Value = consumes()
    read: OpHandle | None = reads()
    allow_repeated_handles: bool = flag()

    @property
    def allows_repeated_handles(self) -> bool:
        return self.allow_repeated_handles

    def apply(self, context: Context) -> None:
        """Consuming is all that it does."""


class ConsumeEach(EachOp, name="transform.test_consume_operand_each", syntax=TARGET_ONLY):
    """Consumes a handle, one op at a time."""

    target: OpHandle = consumes()

    def apply_to(self, target: Operation, context: Context) -> None:
        """Consuming is all that it does."""


class _ExpectsKind(TransformOp, syntax="$target `,` $op_kind attr-dict `:` type($target)"):
    target: OpHandle = reads()
    op_kind: str = attribute(STRING)

    def check_kind(self, op: Operation) -> None:
        if op.name != self.op_kind:
            raise self.silenceable(
                f"op expected the operand to be associated a payload op of kind {self.op_kind} got {op.name}"
            )


class ConsumeKindOrFail(_ExpectsKind, name="transform.test_consume_operand_of_op_kind_or_fail"):
    """Consumes a handle, and fails unless its one op has the given name."""

    target: OpHandle = consumes()

    def apply(self, context: Context) -> None:
        self.check_kind(self.only_op(context[self.target]))
        remark(self, context, "succeeded")


class SucceedIfKind(_ExpectsKind, MatchOp, name="transform.test_succeed_if_operand_of_op_kind"):
    """Succeeds if the op has the given name."""

    def apply(self, context: Context) -> None:
        self.check_kind(self.matched_op(context[self.target]))


class MixedSuccess(EachOp, name="transform.test_mixed_success_and_silenceable", syntax=TARGET_ONLY):
    """Fails silenceably on each op that is not marked `target_me`."""

    target: OpHandle = consumes()

    def apply_to(self, target: Operation, context: Context) -> None:
        if "target_me" not in target.attributes:
            raise self.silenceable(f"{self.name} failed to apply").note("when applied to this op", target.location)


class CountHandles(
    TransformOp,
    name="transform.test_report_number_of_tracked_handles_nested_under",
    syntax=TARGET_ONLY,
):
    """Reports how many handles point at the targets and the ops inside them."""

    target: OpHandle = reads()

    def apply(self, context: Context) -> None:
        count = sum(len(context.handles_to(op)) for root in context[self.target] for op in root.walk())
        remark(self, context, f"{count} handles nested under")


class CountOps(
    TransformOp,
    name="transform.test_print_number_of_associated_payload_ir_ops",
    syntax=TARGET_ONLY,
):
    """Reports how many ops a handle holds. MLIR 17 scripts use it in place of `transform.num_associations`."""

    target: OpHandle = reads()

    def apply(self, context: Context) -> None:
        remark(self, context, str(len(context[self.target])))
