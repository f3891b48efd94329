"""Ops that lead from one handle to another along the structure of the payload."""

from __future__ import annotations

from itertools import islice

from payload_ir.ir.graph import Operation
from payload_ir.schema import IsolatedFromAbove, attribute, flag
from payload_ir.schema.kinds import I64, STRING
from transform_ops.schema import Context, MatchOp, OpHandle, TransformOp, produces, reads


class Select(
    TransformOp,
    name="transform.select",
    syntax="$op_name `in` $target attr-dict `:` functional-type(operands, results)",
):
    """Keeps the ops that have one name."""

    target: OpHandle = reads()
    op_name: str = attribute(STRING)
    selected: OpHandle = produces()

    def apply(self, context: Context) -> None:
        context[self.selected] = [op for op in context[self.target] if op.name == self.op_name]


class GetParentOp(
    MatchOp, name="transform.get_parent_op", syntax="$target attr-dict `:` functional-type(operands, results)"
):
    """For each op, its nth ancestor among those that meet the conditions."""

    target: OpHandle = reads()
    isolated_from_above: bool = flag()
    allow_empty_results: bool = flag()
    op_name: str | None = attribute(STRING, default=None)
    deduplicate: bool = flag()
    nth_parent: int = attribute(I64.where("whose value is positive", lambda n: n > 0), default=1)
    found: OpHandle = produces()

    def apply(self, context: Context) -> None:
        parents = []
        for op in context[self.target]:
            parent = next(islice(filter(self._qualifies, op.ancestors()), self.nth_parent - 1, None), None)
            if parent is not None:
                parents.append(parent)
            elif not self.allow_empty_results:
                raise self.silenceable("could not find a parent op that matches all requirements").note(
                    "target op", op.location
                )
        context[self.found] = dict.fromkeys(parents) if self.deduplicate else parents

    def _qualifies(self, op: Operation) -> bool:
        return self.op_name in (None, op.name) and (isinstance(op, IsolatedFromAbove) or not self.isolated_from_above)
