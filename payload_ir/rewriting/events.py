"""What a rewriter tells its listeners. An edit is reported after it is made, with what is needed to undo it.

`undo` also works on an edit that is not yet made or half made, and on one that is half undone.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.ir.graph import Block, BlockArgument, Operation, Region, Value
from payload_ir.ir.terms import Attribute, Type


def _take_out(op: Operation) -> None:
    if op.block is not None:
        op.block.unlink(op)


class OpInserted(NamedTuple):
    """Also stands for the ops inside `op`."""

    op: Operation
    made_for: Operation | None = None
    """The op that named the place, which as a rule is the one being rewritten."""

    def undo(self) -> None:
        _take_out(self.op)
        self.op.set_erased(True)

    def inverse(self) -> OpErased:
        assert self.op.block is not None
        return OpErased(self.op, self.op.block, self.op.next)


class OpErased(NamedTuple):
    """Also stands for the ops inside `op`."""

    op: Operation
    old_block: Block
    old_next: Operation | None

    def undo(self) -> None:
        _take_out(self.op)
        self.op.set_erased(False)
        self.old_block.link(self.op, self.old_next)

    def inverse(self) -> OpInserted:
        return OpInserted(self.op)


class OpMoved(NamedTuple):
    op: Operation
    old_block: Block
    old_next: Operation | None

    def undo(self) -> None:
        _take_out(self.op)
        self.old_block.link(self.op, self.old_next)

    def inverse(self) -> OpMoved:
        assert self.op.block is not None
        return OpMoved(self.op, self.op.block, self.op.next)


class OpModified(NamedTuple):
    op: Operation
    old_operands: tuple[Value, ...]
    old_successors: tuple[Block, ...]
    old_attributes: dict[str, Attribute]

    def undo(self) -> None:
        self.op.relink(self.old_operands, self.old_successors)
        self.op.attributes = self.old_attributes

    def inverse(self) -> OpModified:
        return OpModified(self.op, self.op.operands, self.op.successors, self.op.attributes)


class TypeChanged(NamedTuple):
    value: Value
    old_type: Type

    def undo(self) -> None:
        self.value.type = self.old_type

    def inverse(self) -> TypeChanged:
        return TypeChanged(self.value, self.value.type)


class ArgumentsChanged(NamedTuple):
    block: Block
    old_arguments: tuple[BlockArgument, ...]

    def undo(self) -> None:
        self.block.set_arguments(self.old_arguments)

    def inverse(self) -> ArgumentsChanged:
        return ArgumentsChanged(self.block, self.block.arguments)


class BlockMoved(NamedTuple):
    """An empty block is created by moving it from no region, and erased by moving it to none."""

    block: Block
    old_region: Region | None
    old_index: int

    def undo(self) -> None:
        if self.block.region is not None and self.block in self.block.region.blocks:
            self.block.region.unlink(self.block)
        self.block.region = None
        if self.old_region is not None:
            self.old_region.link(self.block, self.old_index)

    def inverse(self) -> BlockMoved:
        region = self.block.region
        return BlockMoved(self.block, region, 0 if region is None else region.blocks.index(self.block))


Edit = OpInserted | OpErased | OpMoved | OpModified | TypeChanged | ArgumentsChanged | BlockMoved
"""`inverse()`, asked just before `undo()`, gives the edit whose own `undo()` makes this one again."""


class ReplacingOp(NamedTuple):
    """Announced before the edits that carry it out, which alone would not show the intent."""

    op: Operation
    values: Sequence[Value]
    by: Operation | None
    """The op that takes its place, where the transform named one."""
    is_lowering: bool = False
    """Whether `by` stands for the op although it has another name."""


class ReplacingValue(NamedTuple):
    """Announced before all uses of a value are pointed at another."""

    old: Value
    new: Value


class Cloned(NamedTuple):
    """Announced before a clone is inserted."""

    original: Operation
    copy: Operation


class Undone(NamedTuple):
    edit: Edit


class PassStarted(NamedTuple):
    """A pass is about to run on `op`."""

    name: str
    op: Operation


class PassFinished(NamedTuple):
    """A pass has run on `op`."""

    name: str
    op: Operation


Event = Edit | ReplacingOp | ReplacingValue | Cloned | Undone | PassStarted | PassFinished
