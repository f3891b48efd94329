"""Ops that show and check what handles point at."""

from __future__ import annotations

from payload_ir.analysis.verifier import verify
from payload_ir.ir.diagnostics import Diagnostic, DiagnosticError, Severity
from payload_ir.ir.graph import BlockArgument, Operation, Value
from payload_ir.schema import attribute, flag
from payload_ir.schema.constraints import instance_of
from payload_ir.schema.kinds import STRING
from payload_ir.syntax.printer import print_op
from transform_ops.schema import Context, Definite, EachOp, MatchOp, OpHandle, Param, reads
from transform_ops.schema.handles import OpHandleType, ValueHandleType
from transform_ops.schema.signatures import TARGET_ONLY


class EmitRemarkAt(MatchOp, name="transform.debug.emit_remark_at", syntax="$at `,` $message attr-dict `:` type($at)"):
    """Emits a remark at each payload op or value."""

    at: Value = reads(instance_of("transform operation or value handle", OpHandleType, ValueHandleType))
    message: str = attribute(STRING)

    def apply(self, context: Context) -> None:
        for entity in context[self.at]:
            assert isinstance(entity, Operation | Value)
            remark = Diagnostic(Severity.REMARK, self.message, entity.location)
            context.emit(
                remark.note(f"value handle points to {_describe(entity)}") if isinstance(entity, Value) else remark
            )


def _describe(value: Value) -> str:
    if not isinstance(value, BlockArgument):
        return f"an op result #{value.position}"
    block, region = value.block.numbers
    return f"a block argument #{value.position} in block #{block} in region #{region}"


class EmitParamAsRemark(
    MatchOp,
    name="transform.debug.emit_param_as_remark",
    syntax="$param (`,` $message^)? (`at` $anchor^)? attr-dict `:` type($param) (`,` type($anchor)^)?",
):
    """Emits a remark with the values of a parameter, at this op or at each anchor."""

    param: Param = reads()
    anchor: OpHandle | None = reads()
    message: str | None = attribute(STRING, default=None)

    def apply(self, context: Context) -> None:
        text = ("" if self.message is None else f"{self.message} ") + ", ".join(map(str, context[self.param]))
        for op in [self] if self.anchor is None else context[self.anchor]:
            context.emit(Diagnostic(Severity.REMARK, text, op.location))


class Print(MatchOp, name="transform.print", syntax="$target attr-dict (`:` type($target)^)?"):
    """Prints the targets, or the whole payload, to standard output."""

    target: OpHandle | None = reads()
    label: str | None = attribute(STRING, key="name", default=None)
    assume_verified: bool = flag()
    use_local_scope: bool = flag()
    skip_regions: bool = flag()

    def apply(self, context: Context) -> None:
        label = "" if self.label is None else f"{self.label} "
        print(f"[[[ IR printer: {label}{'top-level ' * (self.target is None)}]]]")
        for op in [context.root] if self.target is None else context[self.target]:
            generic = not self.assume_verified and not _is_valid(op)
            print(print_op(op, generic=generic, local_scope=self.use_local_scope, skip_regions=self.skip_regions))


def _is_valid(op: Operation) -> bool:
    try:
        verify(op)
    except DiagnosticError:
        return False
    return True


class Verify(EachOp, name="transform.verify", syntax=TARGET_ONLY):
    """Fails definitely if a target is not valid IR."""

    target: OpHandle = reads()

    def apply_to(self, target: Operation, context: Context) -> None:
        try:
            verify(target)
        except DiagnosticError as fault:
            failure = self.definite("failed to verify payload op").note("payload op", target.location)
            raise Definite.of([*fault.diagnostics, *failure.diagnostics]) from None
