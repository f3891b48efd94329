"""The op that puts an op of the script into the payload."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Region, types_of
from payload_ir.schema import GraphRegions, IsolatedFromAbove, NoTerminator, Terminator, region
from transform_ops.schema import Context, EachOp, OpHandle, Produced, consumes, produces


class Replace(
    EachOp,
    IsolatedFromAbove,
    GraphRegions,
    NoTerminator,
    name="transform.structured.replace",
    syntax="$target attr-dict-with-keyword $body `:` functional-type(operands, results)",
):
    """Replaces each op by a copy of the one in its region. Neither may use a value from outside."""

    target: OpHandle = consumes()
    body: Region = region()
    replacement: OpHandle = produces()

    def verify(self) -> None:
        if len(ops := self.body.entry.ops) != 1:
            raise self.error("expected one operation in block")
        if ops[0].operands:
            raise ops[0].error("expected replacement without operands")
        if not _is_isolated(ops[0]):
            raise ops[0].error("expect op that is isolated from above")

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced] | None:
        (pattern,) = self.body.entry.ops
        if self.contains(target) and target is not self:
            return None
        self.check_outside(target)
        if target.operands:
            raise self.definite("expected target without operands").note(self.target_note, target.location)
        if not _is_isolated(target):
            raise self.definite("expected target that is isolated from above").note(self.target_note, target.location)
        if target.block is None or isinstance(target, Terminator) != isinstance(pattern, Terminator):
            raise Refusal(f"'{pattern.name}' cannot take the place of this '{target.name}'", target.location)
        if types_of(target.results) != types_of(pattern.results):
            raise Refusal("the replacement has other result types", target.location)
        copy = context.rewriter.before(target).clone(pattern)
        context.rewriter.replace(target, copy)
        return [copy]


def _is_isolated(op: Operation) -> bool:
    return not op.regions or isinstance(op, IsolatedFromAbove)
