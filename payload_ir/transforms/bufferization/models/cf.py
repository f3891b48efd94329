"""How branches bufferize. The op that holds the blocks rewrites their arguments, and the branches with them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from payload_ir.dialects import cf
from payload_ir.ir.graph import BlockArgument, Operation, Use, Value
from payload_ir.schema.interfaces import Branch
from payload_ir.transforms.bufferization.model import MODELS, Alias, Model

_Op = TypeVar("_Op", bound=Operation)


@MODELS.of(cf.Br, cf.CondBr, cf.Switch)
class Jump(Model[Branch]):
    def reads(self, use: Use) -> bool:
        return False

    def aliases(self, use: Use) -> Sequence[Alias]:
        return [
            Alias(use, block.arguments[positions.index(use.position)], definite=False)
            for edge, block in enumerate(self.op.successors)
            if use.position in (positions := self.op.passed_positions(edge))
        ]


class HoldsBlocks(Model[_Op]):
    """An op whose region may have branches in it."""

    def sources(self, value: Value) -> Sequence[Alias]:
        if not isinstance(value, BlockArgument):
            return super().sources(value)
        branches = ((op, edge) for op, edge in value.owner.incoming if isinstance(op, Branch))
        return [Alias(Use(op, op.passed_positions(edge)[value.position]), value, True, False) for op, edge in branches]

    def is_writable(self, value: Value) -> bool:
        return True
