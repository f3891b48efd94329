"""Replaces casts to and from vectors of narrow integers, which back ends scalarize, by shifts and masks of bytes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from payload_ir.dialects import arith, vector
from payload_ir.dialects.vector.common import bit_width
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import IntegerType, VectorType
from payload_ir.rewriting.limits import check_new_ops
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.arith import constant, convert, number_constant

REWRITE_NARROW_TYPES = PatternSet()

_BYTE = IntegerType(8)

_Widening = arith.ExtSI | arith.ExtUI | arith.SIToFP | arith.UIToFP


def _width(type: Type) -> int:
    """Of the lanes of a vector of signless integers, and 0 for any other type."""
    lane = type.element if isinstance(type, VectorType) else None
    return lane.width if isinstance(lane, IntegerType) and not lane.signedness else 0


def _with_number(builder: Builder, kind: type[arith.IntegerBinary], value: Value, number: int) -> Value:
    return builder.value(kind(lhs=value, rhs=number_constant(builder, number, value.type)))


# Lanes that divide a byte


def _packs_into_bytes(type: Type) -> bool:
    return _width(type) in (2, 4) and bool(dims := vector.dims_of(type)) and not dims[-1].size * _width(type) % 8


@REWRITE_NARROW_TYPES.of(arith.ExtSI, arith.ExtUI, arith.SIToFP, arith.UIToFP, benefit=2)
def unpack_from_bytes(op: _Widening, rewriter: Rewriter) -> bool:
    """extui %v : vector<8xi4> to vector<8xi8>    ->    interleave (%bytes & 15), (%bytes >> 4)"""
    if not _packs_into_bytes(op.input.type) or bit_width(vector.lane_type(op.result.type)) % 8:
        return rewriter.no_match("it does not widen whole bytes of i2 or i4 to a multiple of 8 bits")
    builder, width = rewriter.before(op), _width(op.input.type)
    *leading, last = vector.dims_of(op.input.type)
    type = vector.vector_of([*leading, last._replace(size=last.size * width // 8)], _BYTE)
    packed, is_signed = builder.value(vector.BitCast.of(op.input, type)), isinstance(op, arith.ExtSI | arith.SIToFP)
    fields = [_field(builder, packed, start, width, is_signed=is_signed) for start in range(0, 8, width)]
    while half := len(fields) // 2:
        fields = [builder.value(vector.Interleave(lhs=a, rhs=b)) for a, b in zip(fields, fields[half:], strict=False)]
    rewriter.replace(op, fields if fields[0].type is op.result.type else op.like(operands=fields))
    return True


def _field(builder: Builder, packed: Value, start: int, width: int, *, is_signed: bool) -> Value:
    """The bits from `start` on of each byte, extended to a byte."""
    above = 8 - width - start
    if is_signed:
        at_top = _with_number(builder, arith.ShLI, packed, above) if above else packed
        return _with_number(builder, arith.ShRSI, at_top, 8 - width)
    at_bottom = _with_number(builder, arith.ShRUI, packed, start) if start else packed
    return _with_number(builder, arith.AndI, at_bottom, (1 << width) - 1) if above else at_bottom


@REWRITE_NARROW_TYPES.of(arith.TruncI, benefit=2)
def pack_into_bytes(op: arith.TruncI, rewriter: Rewriter) -> bool:
    """trunci %v : vector<8xi8> to vector<8xi4>    ->    bitcast ((%even & 15) | (%odd << 4))"""
    if _width(op.result.type) != 4 or not _packs_into_bytes(op.result.type) or _width(op.input.type) % 8:
        return rewriter.no_match("it does not narrow a multiple of 8 bits to whole bytes of i4")
    builder = rewriter.before(op)
    even, odd = builder.insert(vector.Deinterleave(source=convert(builder, op.input, _BYTE))).results
    low, high = _with_number(builder, arith.AndI, even, 15), _with_number(builder, arith.ShLI, odd, 4)
    rewriter.replace(op, vector.BitCast.of(builder.value(arith.OrI(lhs=low, rhs=high)), op.result.type_as(VectorType)))
    return True


@REWRITE_NARROW_TYPES.of(vector.Transpose)
def transpose_as_bytes(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose %v : vector<2x8xi4>    ->    trunci (transpose (extsi %v : vector<2x8xi8>))"""
    if not 0 < _width(op.type) < 8:
        return rewriter.no_match("its lanes are not integers narrower than a byte")
    builder = rewriter.before(op)
    wide = builder.value(vector.Transpose(source=convert(builder, op.source, _BYTE), permutation=op.permutation))
    rewriter.replace(op, [convert(builder, wide, op.type.element)])
    return True


# Lanes of any width, on one side of a bitcast


class _Piece(NamedTuple):
    """Consecutive bits that a bitcast takes from one lane of its source."""

    lane: int
    start: int
    length: int
    place: int
    """Where they start in the lane of the result."""


def _pieces(cast: vector.BitCast, lane: int) -> list[_Piece]:
    given, wanted = _width(cast.source.type), _width(cast.type)
    pieces, place = [], 0
    while place < wanted:
        source, start = divmod(lane * wanted + place, given)
        pieces.append(_Piece(source, start, min(given - start, wanted - place), place))
        place += pieces[-1].length
    return pieces


def _is_regrouping(op: Operation | None, outcome: Type) -> bool:
    """Whether the op is a bitcast of one row of integers, on the way to a multiple of 8 bits."""
    if not isinstance(op, vector.BitCast) or op.type.rank != 1 or any(op.type.scalable):
        return False
    return all(map(_width, (op.source.type, op.type, outcome))) and not _width(outcome) % 8


def _regroup(builder: Builder, cast: vector.BitCast, lanes: Value) -> Value:
    """What the cast gives, zero-extended. `lanes` is its source, perhaps with further bits above each lane."""
    check_new_ops(cast, cast.type.element_count + lanes.type_as(VectorType).element_count, "regrouping the bits")
    if _width(lanes.type) < _width(cast.type):
        lanes = convert(builder, lanes, cast.type.element, unsigned=True)
    columns = [_pieces(cast, lane) for lane in range(cast.type.element_count)]

    def each_lane(kind: type[arith.IntegerBinary], value: Value, numbers: Sequence[int]) -> Value:
        operand = constant(builder, DenseElementsAttr.of_numbers(numbers, value.type_as(VectorType)))
        return builder.value(kind(lhs=value, rhs=operand))

    total = None
    for step in zip_longest(*columns):
        row = [
            piece or _Piece(0, 0, 0, min(_width(cast.type), _width(lanes.type) - 1))  # a longer shift is poison
            for piece in step
        ]
        part = builder.value(vector.Shuffle(first=lanes, second=lanes, mask=[piece.lane for piece in row]))
        part = each_lane(arith.AndI, part, [((1 << piece.length) - 1) << piece.start for piece in row])
        part = each_lane(arith.ShRUI, part, [piece.start for piece in row])
        part = each_lane(arith.ShLI, part, [piece.place for piece in row])
        total = builder.value(arith.OrI(lhs=total, rhs=part)) if total else part
    assert total is not None
    return total


@REWRITE_NARROW_TYPES.of(vector.BitCast)
def regroup_before_truncation(op: vector.BitCast, rewriter: Rewriter) -> bool:
    """bitcast (trunci %v to vector<4xi6>) to vector<3xi8>    ->    trunci (shuffles, masks and shifts of %v)"""
    truncation = op.source.producer
    if not isinstance(truncation, arith.TruncI) or not _is_regrouping(op, op.type):
        return rewriter.no_match("it does not cast one truncated row of integers to a multiple of 8 bits")
    builder = rewriter.before(op)
    rewriter.replace(op, [convert(builder, _regroup(builder, op, truncation.input), op.type.element)])
    return True


@REWRITE_NARROW_TYPES.of(arith.ExtSI, arith.ExtUI)
def regroup_before_extension(op: arith.ExtSI | arith.ExtUI, rewriter: Rewriter) -> bool:
    """extui (bitcast %v : vector<3xi8> to vector<4xi6>)    ->    extui (shuffles, masks and shifts of %v)"""
    cast = op.input.producer
    if not isinstance(cast, vector.BitCast) or not _is_regrouping(cast, op.result.type):
        return rewriter.no_match("it does not extend a bitcast of one row of integers to a multiple of 8 bits")
    if _width(cast.source.type) < _width(cast.type):
        return rewriter.no_match("the bitcast makes wider lanes")
    builder, is_signed = rewriter.before(op), isinstance(op, arith.ExtSI)
    lanes = _regroup(builder, cast, cast.source)
    if is_signed and (above := _width(lanes.type) - _width(cast.type)):
        lanes = _with_number(builder, arith.ShRSI, _with_number(builder, arith.ShLI, lanes, above), above)
    rewriter.replace(op, [convert(builder, lanes, vector.lane_type(op.result.type), unsigned=not is_signed)])
    return True
