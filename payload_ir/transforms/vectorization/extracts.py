"""Vectorizing a `tensor.extract` in the body of a structured op."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, linalg, tensor, vector
from payload_ir.ir.affine import AffineMap, dim_exprs
from payload_ir.ir.graph import Value
from payload_ir.ir.types import TensorType, i1, index
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import as_value, number_constant
from payload_ir.transforms.building.vector import insert_masked, shape_cast
from payload_ir.transforms.vectorization import windows
from payload_ir.transforms.vectorization.space import Space


def vectorize_extract(space: Space, op: tensor.Extract, indices: Sequence[Value]) -> Value:
    """Reads one element or a contiguous row where it can, and otherwise gathers.

    tensor.extract %t[%c]                     ->    vector.transfer_read %t[%c], broadcast to all lanes
    tensor.extract %t[%c + linalg.index 0]    ->    vector.transfer_read %t[%c]
    tensor.extract %t[%in]                    ->    vector.gather %t[0][%in]
    """
    shape, moving = op.tensor.type_as(TensorType).shape, [loop for loop in space.loops if space.extents[loop] != 1]
    known = _strides(space, moving)
    strides = [known.get(index, 0) for index in op.indices]
    leading = [stride for stride, size in zip(strides[:-1], shape, strict=False) if size != 1]
    is_row = len(moving) <= 1 and all(stride == 0 for stride in leading)
    if not shape or not space.dims or (is_row and strides[-1] == 0):
        return _read(space, op.tensor, indices, AffineMap.of(len(shape), 0, [0] * len(space.dims)))
    if is_row and strides[-1] == 1 and moving == [space.loops[-1]]:
        return _read_consecutive(space, op.tensor, indices)
    return _gather(space, op.tensor, indices)


def _strides(space: Space, moving: Sequence[int]) -> dict[Value, int | None]:
    """How much each value of the body grows from one lane to the next; None where that varies."""
    strides: dict[Value, int | None] = dict.fromkeys(space.op.body.arguments)
    for member in space.op.body.ops:
        given = [strides.get(operand, 0) for operand in member.operands]
        stride = 0 if all(each == 0 for each in given) else None
        if isinstance(member, linalg.Index):
            stride = int(member.dim in moving)
        elif isinstance(member, arith.AddI) and member.result.type is index and set(given) == {0, 1}:
            stride = 1
        strides |= dict.fromkeys(member.results, stride)
    return strides


def _first_lane(space: Space, value: Value) -> Value:
    if not (dims := vector.dims_of(value.type)):
        return value
    if all(dim == vector.UNIT_DIM for dim in dims[:-1]):
        value = shape_cast(space.builder, value, vector.vector_of(dims := dims[-1:], index))
    return space.builder.value(vector.Extract.of(value, [0] * len(dims)))


def _read(space: Space, source: Value, indices: Sequence[Value], map: AffineMap, mask: Value | None = None) -> Value:
    first, in_bounds = [_first_lane(space, value) for value in indices], [True] * len(space.dims)
    lanes = windows.read(space.builder, source, space.dims, indices=first, map=map, in_bounds=in_bounds, mask=mask)
    return lanes if space.dims else space.builder.value(vector.Extract.of(lanes))


def _read_consecutive(space: Space, source: Value, indices: Sequence[Value]) -> Value:
    rank, count = len(indices), min(len(indices), len(space.dims))
    map = AffineMap.of(rank, 0, [*[0] * (len(space.dims) - count), *dim_exprs(count, rank - count)])
    return _read(space, source, indices, map, space.mask(space.loops[-count:]))


def _lane_indices_in_whole(space: Space, part: tensor.ExtractSlice, indices: Sequence[Value]) -> list[Value]:
    """Turns vectors of indices into a slice into vectors of indices into its source."""
    builder, remaining, positions = space.builder, iter(indices), []
    for dim, (offset, stride) in enumerate(zip(part.offsets, part.strides, strict=True)):
        position = space.spread(as_value(builder, offset))
        if dim not in part.dropped_dims:
            step = space.spread(as_value(builder, stride))
            distance = builder.fold(arith.MulI(lhs=space.spread(next(remaining)), rhs=step))
            position = builder.fold(arith.AddI(lhs=distance, rhs=position))
        positions.append(position)
    return positions


def _gather(space: Space, source: Value, indices: Sequence[Value]) -> Value:
    builder, element = space.builder, source.type_as(TensorType).element
    while isinstance(part := source.producer, tensor.ExtractSlice):  # its buffer will have gaps between the rows
        source, indices = part.source, _lane_indices_in_whole(space, part, indices)
    offset = space.spread(indices[0])
    for dim, value in enumerate(indices[1:], 1):
        scaled = builder.value(
            arith.MulI(lhs=offset, rhs=space.spread(as_value(builder, shapes.dim(builder, source, dim))))
        )
        offset = builder.value(arith.AddI(lhs=space.spread(value), rhs=scaled))
    gather = vector.Gather(
        base=source,
        indices=windows.origin(builder, source),
        lane_indices=offset,
        mask=number_constant(builder, True, vector.vector_of(space.dims, i1)),
        pass_thru=number_constant(builder, 0, vector.vector_of(space.dims, element)),
    )
    return insert_masked(builder, gather, space.mask(space.loops)).results[0]
