"""The cf dialect: unstructured control flow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from payload_ir.ir.graph import Block, Value
from payload_ir.schema import WRITE, Branch, Effect, Op, Pure, attribute, operand, successor, variadic_operand
from payload_ir.schema.constraints import BOOL
from payload_ir.schema.kinds import DENSE_I32S, STRING


class Assert(Op, name="cf.assert", syntax="$condition `,` $message attr-dict"):
    condition: Value = operand(BOOL)
    message: str = attribute(STRING, key="msg")

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE)]


class Br(Branch, Pure, name="cf.br", syntax="$target (`(` $values^ `:` type($values) `)`)? attr-dict"):
    target: Block = successor()
    values: Sequence[Value] = variadic_operand()

    def passed_positions(self, successor: int) -> range:
        return range(len(self.operands))

    def fields_passing(self, successor: int, values: Sequence[Value]) -> dict[str, Any]:
        return {"values": values}


class CondBr(
    Branch,
    Pure,
    name="cf.cond_br",
    syntax="""$condition (`weights` `(` $branch_weights^ `)`)? `,`
        $if_true (`(` $true_values^ `:` type($true_values) `)`)? `,`
        $if_false (`(` $false_values^ `:` type($false_values) `)`)? attr-dict""",
):
    condition: Value = operand(BOOL)
    true_values: Sequence[Value] = variadic_operand()
    false_values: Sequence[Value] = variadic_operand()
    branch_weights: Sequence[int] | None = attribute(DENSE_I32S, default=None)
    if_true: Block = successor()
    if_false: Block = successor()

    def passed_positions(self, successor: int) -> range:
        return self.positions_of("false_values" if successor else "true_values")

    def fields_passing(self, successor: int, values: Sequence[Value]) -> dict[str, Any]:
        return {"false_values" if successor else "true_values": values}
