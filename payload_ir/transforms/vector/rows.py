"""Unrolls the ops that treat all rows of a vector alike, to one op for each row."""

from __future__ import annotations

from payload_ir.dialects import vector
from payload_ir.ir.graph import Value
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.vector.pieces import (
    Position,
    assemble,
    check_size,
    extract,
    insert,
    part_type,
    poison,
    positions,
    unrollable_shape,
    zeros,
)

UNROLL_BITCASTS = PatternSet()
UNROLL_INTERLEAVES = PatternSet()
UNROLL_GATHERS = PatternSet()
UNROLL_FROM_ELEMENTS = PatternSet()
UNROLL_TO_ELEMENTS = PatternSet()

_NO_ROWS = "it has one row, or a scalable number of them"


@UNROLL_BITCASTS.of(vector.BitCast)
@UNROLL_INTERLEAVES.of(vector.Interleave, vector.Deinterleave)
def unroll_rows(op: vector.BitCast | vector.Interleave | vector.Deinterleave, rewriter: Rewriter) -> bool:
    """interleave %a, %b    ->    %result[i, j] = interleave %a[i, j], %b[i, j]  for each i, j"""
    if not (shape := unrollable_shape(op.results[0].type)):
        return rewriter.no_match(_NO_ROWS)
    builder, places = rewriter.before(op), positions(op, shape, len(op.operands) + 1 + len(op.results))
    blank = poison if isinstance(op, vector.BitCast) else zeros
    results = [blank(builder, type) for type in op.result_types]
    types = [part_type(type, len(shape)) for type in op.result_types]
    for at in places:
        rows = [extract(builder, operand, *at) for operand in op.operands]
        parts = builder.insert(op.like(operands=rows, result_types=types)).results
        results = [insert(builder, part, whole, *at) for part, whole in zip(parts, results, strict=True)]
    rewriter.replace(op, results)
    return True


@UNROLL_GATHERS.of(vector.Gather)
def unroll_gather(op: vector.Gather, rewriter: Rewriter) -> bool:
    """gather %b[%i][%lanes], %mask, %else    ->    %result[k] = gather %b[%i][%lanes[k]], %mask[k], %else[k]"""
    if not (shape := unrollable_shape(op.vector.type)):
        return rewriter.no_match(_NO_ROWS)
    if isinstance(op.parent, vector.Mask):
        return rewriter.no_match("it is inside a `vector.mask`: apply lower_masked_transfers first")
    builder, places = rewriter.before(op), positions(op, shape[:1], 5)

    def row(at: Position) -> Value:
        rows = [extract(builder, value, *at) for value in (op.lane_indices, op.mask, op.pass_thru)]
        return builder.value(op.like(operands=[op.base, *op.indices, *rows], result_types=[rows[-1].type]))

    rewriter.replace(op, [assemble(builder, poison(builder, op.vector.type), places, row)])
    return True


@UNROLL_FROM_ELEMENTS.of(vector.FromElements)
def unroll_from_elements(op: vector.FromElements, rewriter: Rewriter) -> bool:
    """from_elements a, b, c, d : 2x2    ->    [from_elements a, b;  from_elements c, d]"""
    type = op.result.type_as(VectorType)
    if not unrollable_shape(type):
        return rewriter.no_match(_NO_ROWS)
    builder, places, elements = rewriter.before(op), positions(op, type.shape[:1], 2), op.elements
    length = len(elements) // type.shape[0]

    def row(at: Position) -> Value:
        start = at[0] * length
        return builder.value(
            vector.FromElements(elements=elements[start : start + length], result_types=[part_type(type)])
        )

    rewriter.replace(op, [assemble(builder, poison(builder, type), places, row)])
    return True


@UNROLL_TO_ELEMENTS.of(vector.ToElements)
def unroll_to_elements(op: vector.ToElements, rewriter: Rewriter) -> bool:
    """to_elements %v    ->    to_elements %v[0], to_elements %v[1], ..."""
    if not (shape := unrollable_shape(op.source.type)):
        return rewriter.no_match(_NO_ROWS)
    check_size(op, 2 * shape[0])
    builder = rewriter.before(op)
    rows = [extract(builder, op.source, index) for index in range(shape[0])]
    rewriter.replace(op, [each for row in rows for each in builder.insert(vector.ToElements(source=row)).results])
    return True


INTERLEAVE_TO_SHUFFLE = PatternSet()


@INTERLEAVE_TO_SHUFFLE.of(vector.Interleave)
def interleave_as_shuffle(op: vector.Interleave, rewriter: Rewriter) -> bool:
    """interleave %a, %b : vector<2xf32>    ->    shuffle %a, %b [0, 2, 1, 3]"""
    type = op.lhs.type_as(VectorType)
    if type.rank > 1 or any(type.scalable):
        return rewriter.no_match("it has several dimensions, or a scalable one")
    check_size(op, 2 * (length := type.element_count))
    mask = [lane + side for lane in range(length) for side in (0, length)]
    rewriter.replace(op, vector.Shuffle(first=op.lhs, second=op.rhs, mask=mask))
    return True
