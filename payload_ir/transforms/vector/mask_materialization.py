"""Spells out masks of one row, and the bounds checks of transfers, as comparisons of lane numbers."""

from __future__ import annotations

from functools import cache, partial

from payload_ir.dialects import arith, vector
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.types import IntegerType, VectorType, i1, i32, i64
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import as_value, constant, convert, index_constant
from payload_ir.transforms.building.vector import broadcast
from payload_ir.transforms.vector.pieces import check_size


@cache
def materialize_masks(*, use_32_bit_indices: bool = False) -> PatternSet:
    patterns = PatternSet()
    patterns.of(vector.CreateMask)(partial(create_mask_as_comparison, lane=i32 if use_32_bit_indices else i64))
    patterns.of(vector.Transfer)(mask_out_of_bounds_lanes)
    patterns.of(arith.Select)(select_of_booleans_as_broadcast)
    return patterns


def create_mask_as_comparison(op: vector.CreateMask, rewriter: Rewriter, *, lane: IntegerType) -> bool:
    """create_mask %n : vector<4xi1>    ->    broadcast %n > [0, 1, 2, 3]"""
    type = op.result.type_as(VectorType)
    if type.rank > 1 or any(type.scalable):
        return rewriter.no_match("it has several dimensions, or a scalable one")
    check_size(op, type.element_count)
    builder, numbers, size = rewriter.before(op), type.with_element(lane), op.sizes[0]
    lanes = constant(builder, DenseElementsAttr.of_numbers(range(type.element_count), numbers))
    if lane.width < 64:  # the size must not wrap around
        size = builder.value(arith.MaxSI(lhs=size, rhs=index_constant(builder, 0)))
        size = builder.value(arith.MinSI(lhs=size, rhs=index_constant(builder, 2 ** (lane.width - 1) - 1)))
    bound = broadcast(builder, convert(builder, size, lane), numbers)
    rewriter.replace(op, arith.CmpI(predicate="sgt", lhs=bound, rhs=lanes))
    return True


def mask_out_of_bounds_lanes(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """transfer_read %b[%i], %pad    ->    transfer_read %b[%i], %pad, create_mask (size - %i) {in_bounds = [true]}"""
    if op.is_in_bounds or op.vector_type.rank != 1 or (along := op.permutation_map.dim_positions[0]) is None:
        return rewriter.no_match("it is not a transfer of one row that may be out of bounds")
    if isinstance(op.parent, vector.Mask):
        return rewriter.no_match("it is inside a `vector.mask`")
    builder = rewriter.before(op)
    size = as_value(builder, shapes.dim(builder, op.base, along))
    room = builder.value(arith.SubI(lhs=size, rhs=op.indices[along]))
    mask = builder.value(vector.CreateMask(sizes=[room], result_types=[op.mask_type]))
    if op.mask is not None:
        mask = builder.value(arith.AndI(lhs=mask, rhs=op.mask))
    rewriter.update(op, mask=mask, in_bounds=[True])
    return True


def select_of_booleans_as_broadcast(op: arith.Select, rewriter: Rewriter) -> bool:
    """select %c, [true], [false]    ->    broadcast %c"""
    type = op.result.type
    if type is not vector.vector_of([vector.UNIT_DIM], i1) or op.condition.type is not i1:
        return rewriter.no_match("it does not choose between masks of one lane")
    on, off = (arith.uniform_constant(value) for value in (op.true_value, op.false_value))
    if on is None or off is None or not on.value or off.value:
        return rewriter.no_match("it does not choose between true and false")
    rewriter.replace(op, vector.Broadcast.of(op.condition, op.result.type_as(VectorType)))
    return True
