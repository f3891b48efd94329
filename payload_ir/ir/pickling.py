"""An op as flat lists, since pickle would follow the linked graph past Python's recursion limit."""

from __future__ import annotations

from typing import Any, NamedTuple

from payload_ir.ir.graph import Block, BlockArgument, Operation, Region, UnregisteredOp, Value, types_of
from payload_ir.ir.location import Location
from payload_ir.ir.terms import Attribute, Type


class FlatOp(NamedTuple):
    kind: type[Operation]
    block: int | None
    operands: list[int]
    successors: list[int]
    result_types: tuple[Type, ...]
    attributes: dict[str, Attribute]
    location: Location
    regions: list[list[list[tuple[Type, Location]]]]
    """The arguments of each block of each region."""
    extras: dict[str, Any]


def flatten(root: Operation) -> list[FlatOp]:
    """`root` must use no value from outside."""
    ops = root.walk()
    blocks = {block: number for number, block in enumerate(b for op in ops for b in _blocks_of(op))}
    values = {value: number for number, value in enumerate(v for op in ops for v in _values_of(op))}
    return [
        FlatOp(
            type(op),
            blocks.get(op.block) if op.block else None,
            [values[operand] for operand in op.operands],
            [blocks[successor] for successor in op.successors],
            types_of(op.results),
            op.attributes,
            op.location,
            [[[(a.type, a.location) for a in block.arguments] for block in region.blocks] for region in op.regions],
            {"name": op.name, "properties": op.properties} if isinstance(op, UnregisteredOp) else vars(op),
        )
        for op in ops
    ]


def unflatten(flat: list[FlatOp]) -> Operation:
    ops = [_create(each) for each in flat]
    blocks = [block for op in ops for block in _blocks_of(op)]
    values = [value for op in ops for value in _values_of(op)]
    for op, each in zip(ops, flat, strict=True):
        op.relink([values[number] for number in each.operands], [blocks[number] for number in each.successors])
        if each.block is not None:
            blocks[each.block].append(op)
    return ops[0]


def _create(flat: FlatOp) -> Operation:
    regions = [Region(*map(_block_with, blocks)) for blocks in flat.regions]
    op = flat.kind.create((), flat.result_types, dict(flat.attributes), regions, (), flat.location)
    for field, value in flat.extras.items():
        setattr(op, field, value)
    return op


def _block_with(arguments: list[tuple[Type, Location]]) -> Block:
    block = Block()
    block.set_arguments(BlockArgument(type, 0, block, location) for type, location in arguments)
    return block


def _blocks_of(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]


def _values_of(op: Operation) -> list[Value]:
    return [*op.results, *(argument for block in _blocks_of(op) for argument in block.arguments)]
