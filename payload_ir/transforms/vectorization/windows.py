"""Building `vector.transfer_read` and `transfer_write`, on a tensor or buffer that may be smaller than the vector."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import ub, vector
from payload_ir.dialects.vector import Dim
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.types import RankedType, element_type
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.building.arith import index_constant
from payload_ir.transforms.building.shapes import sizes
from payload_ir.transforms.building.vector import create_mask, insert_masked


def static_dims(value: Value) -> list[Dim]:
    """The shape of a tensor or buffer as vector dimensions. A dynamic one is unequal to that of any vector."""
    return [Dim(size) for size in value.type_as(RankedType).shape]


def origin(builder: Builder, base: Value) -> list[Value]:
    return [index_constant(builder, 0)] * base.type_as(RankedType).rank


def _poison_element(builder: Builder, base: Value) -> Value:
    return builder.value(ub.Poison(result_types=[element_type(base.type)]))


def read(
    builder: Builder,
    base: Value,
    dims: Sequence[Dim],
    *,
    indices: Sequence[Value] | None = None,
    map: AffineMap | None = None,
    padding: Value | None = None,
    in_bounds: Sequence[bool] | None = None,
    mask: Value | None = None,
) -> Value:
    """Builds a `transfer_read`. By default it starts at index 0, pads with poison, and is `in_bounds` if masked."""
    op = vector.TransferRead(
        base=base,
        indices=origin(builder, base) if indices is None else indices,
        padding=padding or _poison_element(builder, base),
        mask=None,
        permutation_map=map or AffineMap.minor_identity(base.type_as(RankedType).rank, len(dims)),
        in_bounds=in_bounds or [mask is not None] * len(dims),
        result_types=[vector.vector_of(dims, element_type(base.type))],
    )
    return insert_masked(builder, op, mask).results[0]


def write(
    builder: Builder,
    value: Value,
    base: Value,
    *,
    indices: Sequence[Value] | None = None,
    map: AffineMap | None = None,
    in_bounds: Sequence[bool] | None = None,
    mask: Value | None = None,
) -> Sequence[Value]:
    """Builds a `transfer_write`, with the defaults of `read`. Gives the new tensor, or nothing for a buffer."""
    rank = len(vector.dims_of(value.type))
    op = vector.TransferWrite(
        vector=value,
        base=base,
        indices=origin(builder, base) if indices is None else indices,
        mask=None,
        permutation_map=map or AffineMap.minor_identity(base.type_as(RankedType).rank, rank),
        in_bounds=in_bounds or [mask is not None] * rank,
    )
    return insert_masked(builder, op, mask).results


def extent_mask(builder: Builder, base: Value, dims: Sequence[Dim]) -> Value | None:
    """A mask of the lanes that lie inside the base. None if all do."""
    return None if static_dims(base) == list(dims) else create_mask(builder, sizes(builder, base), dims)


def _fitting(base: Value, dims: Sequence[Dim]) -> list[bool]:
    return [ours == theirs for ours, theirs in zip(dims, static_dims(base), strict=True)]


def read_all(builder: Builder, base: Value, dims: Sequence[Dim], padding: Value | None, *, masked: bool) -> Value:
    """Reads the whole base. Lanes past its end get the padding, through a mask or else `in_bounds = false`."""
    mask = extent_mask(builder, base, dims) if masked else None
    return read(builder, base, dims, padding=padding, mask=mask, in_bounds=None if mask else _fitting(base, dims))


def write_all(builder: Builder, value: Value, base: Value, *, masked: bool) -> Sequence[Value]:
    """Writes the whole base. Lanes past its end are dropped, through a mask or else `in_bounds = false`."""
    dims = vector.dims_of(value.type)
    mask = extent_mask(builder, base, dims) if masked else None
    return write(builder, value, base, mask=mask, in_bounds=None if mask else _fitting(base, dims))
