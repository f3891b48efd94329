"""Folds and patterns of the ops that make masks, and of `vector.mask`."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.vector.contents import mask_sizes, uniform_mask, vscale_multiple
from payload_ir.dialects import arith, vector
from payload_ir.ir.graph import Operation, types_of
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building.arith import index_constant, number_attr
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded
from payload_ir.transforms.canonicalization.vector.slices import full_offsets


def _constant_mask(sizes: Sequence[int], type: VectorType) -> vector.ConstantMask:
    clamped = [min(size, limit) for size, limit in zip(sizes, type.shape or (1,), strict=True)]
    return vector.ConstantMask(sizes=clamped if min(clamped) > 0 else [0] * len(clamped), result_types=[type])


@FOLDS.of(vector.ConstantMask)
def _uniform(op: vector.ConstantMask) -> Folded:
    lane = uniform_mask(op.result)
    return None if lane is None else number_attr(lane, op.result.type)


@PATTERNS.of(vector.CreateMask)
def _constant_sizes(op: vector.CreateMask, rewriter: Rewriter) -> bool:
    """`create_mask %c2, %c3` becomes `constant_mask [2, 3]`."""
    sizes = []
    for value, dim in zip(op.sizes, vector.dims_of(op.result.type) or [vector.UNIT_DIM], strict=True):
        size = constant_int(value)
        if size is None and (vscale_multiple(value) or 0) >= dim.size:
            size = dim.size
        elif size is None or (dim.scalable and size > 0):
            return rewriter.no_match("a size is unknown, or may cover only part of a scalable dimension")
        sizes.append(size)
    rewriter.replace(op, _constant_mask(sizes, op.result.type_as(VectorType)))
    return True


@PATTERNS.of(vector.Step)
def _compared_with_bound(op: vector.Step, rewriter: Rewriter) -> bool:
    """`step < n` is all true if the vector has at most n lanes, and likewise for the other unsigned comparisons."""
    type = op.result.type_as(VectorType)
    for user in () if any(type.scalable) else op.result.users:
        if not isinstance(user, arith.CmpI) or user.predicate.startswith("s"):
            continue
        bound, past_the_last = arith.uniform_constant(user.rhs), user.predicate not in ("ule", "ugt")
        if bound is not None and bound.value >= type.element_count - 1 + past_the_last:
            holds = user.predicate in ("ult", "ule", "ne")
            rewriter.replace(user, arith.Constant(value=number_attr(holds, user.result.type)))
            return True
    return rewriter.no_match("it is scalable, or is not compared with a constant beyond its last lane")


def _keep_dimensions(rewriter: Rewriter, op: Operation, kept: Sequence[int]) -> bool:
    """Replaces an op on a mask by a mask with some of its dimensions."""
    producer = op.operands[0].producer
    if isinstance(producer, vector.CreateMask):
        sizes = [producer.sizes[dim] for dim in kept]
        rewriter.replace(op, vector.CreateMask(sizes=sizes, result_types=[op.results[0].type]))
    elif isinstance(producer, vector.ConstantMask):
        rewriter.replace(op, _constant_mask([producer.sizes[dim] for dim in kept], op.results[0].type_as(VectorType)))
    return op.erased or rewriter.no_match("the source is neither a `create_mask` nor a `constant_mask`")


@PATTERNS.of(vector.Transpose)
def _transposed_mask(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """`transpose(create_mask(a, b))` becomes `create_mask(b, a)`."""
    if not op.permutation:
        return rewriter.no_match("it has no dimensions")
    return _keep_dimensions(rewriter, op, op.permutation)


@PATTERNS.of(vector.ShapeCast)
def _mask_without_trailing_units(op: vector.ShapeCast, rewriter: Rewriter) -> bool:
    """A shape cast that drops the unit dimension of `create_mask(a, 1)` becomes `create_mask(a)`."""
    sizes, dims, rank = mask_sizes(op.source), vector.dims_of(op.source.type), op.type.rank
    if sizes is None or not rank or dims != vector.dims_of(op.type) + (vector.UNIT_DIM,) * (len(dims) - rank):
        return rewriter.no_match("it does not drop trailing unit dimensions of a mask with known sizes")
    if rank > 1 and dims[rank - 1] == vector.UNIT_DIM:
        return rewriter.no_match("it leaves a trailing unit dimension")
    if not all(size == 1 for size in sizes[rank:]):
        return rewriter.no_match("a dropped dimension is not known to be switched on")
    return _keep_dimensions(rewriter, op, range(rank))


@PATTERNS.of(vector.Extract)
def _part_of_mask(op: vector.Extract, rewriter: Rewriter) -> bool:
    """`extract(create_mask(a, b), i)` becomes `create_mask(b)` if i < a, and all false if not."""
    sizes, dims = mask_sizes(op.source), vector.dims_of(op.source.type)
    if not sizes or not isinstance(op.source.producer, vector.CreateMask) or not isinstance(op.result.type, VectorType):
        return rewriter.no_match("it does not take a vector out of a `create_mask`")
    inside: list[bool | None] = []
    for index, size, dim in zip(op.position, sizes, dims, strict=False):
        if not isinstance(size, int):
            inside.append(None)
        elif size >= dim.size and not dim.scalable:
            inside.append(True)
        else:
            inside.append(index < size if isinstance(index, int) else None)
    is_empty = False in inside or uniform_mask(op.source) is False
    if not is_empty and None in inside:
        return rewriter.no_match("the position may lie inside or outside the mask")
    if not is_empty:
        return _keep_dimensions(rewriter, op, range(len(inside), len(dims)))
    rewriter.replace(op, arith.Constant(value=number_attr(False, op.result.type)))
    return True


@PATTERNS.of(vector.ExtractStridedSlice)
def _slice_of_mask(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """A slice of `create_mask(a)` at an offset becomes `create_mask(a - offset)`."""
    producer, type, builder = op.source.producer, op.result.type_as(VectorType), rewriter.before(op)
    if isinstance(producer, vector.ConstantMask):
        remaining = [size - offset for size, offset in zip(producer.sizes, full_offsets(op), strict=True)]
        rewriter.replace(op, _constant_mask(remaining, type))
    elif isinstance(producer, vector.CreateMask):
        sizes = [
            builder.value(arith.SubI(lhs=size, rhs=index_constant(builder, offset))) if offset else size
            for size, offset in zip(producer.sizes, full_offsets(op), strict=True)
        ]
        rewriter.replace(op, vector.CreateMask(sizes=sizes, result_types=[type]))
    return op.erased or rewriter.no_match("the source is neither a `create_mask` nor a `constant_mask`")


@FOLDS.of(vector.Mask)
def _masks_nothing(op: vector.Mask) -> Folded:
    return op.body.entry.terminator.operands if op.masked is None and op.passthru is None else None


@IN_PLACE_FOLDS.of(vector.Mask)
def _all_true(op: vector.Mask, rewriter: Rewriter) -> bool:
    """`vector.mask %all_true { op }` becomes the op, followed by an empty `vector.mask` that then folds."""
    if not uniform_mask(op.mask) or (op.masked is None and op.passthru is None):
        return rewriter.no_match("the mask is not known to be all true, or it is empty already")
    if op.masked is not None:
        rewriter.before(op).move(op.masked)
    rewriter.update(op, passthru=None)
    return True


@PATTERNS.of(vector.Mask)
def empty_mask_as_select(op: vector.Mask, rewriter: Rewriter) -> bool:
    """`vector.mask %m, %else { yield %v }` becomes `select %m, %v, %else`."""
    values = op.body.entry.terminator.operands
    if op.masked or op.passthru is None or not types_of(values) == (op.passthru.type,) == op.result_types:
        return rewriter.no_match("it masks an op, or has no pass-through value of its one result's type")
    if vector.dims_of(op.passthru.type) != vector.dims_of(op.mask.type):
        return rewriter.no_match("the pass-through value and the mask differ in shape")
    rewriter.replace(op, arith.Select(condition=op.mask, true_value=values[0], false_value=op.passthru))
    return True
