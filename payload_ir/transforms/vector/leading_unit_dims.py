"""Drops the leading unit dimensions of vector ops: operands lose them to an extraction, and a broadcast restores them.

Between two such ops the broadcast and the extraction fold away.
"""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.vector.contents import without_leading_units
from payload_ir.dialects import vector
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import Elementwise
from payload_ir.transforms.building.vector import insert_masked, masking_of, shape_cast, transpose

DROP_LEADING_UNIT_DIMS = PatternSet()

_NO_UNITS = "it has no leading unit dimension to spare"


def _unit_count(type: Type) -> int:
    """How many leading dimensions can go. The last always stays."""
    dims = vector.dims_of(type)[:-1]
    return len(dims) - len(without_leading_units(dims))


def _trimmed_type(type: Type, count: int) -> VectorType:
    return vector.vector_of(vector.dims_of(type)[count:], vector.lane_type(type))


def _trim(builder: Builder, value: Value, count: int) -> Value:
    if not count or not isinstance(value.type, VectorType):
        return value
    return builder.value(vector.Extract.of(value, [0] * count))


def _replace_with_broadcast(rewriter: Rewriter, op: Operation, trimmed: Value) -> bool:
    rewriter.replace(op, vector.Broadcast.of(trimmed, op.results[0].type_as(VectorType)))
    return True


@DROP_LEADING_UNIT_DIMS.of(Elementwise)
def trim_elementwise(op: Operation, rewriter: Rewriter) -> bool:
    """addf %a, %b : vector<1x4xf32>    ->    broadcast (addf %a[0], %b[0])"""
    if len(op.results) != 1 or op.regions or not (count := _unit_count(op.results[0].type)):
        return rewriter.no_match(_NO_UNITS)
    builder = rewriter.before(op)
    operands = [_trim(builder, operand, count) for operand in op.operands]
    trimmed = op.like(operands=operands, result_types=[_trimmed_type(op.results[0].type, count)])
    return _replace_with_broadcast(rewriter, op, builder.value(trimmed))


@DROP_LEADING_UNIT_DIMS.of(vector.ConstantMask)
def trim_constant_mask(op: vector.ConstantMask, rewriter: Rewriter) -> bool:
    """constant_mask [1, 3] : vector<1x4xi1>    ->    broadcast (constant_mask [3])"""
    if not (count := _unit_count(op.result.type)):
        return rewriter.no_match(_NO_UNITS)
    mask = vector.ConstantMask(sizes=op.sizes[count:], result_types=[_trimmed_type(op.result.type, count)])
    return _replace_with_broadcast(rewriter, op, rewriter.before(op).value(mask))


@DROP_LEADING_UNIT_DIMS.of(vector.ExtractStridedSlice)
def trim_slice(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """%v[0:1, 2:4] : vector<1x8xf32>    ->    broadcast (%v[0][2:4])"""
    if not (count := _unit_count(op.source.type)):
        return rewriter.no_match(_NO_UNITS)
    builder = rewriter.before(op)
    slice = vector.ExtractStridedSlice.of(_trim(builder, op.source, count), op.offsets[count:], op.sizes[count:])
    return _replace_with_broadcast(rewriter, op, builder.value(slice))


@DROP_LEADING_UNIT_DIMS.of(vector.Insert, vector.InsertStridedSlice)
def trim_insertion(op: vector.Insert | vector.InsertStridedSlice, rewriter: Rewriter) -> bool:
    """insert %x, %v[0, 2] : vector<1x8xf32>    ->    broadcast (insert %x, %v[0][2])"""
    of_value, of_dest = _unit_count(op.value.type), _unit_count(op.dest.type)
    if not of_value and not of_dest:
        return rewriter.no_match(_NO_UNITS)
    builder = rewriter.before(op)
    value, dest = _trim(builder, op.value, of_value), _trim(builder, op.dest, of_dest)
    if isinstance(op, vector.InsertStridedSlice):
        return _replace_with_broadcast(
            rewriter, op, builder.value(vector.InsertStridedSlice.of(value, dest, op.offsets[of_dest:]))
        )
    position = [*op.position, *[0] * of_value][of_dest:]
    return _replace_with_broadcast(rewriter, op, builder.value(vector.Insert.of(value, dest, position)))


@DROP_LEADING_UNIT_DIMS.of(vector.Transfer)
def trim_transfer(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """A dimension that may be out of bounds stays, since only those of the vector are checked.

    transfer_read %m[%i, %j] : vector<1x4xf32>    ->    broadcast (transfer_read %m[%i, %j] : vector<4xf32>)
    """
    if isinstance(op.parent, vector.Mask) or op.vector_type.element is not op.base_type.element:
        return rewriter.no_match("it is inside a vector.mask, or its base has other elements than its vector")
    if not (units := _unit_count(op.vector.type)):
        return rewriter.no_match(_NO_UNITS)
    is_safe = [fits or dim is None for fits, dim in zip(op.in_bounds, op.permutation_map.dim_positions, strict=True)]
    if not (count := [*is_safe[:units], False].index(False)):
        return rewriter.no_match("its leading unit dimension may be out of bounds")
    builder, type, map = rewriter.before(op), _trimmed_type(op.vector.type, count), op.permutation_map
    map = map.drop_results(range(count))
    written = {} if isinstance(op, vector.TransferRead) else {"vector": _trim(builder, op.vector, count)}
    mask = op.mask and _fit_mask(builder, op.mask, vector.transfer_mask_type(type, map))
    fields = {"permutation_map": map, "in_bounds": op.in_bounds[count:], "mask": mask}
    if written:
        rewriter.replace(op, rewriter.rebuild(op, None, **written, **fields))
        return True
    return _replace_with_broadcast(rewriter, op, rewriter.rebuild(op, [type], **fields).vector)


def _fit_mask(builder: Builder, mask: Value, type: VectorType) -> Value:
    """A mask is in memory order, so the unit dimensions that it loses need not lead."""
    count = mask.type_as(VectorType).rank - type.rank
    return _trim(builder, mask, count) if _trimmed_type(mask.type, count) is type else shape_cast(builder, mask, type)


@DROP_LEADING_UNIT_DIMS.of(vector.Contract)
def trim_contraction(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract (1xMxK, 1xKxN) into 1xMxN    ->    broadcast (contract (MxK, KxN) into MxN)"""
    if not _unit_count(op.acc.type):
        return rewriter.no_match(_NO_UNITS)
    loop = op.indexing_maps[2].dim_positions[0]
    assert loop is not None
    if op.iterator_types[loop] != "parallel" or any(map.dim_positions == (loop,) for map in op.indexing_maps):
        return rewriter.no_match("the unit dimension is reduced, or is all that a factor has")
    outer, mask = masking_of(op)
    builder = rewriter.before(outer)
    operands = [
        _without_loop(builder, operand, map.dim_positions, loop)
        for operand, map in zip(op.operands, op.indexing_maps, strict=True)
    ]
    maps = [
        map.with_results(each for each in map.results if loop not in each.used_dims).drop_dims([loop])
        for map in op.indexing_maps
    ]
    iterators = [each for at, each in enumerate(op.iterator_types) if at != loop]
    _, attributes = op.with_fields(indexing_maps=maps, iterator_types=iterators)
    mask = mask and _without_loop(builder, mask, range(len(op.iterator_types)), loop)
    trimmed = insert_masked(builder, vector.Contract.create(operands, [operands[2].type], attributes), mask)
    return _replace_with_broadcast(rewriter, outer, trimmed.results[0])


def _without_loop(builder: Builder, value: Value, loops: Sequence[int | None], loop: int) -> Value:
    """`loops` says which iterator each dimension of the value follows."""
    if loop not in loops:
        return value
    at = loops.index(loop)
    if any(dim != vector.UNIT_DIM for dim in vector.dims_of(value.type)[:at]):
        value = transpose(builder, value, [at, *(dim for dim in range(len(loops)) if dim != at)])
    return _trim(builder, value, 1)
