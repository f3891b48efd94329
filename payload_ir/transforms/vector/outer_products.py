"""Lowers `vector.outerproduct` to one multiply-add for each row."""

from __future__ import annotations

from payload_ir.dialects import vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import FloatType, VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.reductions import can_reduce, combine
from payload_ir.transforms.building.vector import broadcast, masking_of
from payload_ir.transforms.vector.pieces import Position, assemble, extract, extract_optional, positions, where, zeros

LOWER_OUTER_PRODUCTS = PatternSet()


def multiply_accumulate(
    builder: Builder, kind: str, lhs: Value, rhs: Value, acc: Value | None, mask: Value | None = None
) -> Value:
    """Combines `lhs * rhs` with the accumulator, which stays as it is in the lanes that are masked off."""
    if acc is None:
        return combine(builder, "mul", lhs, rhs)
    if kind == "add" and isinstance(acc.type, VectorType) and isinstance(acc.type.element, FloatType):
        total = builder.value(vector.FMA(lhs=lhs, rhs=rhs, acc=acc))
    else:
        total = combine(builder, kind, combine(builder, "mul", lhs, rhs), acc)
    return where(builder, mask, total, acc)


@LOWER_OUTER_PRODUCTS.of(vector.OuterProduct)
def outer_product_by_rows(op: vector.OuterProduct, rewriter: Rewriter) -> bool:
    """outerproduct %a, %b, %c    ->    for each i:  fma (broadcast %a[i]), %b, %c[i]"""
    root, mask = masking_of(op)
    builder, lhs, rhs = rewriter.before(root), op.lhs.type_as(VectorType), op.rhs.type
    if not can_reduce(op.kind, lhs.element):
        return rewriter.no_match(f"arith has no '{op.kind}' for '{lhs.element}'")
    if not isinstance(rhs, VectorType):
        scalar = broadcast(builder, op.rhs, lhs)
        rewriter.replace(root, [multiply_accumulate(builder, op.kind, op.lhs, scalar, op.acc, mask)])
        return True
    if lhs.scalable[0]:
        return rewriter.no_match("the number of rows is scalable")

    def row(at: Position) -> Value:
        factor = broadcast(builder, extract(builder, op.lhs, *at), rhs)
        acc, active = (extract_optional(builder, value, *at) for value in (op.acc, mask))
        return multiply_accumulate(builder, op.kind, factor, op.rhs, acc, active)

    rows = positions(op, lhs.shape, 5)
    rewriter.replace(root, [assemble(builder, zeros(builder, op.result.type), rows, row)])
    return True
