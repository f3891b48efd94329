"""Recognizes an outer product in the multiplication of two broadcasts."""

from __future__ import annotations

from payload_ir.dialects import arith, vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter

ELEMENTWISE_TO_VECTOR = PatternSet()


def _repeated_row(value: Value) -> Value | None:
    """The vector that each row of the value is."""
    broadcast = value.producer
    if not isinstance(broadcast, vector.Broadcast) or broadcast.type.rank != 2:
        return None
    return broadcast.source if vector.dims_of(broadcast.source.type) == vector.dims_of(value.type)[1:] else None


def _repeated_column(value: Value) -> Value | None:
    transpose = value.producer
    is_turned = isinstance(transpose, vector.Transpose) and list(transpose.permutation) == [1, 0]
    return _repeated_row(transpose.operands[0]) if transpose and is_turned else None


@ELEMENTWISE_TO_VECTOR.of(arith.MulF, arith.MulI)
def product_of_broadcasts(op: arith.MulF | arith.MulI, rewriter: Rewriter) -> bool:
    """mulf (transpose (broadcast %a)), (broadcast %b)    ->    outerproduct %a, %b"""
    for first, second in (op.operands, op.operands[::-1]):
        if (column := _repeated_column(first)) and (row := _repeated_row(second)):
            if op.result.type_as(VectorType).scalable == (True, False):
                return rewriter.no_match("an outer product cannot have a scalable number of fixed rows")
            rewriter.replace(op, vector.OuterProduct(lhs=column, rhs=row))
            return True
    return rewriter.no_match("it does not multiply a repeated column by a repeated row")
