"""Sizes, slices and casts of a value that is either a tensor or a buffer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from payload_ir.analysis.indices.bounds import Size, symbolic_upper_bound, upper_bound
from payload_ir.dialects import memref, tensor
from payload_ir.dialects.shaped.slices import Slice, Subset, without_dims
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, AnyMemRefType, RankedType, Shape
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import DestinationStyle, ModelTable
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine
from payload_ir.transforms.building.arith import as_values, index_constant

ResultShapes = Sequence[Sequence[Mixed]]

RESULT_SHAPES = ModelTable[Callable[[Any, Builder], ResultShapes]]("payload_ir.transforms.result_shapes")
"""`(op, builder)` gives the sizes of each result, computed from the operands alone.

It is MLIR's `ReifyRankedShapedTypeOpInterface`."""


def dim(builder: Builder, value: Value, dimension: int) -> Mixed:
    """A number if the type has it, else a value that exists already, else a new `dim` op: `createFoldedDimOp`."""
    if isinstance(value.type, RankedType) and value.type.shape[dimension] != DYNAMIC:
        return value.type.shape[dimension]
    kind = memref.Dim if isinstance(value.type, AnyMemRefType) else tensor.Dim
    return builder.fold(kind(source=value, index=index_constant(builder, dimension)))


def sizes(builder: Builder, value: Value) -> list[Mixed]:
    return [dim(builder, value, dimension) for dimension in range(value.type_as(RankedType).rank)]


def dynamic_sizes(builder: Builder, value: Value) -> list[Value]:
    """The size operands for an allocation of the same shape."""
    return [size for size in sizes(builder, value) if isinstance(size, Value)]


def empty_like(builder: Builder, value: Value) -> Value:
    """A `tensor.empty` of the same type and sizes."""
    return builder.value(tensor.Empty(dynamic_sizes=dynamic_sizes(builder, value), result_types=[value.type]))


def take_slice(builder: Builder, source: Value, slice: Slice, shape: Shape | None = None) -> Value:
    """`shape` is the result's, where that leaves out dimensions of size 1."""
    kind = memref.SubView if isinstance(source.type, AnyMemRefType) else tensor.ExtractSlice
    return builder.value(kind.of(source, slice, shape))


def cast(builder: Builder, value: Value, type: Type) -> Value:
    """The value itself if it has the type."""
    kind = memref.Cast if isinstance(type, AnyMemRefType) else tensor.Cast
    return value if value.type is type else builder.value(kind.of(value, type))


def replace_with_cast(rewriter: Rewriter, op: Operation, new: Operation) -> bool:
    """Replaces an op by one whose results may have more or less static types. It is inserted if it is in no block."""
    builder = rewriter.before(op)
    if new.block is None:
        builder.insert(new)
    pairs = zip(new.results, op.results, strict=True)
    casts = [cast(builder, value, old.type) for value, old in pairs]
    rewriter.replace(op, new if tuple(casts) == new.results else casts)
    return True


def result_shapes(builder: Builder, op: Operation) -> ResultShapes | None:
    """The sizes of each result, without a use of the op: MLIR's `reifyResultShapes`. None if the op must run first."""
    if model := RESULT_SHAPES.get(op):
        return model(op, builder)
    if isinstance(op, DestinationStyle) and all(isinstance(result.type, RankedType) for result in op.results):
        return [sizes(builder, op.init_of(result).value) for result in op.results]
    return None


def positions_in_whole(builder: Builder, subset: Subset, indices: Sequence[Mixed]) -> list[Mixed]:
    """Turns indices into a slice or subview into indices into its source: `offset + index * stride`."""
    steps = dict(zip(without_dims(range(subset.whole_type.rank), subset.dropped_dims), indices, strict=True))
    return [
        affine.apply(builder, lambda start, count, step: start + count * step, [offset, steps.get(dim, 0), stride])
        for dim, (offset, stride) in enumerate(zip(subset.offsets, subset.strides, strict=True))
    ]


def slice_in_whole(builder: Builder, subset: Subset, inner: Slice) -> Slice:
    """Composes two slices: `x[2:10][1:4]` is `x[3:6]`."""
    sizes: list[Mixed] = [1] * subset.whole_type.rank
    strides = subset.strides
    kept = without_dims(range(len(sizes)), subset.dropped_dims)
    for dim, size, stride in zip(kept, inner.sizes, inner.strides, strict=True):
        sizes[dim], strides[dim] = size, affine.product(builder, [stride, strides[dim]])
    slice = Slice.of(offsets := positions_in_whole(builder, subset, inner.offsets), sizes, strides)
    if slice.overrun(subset.whole_type.shape) or any(isinstance(offset, int) and offset < 0 for offset in offsets):
        return slice._replace(offsets=tuple(as_values(builder, offsets)))  # static ones would not verify
    return slice


def largest(builder: Builder, size: Value, may_use: Callable[[Value], bool]) -> Mixed | None:
    """An upper bound, computed from the values that `may_use` accepts: MLIR's `reifyIndexValueBound`."""
    if bound := symbolic_upper_bound(size, may_use):
        symbols = [dim(builder, *each) if isinstance(each, Size) else each for each in bound.symbols]
        found: Mixed | None = affine.apply(builder, AffineMap.of(0, len(symbols), [bound.expr]), symbols)
    else:
        found = upper_bound(size)
    return max(found, 0) if isinstance(found, int) else found
