"""Ops that build vectors or rearrange their elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.dialects.vector.common import (
    FIXED_VECTOR,
    RANKED_VECTOR,
    UNIT_DIM,
    Dim,
    bit_width,
    dims_of,
    lane_type,
    vector_of,
    vector_where,
    verify_common_element,
)
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import VectorType
from payload_ir.schema import Pure, attribute, operand, result_of, variadic_operand, variadic_result
from payload_ir.schema.constraints import INDEX, VECTOR, Derived, SameType, element_of, shaped_of, type_of
from payload_ir.schema.kinds import DENSE_I64S

POISON_INDEX = -1
"""In a position or a shuffle mask, it selects no element in particular."""


class _Conversion(Pure, syntax="$source attr-dict `:` type($source) `to` type($result)"):
    source: Value = operand(VECTOR)
    result: Value = result_of(VECTOR)

    @property
    def type(self) -> VectorType:
        return self.result.type_as(VectorType)

    @classmethod
    def of(cls, source: Value, type: VectorType) -> Self:
        return cls(source=source, result_types=[type])


def can_broadcast(source: Type, result: VectorType) -> bool:
    given, wanted = dims_of(source), dims_of(result)
    if lane_type(source) is not result.element or len(given) > len(wanted):
        return False
    return all(a in (b, UNIT_DIM) for a, b in zip(reversed(given), reversed(wanted), strict=False))


class Broadcast(_Conversion, name="vector.broadcast"):
    source: Value = operand()

    def verify(self) -> None:
        verify_common_element(self, "source operand and result", self.source, self.result)
        if len(dims_of(self.source.type)) > self.type.rank:
            raise self.error("source rank higher than destination rank")
        if lane_type(self.source.type) is not self.type.element:
            raise self.error("source type is not a vector")
        if not can_broadcast(self.source.type, self.type):
            raise self.error(f"dimension mismatch: {self.source.type} does not stretch to {self.type}")


class ShapeCast(_Conversion, name="vector.shape_cast"):
    def verify(self) -> None:
        source, result = self.source.type_as(VectorType), self.type
        if source.element is not result.element:
            raise self.error("has different source and result element types")
        if source.element_count != result.element_count:
            raise self.error(
                f"has different number of elements at source ({source.element_count}) "
                f"and result ({result.element_count})"
            )
        if sum(source.scalable) != sum(result.scalable):
            raise self.error(
                f"has different number of scalable dims at source ({sum(source.scalable)}) "
                f"and result ({sum(result.scalable)})"
            )


class BitCast(_Conversion, name="vector.bitcast"):
    def verify(self) -> None:
        source, result = self.source.type_as(VectorType), self.type
        if source.rank != result.rank:
            raise self.error("failed to verify that all of {source, result} have same rank")
        for dim in range(source.rank - 1):
            if source.shape[dim] != result.shape[dim]:
                raise self.error(f"dimension size mismatch at: {dim}")
        if row_bits(source) != row_bits(result):
            raise self.error("source/result bitwidth of the minor 1-D vectors must be equal")


def row_bits(type: VectorType) -> int:
    """The width of the innermost dimension."""
    return bit_width(type.element) * (type.shape[-1] if type.shape else 1)


class Transpose(
    _Conversion,
    name="vector.transpose",
    syntax="$source `,` $permutation attr-dict `:` type($source) `to` type($result)",
):
    permutation: Sequence[int] = attribute(DENSE_I64S)

    def infer_result_types(self) -> Sequence[Type]:
        dims = dims_of(self.source.type)
        return [vector_of((dims[dim] for dim in self.permutation), lane_type(self.source.type))]

    def verify(self) -> None:
        verify_common_element(self, "operand and result", self.source, self.result)
        source, rank = self.source.type_as(VectorType), self.type.rank
        if source.rank != rank:
            raise self.error(f"vector result rank mismatch: {rank}")
        if len(self.permutation) != rank:
            raise self.error(f"transposition length mismatch: {len(self.permutation)}")
        for position, dim in enumerate(self.permutation):
            if not 0 <= dim < rank:
                raise self.error(f"transposition index out of range: {dim}")
            if dim in self.permutation[:position]:
                raise self.error(f"duplicate position index: {dim}")
            if self.type.shape[position] != source.shape[dim]:
                raise self.error(f"dimension size mismatch at: {dim}")


class Shuffle(
    Pure, name="vector.shuffle", syntax="$first `,` $second $mask attr-dict `:` type($first) `,` type($second)"
):
    first: Value = operand(FIXED_VECTOR)
    second: Value = operand(FIXED_VECTOR)
    mask: Sequence[int] = attribute(DENSE_I64S)
    result: Value = result_of(RANKED_VECTOR)

    def infer_result_types(self) -> Sequence[Type]:
        if not isinstance(self.first.type, VectorType):
            raise self.error(f"operand #0 must be a vector, but got '{self.first.type}'")
        if not self.mask:
            raise self.error("invalid mask length")
        return [VectorType((len(self.mask), *self.first.type.shape[1:]), self.first.type.element)]

    def verify(self) -> None:
        verify_common_element(self, "both operands and result", self.first, self.second, self.result)
        first, second = (value.type_as(VectorType).shape for value in self.operands)
        if len(first) != len(second):
            raise self.error("rank mismatch")
        if first[1:] != second[1:]:
            raise self.error("dimension mismatch")
        if self.result.type is not self.infer_result_types()[0]:
            raise self.error(f"mask length mismatch: the result must be {self.infer_result_types()[0]}")
        available = first[0] + second[0] if first else 2
        for position, choice in enumerate(self.mask, 1):
            if not POISON_INDEX <= choice < available:
                raise self.error(f"mask index #{position} out of range")


def _doubled(type: Type) -> Type | None:
    *leading, last = dims_of(type) or [UNIT_DIM]
    return vector_of([*leading, Dim(2 * last.size, last.scalable)], lane_type(type))


def _halved(type: Type) -> Type | None:
    *leading, last = dims_of(type) or [UNIT_DIM]
    return None if last.size % 2 else vector_of([*leading, Dim(last.size // 2, last.scalable)], lane_type(type))


_INPUT = SameType(VECTOR)


class Interleave(Pure, name="vector.interleave", syntax="$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"):
    lhs: Value = operand(_INPUT)
    rhs: Value = operand(_INPUT)
    result: Value = result_of(Derived("lhs", _doubled, "is double the width of the inputs"))


class Deinterleave(Pure, name="vector.deinterleave", syntax="$source attr-dict `:` type($source) `->` type($even)"):
    source: Value = operand(RANKED_VECTOR)
    even: Value = result_of(Derived("source", _halved, "is half the width of the source"), hint="res1")
    odd: Value = result_of(type_of("even"), hint="res2")


class ToElements(Pure, name="vector.to_elements", syntax="$source attr-dict `:` type($source)"):
    source: Value = operand(VECTOR)
    elements: Sequence[Value] = variadic_result()

    def infer_result_types(self) -> Sequence[Type]:
        source = self.source.type
        if not isinstance(source, VectorType):
            raise self.error(f"operand #0 must be a vector, but got '{source}'")
        if source.element_count > _MAX_RESULTS:
            raise self.error(f"would have more than {_MAX_RESULTS} results")
        return [source.element] * source.element_count

    def verify(self) -> None:
        if list(self.result_types) != self.infer_result_types():
            raise self.error("must have one result for each element of its source, of the element type")


_MAX_RESULTS = 1 << 20


class FromElements(Pure, name="vector.from_elements", syntax="$elements attr-dict `:` type($result)"):
    elements: Sequence[Value] = variadic_operand(element_of("result"))
    result: Value = result_of(FIXED_VECTOR)

    def verify(self) -> None:
        if len(self.elements) != (count := self.result.type_as(VectorType).element_count):
            raise self.error(f"number of operands and types do not match: got {len(self.elements)} and {count}")


class Step(Pure, name="vector.step", syntax="attr-dict `:` type($result)"):
    result: Value = result_of(shaped_of(vector_where("vector of rank 1", rank=1), INDEX))


class VScale(Pure, name="vector.vscale", syntax="attr-dict"):
    result: Value = result_of(INDEX, hint="vscale")
