"""Ops that take part of a vector, or replace it."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects.vector.common import (
    RANKED_VECTOR,
    Dim,
    dims_of,
    lane_type,
    vector_of,
    vector_or_scalar,
    vector_where,
    verify_common_element,
)
from payload_ir.dialects.vector.shaping import POISON_INDEX
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, VectorType
from payload_ir.schema import Op, Pure, attribute, operand, result_of, variadic_operand
from payload_ir.schema.constraints import INDEX, VECTOR, type_of
from payload_ir.schema.kinds import DENSE_I64S, I64, array_of
from payload_ir.schema.mixed import Mixed, merge_mixed, split_mixed

_I64S = array_of(I64)
_ROW = vector_where("vector of rank 1", rank=1)
_SCALABLE_ROW = vector_where("scalable vector of rank 1", rank=1, scalable=True)


def _verify_position(op: Extract | Insert, whole: Value, part: Value) -> None:
    static, dims = op.static_position, dims_of(whole.type)
    if isinstance(part.type, VectorType) and not part.type.rank:
        raise op.error("expected a scalar instead of a 0-d vector")
    if static.count(DYNAMIC) != len(op.dynamic_position):
        raise op.error("mismatch between dynamic and static positions")
    if len(static) > len(dims):
        raise op.error("expected position attribute of rank no greater than vector rank")
    for number, (index, dim) in enumerate(zip(static, dims, strict=False), 1):
        if index != DYNAMIC and not POISON_INDEX <= index < dim.size:
            raise op.error(
                f"expected position attribute #{number} to be a non-negative integer smaller than "
                "the corresponding vector dimension or poison (-1)"
            )
    if part.type is not (expected := vector_or_scalar(dims[len(static) :], lane_type(whole.type))):
        raise op.error(f"has a position that selects '{expected}', not '{part.type}'")


class Extract(
    Pure,
    name="vector.extract",
    syntax="""$source `` custom<mixed>($dynamic_position, $static_position)
        attr-dict `:` type($result) `from` type($source)""",
):
    source: Value = operand(VECTOR)
    dynamic_position: Sequence[Value] = variadic_operand(INDEX)
    static_position: Sequence[int] = attribute(DENSE_I64S)
    result: Value = result_of()

    @classmethod
    def of(cls, source: Value, position: Sequence[Mixed] = ()) -> Extract:
        static, dynamic = split_mixed(position)
        return cls(source=source, static_position=static, dynamic_position=dynamic)

    @property
    def position(self) -> list[Mixed]:
        return merge_mixed(self.static_position, self.dynamic_position)

    def infer_result_types(self) -> Sequence[Type]:
        return [vector_or_scalar(dims_of(self.source.type)[len(self.static_position) :], lane_type(self.source.type))]

    def verify(self) -> None:
        _verify_position(self, self.source, self.result)


class Insert(
    Pure,
    name="vector.insert",
    syntax="""$value `,` $dest custom<mixed>($dynamic_position, $static_position)
        attr-dict `:` type($value) `into` type($dest)""",
):
    value: Value = operand()
    dest: Value = operand(VECTOR)
    dynamic_position: Sequence[Value] = variadic_operand(INDEX)
    static_position: Sequence[int] = attribute(DENSE_I64S)
    result: Value = result_of(type_of("dest"))

    @classmethod
    def of(cls, value: Value, dest: Value, position: Sequence[Mixed] = ()) -> Insert:
        static, dynamic = split_mixed(position)
        return cls(value=value, dest=dest, static_position=static, dynamic_position=dynamic)

    @property
    def position(self) -> list[Mixed]:
        return merge_mixed(self.static_position, self.dynamic_position)

    def verify(self) -> None:
        _verify_position(self, self.dest, self.value)


def _verify_window(
    op: Op, whole: Sequence[Dim], offsets: Sequence[int], part: Sequence[Dim], strides: Sequence[int]
) -> None:
    if any(stride != 1 for stride in strides):
        raise op.error("expected strides to be confined to [1, 2)")
    for dim, (outer, offset, inner) in enumerate(zip(whole, offsets, part, strict=False)):
        if offset < 0 or inner.size < 1 or offset + inner.size > outer.size:
            raise op.error(f"expected the slice to be confined to [0, {outer.size}) in dimension {dim}")


class ExtractStridedSlice(
    Pure, name="vector.extract_strided_slice", syntax="$source attr-dict `:` type($source) `to` type($result)"
):
    source: Value = operand(RANKED_VECTOR)
    offsets: Sequence[int] = attribute(_I64S)
    sizes: Sequence[int] = attribute(_I64S)
    strides: Sequence[int] = attribute(_I64S)
    result: Value = result_of(RANKED_VECTOR)

    @classmethod
    def of(cls, source: Value, offsets: Sequence[int], sizes: Sequence[int]) -> ExtractStridedSlice:
        return cls(source=source, offsets=offsets, sizes=sizes, strides=[1] * len(sizes))

    def infer_result_types(self) -> Sequence[Type]:
        dims = dims_of(self.source.type)
        sliced = [Dim(size, dim.scalable) for size, dim in zip(self.sizes, dims, strict=False)]
        return [vector_of([*sliced, *dims[len(sliced) :]], lane_type(self.source.type))]

    def verify(self) -> None:
        whole = dims_of(self.source.type)
        if not len(self.offsets) == len(self.sizes) == len(self.strides):
            raise self.error("expected offsets, sizes and strides attributes of same size")
        if len(self.offsets) > len(whole):
            raise self.error("expected offsets attribute of rank no greater than vector rank")
        _verify_window(self, whole, self.offsets, [Dim(size) for size in self.sizes], self.strides)
        if self.result.type is not (expected := self.infer_result_types()[0]):
            raise self.error(f"expected result type to be '{expected}'")
        for position, (dim, size) in enumerate(zip(whole, self.sizes, strict=False)):
            if dim.scalable and size != dim.size:
                raise self.error(f"expected size at idx={position} to match the corresponding base size")


class InsertStridedSlice(
    Pure, name="vector.insert_strided_slice", syntax="$value `,` $dest attr-dict `:` type($value) `into` type($dest)"
):
    value: Value = operand(RANKED_VECTOR)
    dest: Value = operand(RANKED_VECTOR)
    offsets: Sequence[int] = attribute(_I64S)
    strides: Sequence[int] = attribute(_I64S)
    result: Value = result_of(type_of("dest"))

    @classmethod
    def of(cls, value: Value, dest: Value, offsets: Sequence[int]) -> InsertStridedSlice:
        return cls(value=value, dest=dest, offsets=offsets, strides=[1] * len(dims_of(value.type)))

    def verify(self) -> None:
        verify_common_element(self, "operand #0 and result", self.value, self.result)
        part, whole = dims_of(self.value.type), dims_of(self.dest.type)
        if len(self.offsets) != len(whole):
            raise self.error("expected offsets of same size as destination vector rank")
        if len(self.strides) != len(part):
            raise self.error("expected strides of same size as source vector rank")
        if (added := len(whole) - len(part)) < 0:
            raise self.error("expected source rank to be no greater than destination rank")
        _verify_window(self, whole, self.offsets, [*[Dim(1)] * added, *part], self.strides)
        for position, (inner, outer) in enumerate(zip(part, whole[added:], strict=True)):
            if inner != outer and (inner.scalable or outer.scalable):
                raise self.error(f"must insert the whole of the scalable dimension at source vector idx={position}")


def _verify_aligned(op: Op, position: int, whole: Value, part: Value) -> None:
    verify_common_element(op, "both vectors", whole, part)
    if position % part.type_as(VectorType).element_count:
        raise op.error("failed to verify that position is a multiple of the length of the subvector")


class ScalableExtract(
    Pure, name="vector.scalable.extract", syntax="$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)"
):
    source: Value = operand(_SCALABLE_ROW)
    pos: int = attribute(I64)
    result: Value = result_of(_ROW)

    def verify(self) -> None:
        _verify_aligned(self, self.pos, self.source, self.result)


class ScalableInsert(
    Pure,
    name="vector.scalable.insert",
    syntax="$value `,` $dest `[` $pos `]` attr-dict `:` type($value) `into` type($dest)",
):
    value: Value = operand(_ROW)
    dest: Value = operand(_SCALABLE_ROW)
    pos: int = attribute(I64)
    result: Value = result_of(type_of("dest"))

    def verify(self) -> None:
        _verify_aligned(self, self.pos, self.dest, self.value)
