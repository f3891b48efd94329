"""Loads, stores, gathers and scatters, and printing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from payload_ir.dialects.vector.common import MASK, RANKED_VECTOR, Maskable, dims_of, lane_type, vector_where
from payload_ir.ir.graph import Value
from payload_ir.ir.types import MemRefType, RankedType, VectorType, i1
from payload_ir.schema import (
    OUTPUT,
    READ,
    WRITE,
    Effect,
    Op,
    Pure,
    View,
    attribute,
    operand,
    optional_operand,
    optional_result,
    result_of,
    variadic_operand,
)
from payload_ir.schema.constraints import BOOL, FLOAT, INDEX, INTEGER, MEMREF, TENSOR, VECTOR, shaped_of, type_of
from payload_ir.schema.enums import EnumAttr
from payload_ir.schema.kinds import ALIGNMENT, BOOLEAN, STRING, enum_of

_FIXED_MASK = shaped_of(vector_where("fixed-length vector", min_rank=1, scalable=False), BOOL)
_LANE_INDICES = shaped_of(RANKED_VECTOR, INTEGER | INDEX)


class _Access(Op):
    alignment: int | None = attribute(ALIGNMENT, default=None)

    if TYPE_CHECKING:  # each subclass declares the fields, in the order of its operands

        @property
        def base(self) -> Value: ...
        @property
        def indices(self) -> Sequence[Value]: ...
        @property
        def vector(self) -> Value: ...

    def verify(self) -> None:
        base = self.base.type_as(RankedType)
        whole_element = isinstance(self, _Contiguous) and base.element is self.vector.type
        if not whole_element and base.element is not lane_type(self.vector.type):
            raise self.error("base and vector element types should match")
        if len(self.indices) != base.rank:
            raise self.error(f"requires {base.rank} indices")

    def _verify_lanes(self, *per_lane: Value, depth: int | None = None) -> None:
        """Compares the first `depth` dimensions, or all."""
        shapes = {value.type_as(VectorType).shape[:depth] for value in (self.vector, *per_lane)}
        if len(shapes) > 1:
            raise self.error("expected the shape of the vector to match that of its mask and indices")


class _Contiguous(_Access):
    nontemporal: bool = attribute(BOOLEAN, default=False, stored=False)

    def verify(self) -> None:
        base, vector = self.base.type_as(MemRefType), self.vector.type_as(VectorType)
        is_one_lane = vector.element_count == 1 and not any(vector.scalable)
        if not is_one_lane and (base.strided is None or base.strided.strides[-1:] not in ((), (1,))):
            raise self.error("most minor memref dim must have unit stride")
        if base.rank < vector.rank and not isinstance(base.element, VectorType):
            raise self.error("memref has lower rank than the vector")


class Load(
    _Contiguous, name="vector.load", syntax="$base `[` $indices `]` attr-dict `:` type($base) `,` type($vector)"
):
    base: Value = operand(MEMREF, effect=READ)
    indices: Sequence[Value] = variadic_operand(INDEX)
    vector: Value = result_of(VECTOR)


class Store(
    _Contiguous,
    name="vector.store",
    syntax="$vector `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($vector)",
):
    vector: Value = operand(VECTOR)
    base: Value = operand(MEMREF, effect=WRITE)
    indices: Sequence[Value] = variadic_operand(INDEX)


class _LoadWithMask(
    _Access,
    syntax="""$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
        `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($vector)""",
):
    base: Value = operand(MEMREF, effect=READ)
    indices: Sequence[Value] = variadic_operand(INDEX)
    mask: Value = operand(MASK)
    pass_thru: Value = operand(RANKED_VECTOR)
    vector: Value = result_of(type_of("pass_thru"))


class _StoreWithMask(
    _Access,
    syntax="$base `[` $indices `]` `,` $mask `,` $vector attr-dict `:` type($base) `,` type($mask) `,` type($vector)",
):
    base: Value = operand(MEMREF, effect=WRITE)
    indices: Sequence[Value] = variadic_operand(INDEX)
    mask: Value = operand(MASK)
    vector: Value = operand(RANKED_VECTOR)


class MaskedLoad(_LoadWithMask, name="vector.maskedload"):
    def verify(self) -> None:
        self._verify_lanes(self.mask)


class MaskedStore(_StoreWithMask, name="vector.maskedstore"):
    def verify(self) -> None:
        self._verify_lanes(self.mask)


class ExpandLoad(_LoadWithMask, name="vector.expandload"):
    mask: Value = operand(_FIXED_MASK)

    def verify(self) -> None:
        self._verify_lanes(self.mask, depth=1)


class CompressStore(_StoreWithMask, name="vector.compressstore"):
    mask: Value = operand(_FIXED_MASK)

    def verify(self) -> None:
        self._verify_lanes(self.mask, depth=1)


class Gather(
    _Access,
    Maskable,
    name="vector.gather",
    syntax="""$base `[` $indices `]` `[` $lane_indices `]` `,` $mask `,` $pass_thru attr-dict
        `:` type($base) `,` type($lane_indices) `,` type($mask) `,` type($pass_thru) `into` type($vector)""",
):
    base: Value = operand(TENSOR | MEMREF)
    indices: Sequence[Value] = variadic_operand(INDEX)
    lane_indices: Value = operand(_LANE_INDICES)
    mask: Value = operand(MASK)
    pass_thru: Value = operand(RANKED_VECTOR)
    vector: Value = result_of(type_of("pass_thru"))

    supports_passthru = True

    @property
    def mask_type(self) -> VectorType:
        return self.lane_indices.type_as(VectorType).with_element(i1)

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.base)] if isinstance(self.base.type, MemRefType) else []

    def verify(self) -> None:
        self._verify_lanes(self.lane_indices, self.mask)


class Scatter(
    _Access,
    name="vector.scatter",
    syntax="""$base `[` $indices `]` `[` $lane_indices `]` `,` $mask `,` $vector attr-dict
        `:` type($base) `,` type($lane_indices) `,` type($mask) `,` type($vector) (`->` type($result)^)?""",
):
    base: Value = operand(TENSOR | MEMREF)
    indices: Sequence[Value] = variadic_operand(INDEX)
    lane_indices: Value = operand(_LANE_INDICES)
    mask: Value = operand(MASK)
    vector: Value = operand(RANKED_VECTOR)
    result: Value | None = optional_result(TENSOR)

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE, self.base)] if isinstance(self.base.type, MemRefType) else []

    def verify(self) -> None:
        self._verify_lanes(self.lane_indices, self.mask)


class TypeCast(Pure, View, name="vector.type_cast", syntax="$source attr-dict `:` type($source) `to` type($result)"):
    source: Value = operand(MEMREF)
    result: Value = result_of(MEMREF)

    stays_inside = True

    def verify(self) -> None:
        source, result = self.source.type_as(MemRefType), self.result.type_as(MemRefType)
        if not source.is_static:
            raise self.error(f"operand #0 must be statically shaped memref, but got '{source}'")
        if source.strided is not source.replace(layout=None).strided:
            raise self.error("expects operand to be a memref with identity layout")
        if result.layout is not None:
            raise self.error("expects result to be a memref with identity layout")
        if source.memory_space is not result.memory_space:
            raise self.error("expects result in same memory space")
        if lane_type(source.element) is not lane_type(result.element):
            raise self.error("expects result and operand with same underlying scalar type")
        if _scalar_shape(source) != _scalar_shape(result):
            raise self.error("expects concatenated result and operand shapes to be equal")


def _scalar_shape(type: MemRefType) -> list[int]:
    return [*type.shape, *(dim.size for dim in dims_of(type.element))]


class Punctuation(EnumAttr):
    mnemonic = "vector.punctuation"
    cases = ("no_punctuation", "newline", "comma", "open", "close")


class Print(
    Op,
    name="vector.print",
    syntax="($source^ `:` type($source))? oilist(`str` $text | `punctuation` $punctuation) attr-dict",
):
    source: Value | None = optional_operand(VECTOR | INTEGER | INDEX | FLOAT)
    punctuation: str = attribute(enum_of(Punctuation), default="newline")
    text: str | None = attribute(STRING, key="stringLiteral", default=None)

    def effects(self) -> Sequence[Effect]:
        return [Effect.on(OUTPUT, WRITE)]

    def verify(self) -> None:
        if self.text is not None and (self.source or self.punctuation != "newline"):
            raise self.error("failed to verify that `source` or `punctuation` are not set when printing strings")
