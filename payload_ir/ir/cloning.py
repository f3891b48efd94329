"""Deep copies of ops and regions."""

from __future__ import annotations

from typing import TypeVar

from payload_ir.ir.graph import Block, BlockArgument, Operation, Region, Value

_Op = TypeVar("_Op", bound=Operation)

ValueMap = dict[Value, Value]
"""From each original value to its copy: MLIR's `IRMapping`."""


def clone(op: _Op, values: ValueMap | None = None) -> _Op:
    """A copy that is in no block. Operands are looked up in `values`, which gains all that the copy defines."""
    values = {} if values is None else values
    copy = op.like(operands=[values.get(operand, operand) for operand in op.operands])
    _copy_regions(list(zip(op.regions, copy.regions, strict=True)), values)
    values.update(zip(op.results, copy.results, strict=True))
    return copy


def clone_region(region: Region, values: ValueMap | None = None) -> Region:
    """Block arguments that `values` already maps are left out of the copy."""
    copy = Region()
    _copy_regions([(region, copy)], {} if values is None else values, drop_mapped_from=region)
    return copy


def _copy_regions(
    pending: list[tuple[Region, Region]], values: ValueMap, drop_mapped_from: Region | None = None
) -> None:
    blocks: dict[Block, Block] = {}
    copies: list[tuple[Operation, Block]] = []
    while pending:
        region, new_region = pending.pop()
        for block in region.blocks:
            new_block = blocks[block] = Block()
            kept = [a for a in block.arguments if region is not drop_mapped_from or a not in values]
            new_block.set_arguments(BlockArgument(a.type, 0, new_block, a.location) for a in kept)
            values.update(zip(kept, new_block.arguments, strict=True))
            new_region.link(new_block, len(new_region.blocks))
            for op in block.ops:
                copy = op.like()
                values.update(zip(op.results, copy.results, strict=True))
                pending += zip(op.regions, copy.regions, strict=True)
                copies.append((copy, new_block))
    # A use can precede its definition in the text, so operands are mapped only once everything exists.
    for copy, new_block in copies:
        copy.relink([values.get(v, v) for v in copy.operands], [blocks.get(b, b) for b in copy.successors])
        new_block.append(copy)
