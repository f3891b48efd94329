"""Lowers the ops that make masks: to masks of one row, and to constants."""

from __future__ import annotations

from math import prod

from payload_ir.dialects import arith, vector
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.arith import constant, index_constant, number_constant
from payload_ir.transforms.vector.pieces import Position, assemble, check_size, part_type, positions, where, zeros

LOWER_MASK_CREATION = PatternSet()


@LOWER_MASK_CREATION.of(vector.CreateMask)
def create_mask_by_rows(op: vector.CreateMask, rewriter: Rewriter) -> bool:
    """create_mask %m, %n    ->    %result[i] = i < %m ? create_mask %n : false  for each i"""
    type = op.result.type_as(VectorType)
    if type.rank < 2 or type.scalable[0]:
        return rewriter.no_match("it has one row, or a scalable number of them")
    builder, places = rewriter.before(op), positions(op, type.shape[:1], 4)
    on = builder.value(vector.CreateMask(sizes=op.sizes[1:], result_types=[part_type(type)]))
    off = zeros(builder, on.type)

    def row(at: Position) -> Value:
        is_on = arith.CmpI(predicate="sgt", lhs=op.sizes[0], rhs=index_constant(builder, *at))
        return where(builder, builder.value(is_on), on, off)

    rewriter.replace(op, [assemble(builder, zeros(builder, type), places, row)])
    return True


@LOWER_MASK_CREATION.of(vector.ConstantMask)
def constant_mask_as_constant(op: vector.ConstantMask, rewriter: Rewriter) -> bool:
    """constant_mask [1] : vector<3xi1>    ->    arith.constant dense<[true, false, false]>"""
    type, builder, size = op.result.type_as(VectorType), rewriter.before(op), op.sizes[0]
    if not size or prod(op.sizes) == type.element_count:
        result = number_constant(builder, bool(size), type)
    elif type.rank == 1:
        check_size(op, type.element_count)
        result = constant(builder, DenseElementsAttr.of_numbers((at < size for at in range(type.shape[0])), type))
    elif type.scalable[0]:
        return rewriter.no_match("the number of rows is scalable")
    else:
        places = positions(op, [size], 1)
        row = builder.value(vector.ConstantMask(sizes=op.sizes[1:], result_types=[part_type(type)]))
        result = assemble(builder, zeros(builder, type), places, lambda _: row)
    rewriter.replace(op, [result])
    return True
