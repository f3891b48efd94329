"""Masks, and changes of shape that are built only where they change something."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from payload_ir.dialects import vector
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.ir.types import VectorType, i1
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building.arith import as_values


def broadcast(builder: Builder, value: Value, type: VectorType) -> Value:
    return value if value.type is type else builder.value(vector.Broadcast.of(value, type))


def shape_cast(builder: Builder, value: Value, type: VectorType) -> Value:
    return value if value.type is type else builder.value(vector.ShapeCast.of(value, type))


def transpose(builder: Builder, value: Value, permutation: Sequence[int]) -> Value:
    if list(permutation) == sorted(permutation):
        return value
    return builder.value(vector.Transpose(source=value, permutation=permutation))


def create_mask(builder: Builder, sizes: Iterable[Mixed], dims: Iterable[vector.Dim]) -> Value:
    return builder.value(vector.CreateMask(sizes=as_values(builder, sizes), result_types=[vector.vector_of(dims, i1)]))


def insert_masked(builder: Builder, op: Operation, mask: Value | None) -> Operation:
    """Inserts an op, inside a `vector.mask` if there is a mask. Gives the outermost of the two."""
    if mask is None:
        return builder.insert(op)
    body = Region(Block(ops=[op, vector.Yield(values=op.results)]))
    return builder.insert(vector.Mask(mask=mask, body=body, result_types=[result.type for result in op.results]))


def masking_of(op: Operation) -> tuple[Operation, Value | None]:
    """The op that a rewrite must replace, and the mask: the enclosing `vector.mask`, or else this op and None."""
    return (op.parent, op.parent.mask) if isinstance(op.parent, vector.Mask) else (op, None)


def unmask(rewriter: Rewriter, op: vector.Mask) -> None:
    """Replaces a `vector.mask` by what is inside."""
    rewriter.replace(op, rewriter.before(op).inline_body(op.body.entry))
