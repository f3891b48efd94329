"""Broadcasts, casts, transposes and shuffles."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod

from payload_ir.analysis.vector.contents import splat_source, without_leading_units
from payload_ir.analysis.vector.positions import linear_position
from payload_ir.dialects import ub, vector
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.elements import DenseElementsAttr, number_type
from payload_ir.ir.graph import Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import VectorType, f16, f32
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.traits import constant_of
from payload_ir.transforms.canonicalization.numbers import dense_constant, is_poison
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded


@FOLDS.of(vector.Broadcast, vector.ShapeCast, vector.BitCast)
def _same_type(op: vector.Broadcast | vector.ShapeCast | vector.BitCast) -> Folded:
    return op.source if op.source.type is op.type else None


@FOLDS.of(vector.Broadcast, vector.ShapeCast, vector.Transpose)
def _of_constant(op: vector.Broadcast | vector.ShapeCast | vector.Transpose) -> Folded:
    constant = constant_of(op.source)
    if isinstance(constant, IntegerAttr | FloatAttr):
        return DenseElementsAttr.splat(constant, op.type)
    if isinstance(constant, DenseElementsAttr) and (constant.is_splat or isinstance(op, vector.ShapeCast)):
        return constant.reshaped(op.type)
    return ub.POISON if is_poison(op.source) else None


@PATTERNS.of(vector.Broadcast)
@IN_PLACE_FOLDS.of(vector.ShapeCast, vector.BitCast)
def _skip_intermediate(op: vector.Broadcast | vector.ShapeCast | vector.BitCast, rewriter: Rewriter) -> bool:
    """`broadcast(broadcast(v))` becomes `broadcast(v)`, and likewise for shape casts and bitcasts."""
    producer = op.source.producer
    if type(producer) is not type(op):
        return rewriter.no_match("the source is not an op of the same kind")
    rewriter.update(op, source=producer.operands[0])
    return True


@IN_PLACE_FOLDS.of(vector.Broadcast)
def _broadcast_of_shape_cast(op: vector.Broadcast, rewriter: Rewriter) -> bool:
    """`broadcast(shape_cast(v))` becomes `broadcast(v)`, if the cast only changes leading unit dimensions."""
    cast = op.source.producer
    if not isinstance(cast, vector.ShapeCast) or not vector.can_broadcast(cast.source.type, op.type):
        return rewriter.no_match("the source is not a shape cast of a vector that broadcasts to the result")
    if without_leading_units(vector.dims_of(cast.source.type)) != without_leading_units(vector.dims_of(cast.type)):
        return rewriter.no_match("the shape cast changes more than leading unit dimensions")
    rewriter.update(op, source=cast.source)
    return True


def _keeps_order(op: vector.Transpose) -> bool:
    """Whether only unit dimensions move."""
    dims = vector.dims_of(op.source.type)
    moved = [dim for dim in op.permutation if dims[dim] != vector.UNIT_DIM]
    return moved == sorted(moved)


@IN_PLACE_FOLDS.of(vector.ShapeCast)
def _shape_cast_of_transpose(op: vector.ShapeCast, rewriter: Rewriter) -> bool:
    """`shape_cast(transpose(v))` becomes `shape_cast(v)`, if only unit dimensions move."""
    producer = op.source.producer
    if not isinstance(producer, vector.Transpose) or not _keeps_order(producer):
        return rewriter.no_match("the source is not a transpose that moves only unit dimensions")
    rewriter.update(op, source=producer.source)
    return True


@FOLDS.of(vector.ShapeCast)
def _undoes_broadcast(op: vector.ShapeCast) -> Folded:
    producer = op.source.producer
    return producer.source if isinstance(producer, vector.Broadcast) and producer.source.type is op.type else None


@PATTERNS.of(vector.ShapeCast)
def _shape_cast_of_broadcast(op: vector.ShapeCast, rewriter: Rewriter) -> bool:
    """`shape_cast(broadcast(v))` becomes `shape_cast(v)` or `broadcast(v)`."""
    producer = op.source.producer
    if not isinstance(producer, vector.Broadcast):
        return rewriter.no_match("the source is not a broadcast")
    source = producer.source.type
    if isinstance(source, VectorType) and _lane_count(source) == _lane_count(op.type):
        rewriter.update(op, source=producer.source)
        return True
    dims = vector.dims_of(source)
    if not vector.can_broadcast(source, op.type) or _strides(dims, producer.type) != _strides(dims, op.type):
        return rewriter.no_match("no single broadcast puts the elements in the same places")
    rewriter.replace(op, vector.Broadcast.of(producer.source, op.type))
    return True


def _lane_count(type: VectorType, start: int = 0) -> tuple[int, int]:
    """Of the dimensions from `start` on: a number, and the power of vscale that multiplies it."""
    return prod(type.shape[start:]), sum(type.scalable[start:])


def _strides(source: Sequence[vector.Dim], result: VectorType) -> list[tuple[int, int]]:
    """How far apart a broadcast puts the neighbours along each non-unit dimension of its source."""
    numbered = enumerate(source, result.rank - len(source))
    return [_lane_count(result, position + 1) for position, dim in numbered if dim != vector.UNIT_DIM]


@FOLDS.of(vector.BitCast)
def _widen_splat(op: vector.BitCast) -> Folded:
    constant, wide = dense_constant(op.source), number_type(op.type.element)
    scalar = constant and constant.splat_value
    if wide is None or not isinstance(scalar, IntegerAttr | FloatAttr) or type(scalar.type) is not type(wide):
        return None
    width = scalar.type.width
    if not 0 < width < wide.width or wide.width % width:
        return None
    if isinstance(scalar, FloatAttr) and (scalar.type, wide) != (f16, f32):  # as far as mlir-opt goes
        return None
    bits = (scalar.bits if isinstance(scalar, FloatAttr) else scalar.value) % (1 << width)
    return DenseElementsAttr.of_numbers([sum(bits << shift for shift in range(0, wide.width, width))], op.type)


@FOLDS.of(vector.Transpose)
def _moves_nothing(op: vector.Transpose) -> Folded:
    return op.source if op.source.type is op.type and _keeps_order(op) else None


@PATTERNS.of(vector.Transpose)
def _transpose_of_transpose(op: vector.Transpose, rewriter: Rewriter) -> bool:
    if not isinstance(first := op.source.producer, vector.Transpose):
        return rewriter.no_match("the source is not a transpose")
    rewriter.update(op, source=first.source, permutation=[first.permutation[dim] for dim in op.permutation])
    return True


@PATTERNS.of(vector.Transpose)
def _transpose_of_shape_cast(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """`transpose(shape_cast(v))` becomes `shape_cast(v)`, if only unit dimensions move."""
    if not isinstance(cast := op.source.producer, vector.ShapeCast) or not _keeps_order(op):
        return rewriter.no_match("the source is not a shape cast, or the transpose reorders elements")
    rewriter.replace(op, vector.ShapeCast.of(cast.source, op.type))
    return True


@PATTERNS.of(vector.Transpose)
def _transpose_of_broadcast(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """`transpose(broadcast(v))` becomes `broadcast(v)`, if it only permutes runs of broadcast dimensions."""
    if not isinstance(producer := op.source.producer, vector.Broadcast):
        return rewriter.no_match("the source is not a broadcast")
    dims = vector.dims_of(producer.source.type)
    for position, dim in enumerate(dims, op.type.rank - len(dims)):
        if dim != vector.UNIT_DIM and not op.permutation[position] == max(op.permutation[: position + 1]) == position:
            return rewriter.no_match("it moves a dimension of the broadcast's source, or another across it")
    rewriter.replace(op, vector.Broadcast.of(producer.source, op.type))
    return True


@PATTERNS.of(vector.Transpose)
def _transpose_of_elements(op: vector.Transpose, rewriter: Rewriter) -> bool:
    if not isinstance(producer := op.source.producer, vector.FromElements):
        return rewriter.no_match("the source is not `from_elements`")
    shape, back = op.source.type_as(VectorType).shape, inverse(op.permutation)
    positions = ([at[dim] for dim in back] for at in product(*map(range, op.type.shape)))
    elements = [producer.elements[linear_position(position, shape)] for position in positions]
    rewriter.replace(op, vector.FromElements(elements=elements, result_types=[op.type]))
    return True


def _leading_size(value: Value) -> int:
    return (value.type_as(VectorType).shape or (1,))[0]


@FOLDS.of(vector.Shuffle)
def _picks_one_operand(op: vector.Shuffle) -> Folded:
    for operand, start in ((op.first, 0), (op.second, _leading_size(op.first))):
        if operand.type is op.result.type and list(op.mask) == list(range(start, start + len(op.mask))):
            return operand
    return None


@FOLDS.of(vector.Shuffle)
def _shuffle_constants(op: vector.Shuffle) -> Folded:
    if all(map(is_poison, op.operands)):
        return ub.POISON
    constants = [dense_constant(operand) for operand in op.operands]
    known = [constant for constant in constants if constant]
    if op.first.type_as(VectorType).rank != 1 or len(known) + sum(map(is_poison, op.operands)) != 2:
        return None
    split, elements = _leading_size(op.first), []
    for choice in op.mask:
        constant, position = (constants[0], choice) if choice < split else (constants[1], choice - split)
        is_defined = choice != vector.POISON_INDEX
        elements.append(constant.element_at(position) if constant and is_defined else known[0].element_at(0))
    return DenseElementsAttr.of(elements, op.result.type_as(VectorType))


@PATTERNS.of(vector.Shuffle)
def _simplify_shuffle(op: vector.Shuffle, rewriter: Rewriter) -> bool:
    """A shuffle of one splat or of a 0-D vector becomes a broadcast, and one that alternates an interleave."""
    type, size = op.result.type_as(VectorType), _leading_size(op.first)
    alternating = [lane + side for lane in range(size) for side in (0, size)]
    if (scalar := splat_source(op.first)) and scalar is splat_source(op.second):
        rewriter.replace(op, vector.Broadcast.of(scalar, type))
    elif type.rank == 1 and op.first.type is op.second.type and list(op.mask) == alternating:
        rewriter.replace(op, vector.Interleave(lhs=op.first, rhs=op.second))
    elif not op.first.type_as(VectorType).rank and len(op.mask) == 1:
        rewriter.replace(op, vector.Broadcast.of(op.second if op.mask[0] else op.first, type))
    else:
        return rewriter.no_match("it is neither a splat, an interleave nor a pick of one 0-D vector")
    return True
