"""Ops that cast, reshape, slice, pad and join tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from payload_ir.dialects.shaped.reassociation import Collapsing, Expanding, Reassociation, collapse_sizes
from payload_ir.dialects.shaped.sizes import (
    is_refinement,
    of_rank_one,
    static_sum,
    verify_same_element,
    verify_shape_operand,
)
from payload_ir.dialects.shaped.slices import SLICE_SYNTAX, Slice, Subset, static_part
from payload_ir.dialects.tensor.elements import ElementBody, Yield
from payload_ir.ir.graph import Block, Region, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    DYNAMIC,
    AnyTensorType,
    FloatType,
    IntegerType,
    Shape,
    TensorType,
    index,
    sizes_compatible,
)
from payload_ir.schema import (
    DestinationStyle,
    FindPayloadReplacement,
    HasParent,
    OnTensorsOnly,
    Op,
    Pure,
    SubsetExtraction,
    SubsetInsertion,
    attribute,
    flag,
    interfaces,
    operand,
    result_of,
    variadic_operand,
)
from payload_ir.schema.constraints import ANY_TENSOR, INDEX, SIGNLESS_OR_INDEX, TENSOR, type_of
from payload_ir.schema.kinds import DENSE_I64S, I64
from payload_ir.schema.mixed import Mixed, merge_mixed, split_mixed, verify_mixed
from payload_ir.schema.traits import constant_of

_FROM_TO = "`:` type($source) `to` type($result)"


class _OfSource(Op):
    source: Value = operand(ANY_TENSOR)


class _Conversion(_OfSource, interfaces.Cast, Pure, syntax=f"$source attr-dict {_FROM_TO}"):
    result: Value = result_of(ANY_TENSOR)

    @classmethod
    def of(cls, source: Value, type: Type) -> Self:
        return cls(source=source, result_types=[type])

    @staticmethod
    def _converts(source: Type, target: Type) -> bool:
        """Whether the op can make one element type of another."""
        return source is target

    @classmethod
    def is_legal(cls, source: Type, target: Type) -> bool:
        is_ranked = isinstance(source, TensorType) and isinstance(target, TensorType)
        return (
            isinstance(source, AnyTensorType)
            and isinstance(target, AnyTensorType)
            and cls._converts(source.element, target.element)
            and (not is_ranked or sizes_compatible(*(t.shape for t in (source, target) if isinstance(t, TensorType))))
        )

    def verify(self) -> None:
        if not self.is_legal(self.source.type, self.result.type):
            raise self.error(
                f"operand type '{self.source.type}' and result type '{self.result.type}' are cast incompatible"
            )


class Cast(_Conversion, name="tensor.cast"):
    """Forgets or asserts sizes or the rank."""

    result: Value = result_of(ANY_TENSOR, hint="cast")


class Bitcast(_Conversion, name="tensor.bitcast"):
    @staticmethod
    def _converts(source: Type, target: Type) -> bool:
        number = IntegerType | FloatType
        return isinstance(source, number) and isinstance(target, number) and source.width == target.width


class Reshape(
    _OfSource,
    FindPayloadReplacement,
    Pure,
    name="tensor.reshape",
    syntax="$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
):
    shape: Value = operand(of_rank_one(TENSOR, SIGNLESS_OR_INDEX))
    result: Value = result_of(ANY_TENSOR, hint="reshape")

    def verify(self) -> None:
        verify_same_element(self, self.source, self.result)
        verify_shape_operand(self, self.shape, self.result)
        types = self.source.type, self.result.type
        if len({type.element_count for type in types if isinstance(type, TensorType) and type.is_static}) > 1:
            raise self.error("source and destination tensor should have the same number of elements")


class ExpandShape(Expanding, FindPayloadReplacement, name="tensor.expand_shape"):
    source: Value = operand(TENSOR)
    result: Value = result_of(TENSOR, hint="expanded")

    @classmethod
    def of(
        cls, source: Value, reassociation: Reassociation, output_shape: Sequence[Mixed], shape: Shape | None = None
    ) -> ExpandShape:
        """`shape` is the result's, where that is to be less static than `output_shape`."""
        type = source.type_as(TensorType).with_shape(shape or static_part(output_shape))
        return cls(source=source, reassociation=reassociation, **cls.shape_fields(output_shape), result_types=[type])


class CollapseShape(Collapsing, FindPayloadReplacement, name="tensor.collapse_shape"):
    source: Value = operand(TENSOR)
    result: Value = result_of(TENSOR, hint="collapsed")

    def infer_result_types(self) -> Sequence[Type]:
        return [self.source_type.with_shape(collapse_sizes(self.source_type.shape, self.reassociation))]


class _CastLikeIfWhole(FindPayloadReplacement):
    """A slice op that copies all of its source only adds or drops dimensions of size 1."""

    @property
    def next_operands(self) -> Sequence[Value]:
        source, result = (value.type_as(TensorType) for value in (self.operands[0], self.results[0]))
        before, after = ([size for size in type.shape if size != 1] for type in (source, result))
        return self.operands[:1] if source.is_static and before == after else ()


class ExtractSlice(
    Subset,
    _OfSource,
    SubsetExtraction,
    _CastLikeIfWhole,
    Pure,
    name="tensor.extract_slice",
    syntax=f"$source {SLICE_SYNTAX} {_FROM_TO}",
):
    source: Value = operand(TENSOR)
    result: Value = result_of(TENSOR, hint="extracted_slice")

    @classmethod
    def of(cls, source: Value, slice: Slice, shape: Shape | None = None) -> ExtractSlice:
        """`shape` is the result's, where that leaves out dimensions of size 1."""
        type = source.type_as(TensorType).with_shape(slice.shape if shape is None else shape)
        return cls(source=source, **slice.fields(), result_types=[type])


class _IntoDest(Op):
    source: Value = operand(TENSOR)
    dest: Value = operand(TENSOR)


class SliceInsertion(
    Subset,
    _IntoDest,
    SubsetInsertion,
    syntax=f"$source `into` $dest {SLICE_SYNTAX} `:` type($source) `into` type($dest)",
):
    @classmethod
    def of(cls, source: Value, dest: Value, slice: Slice) -> Self:
        return cls(source=source, dest=dest, **slice.fields())

    @property
    def whole(self) -> Value:
        return self.dest

    @property
    def part(self) -> Value:
        return self.source


class InsertSlice(SliceInsertion, _CastLikeIfWhole, DestinationStyle, Pure, name="tensor.insert_slice"):
    result: Value = result_of(type_of("dest"), hint="inserted_slice")

    @property
    def init_positions(self) -> range:
        return range(1, 2)


class ParallelInsertSlice(SliceInsertion, OnTensorsOnly, HasParent, name="tensor.parallel_insert_slice"):
    """One thread's share of a result of the loop around it."""

    parents = ("scf.forall.in_parallel",)


def padded_shape(shape: Shape, low: Sequence[Mixed], high: Sequence[Mixed]) -> Shape:
    return tuple(map(static_sum, zip(shape, static_part(low), static_part(high), strict=True)))


class Pad(
    ElementBody,
    Pure,
    name="tensor.pad",
    syntax="$source (`nofold` $nofold^)? `low` `` custom<mixed>($dynamic_low, $static_low) "
    f"`high` `` custom<mixed>($dynamic_high, $static_high) $body attr-dict {_FROM_TO}",
):
    source: Value = operand(TENSOR)
    dynamic_low: Sequence[Value] = variadic_operand(INDEX)
    dynamic_high: Sequence[Value] = variadic_operand(INDEX)
    static_low: Sequence[int] = attribute(DENSE_I64S)
    static_high: Sequence[int] = attribute(DENSE_I64S)
    nofold: bool = flag()
    result: Value = result_of(TENSOR, hint="padded")

    @classmethod
    def of(
        cls,
        source: Value,
        low: Sequence[Mixed],
        high: Sequence[Mixed],
        value: Value,
        *,
        shape: Shape | None = None,
        nofold: bool = False,
    ) -> Pad:
        """Pads with one value. `shape` is the result's, where more is known of it than the operands show."""
        type = source.type_as(TensorType)
        body = Region(Block([index] * type.rank, [Yield(value=value)]))
        type = type.with_shape(shape or padded_shape(type.shape, low, high))
        return cls(source=source, **cls.padding_fields(low, high), nofold=nofold, body=body, result_types=[type])

    @staticmethod
    def padding_fields(low: Sequence[Mixed], high: Sequence[Mixed]) -> dict[str, Any]:
        """For the constructor, or for `Rewriter.update`."""
        names = "static_low", "dynamic_low", "static_high", "dynamic_high"
        return dict(zip(names, (*split_mixed(low), *split_mixed(high)), strict=True))

    @property
    def low(self) -> list[Mixed]:
        return merge_mixed(self.static_low, self.dynamic_low)

    @property
    def high(self) -> list[Mixed]:
        return merge_mixed(self.static_high, self.dynamic_high)

    @property
    def source_type(self) -> TensorType:
        return self.source.type_as(TensorType)

    @property
    def result_type(self) -> TensorType:
        return self.result.type_as(TensorType)

    @property
    def uniform_padding(self) -> Value | None:
        """The padding, if it is the same everywhere: a value from outside, or a constant that may lie in the body."""
        value = self.yielded
        return value if constant_of(value) is not None or not self.contains(value) else None

    def verify(self) -> None:
        source, result = self.source_type, self.result_type
        verify_mixed(self, "low padding", self.static_low, self.dynamic_low, source.rank)
        verify_mixed(self, "high padding", self.static_high, self.dynamic_high, source.rank)
        inferred = padded_shape(source.shape, self.low, self.high)
        if not is_refinement(result.shape, inferred):
            expected = source.with_shape(inferred)
            raise self.error(f"specified type '{result}' does not match the inferred type '{expected}'")


class Concat(
    Pure, name="tensor.concat", syntax="`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)"
):
    dim: int = attribute(I64)
    inputs: Sequence[Value] = variadic_operand(TENSOR)
    result: Value = result_of(TENSOR, hint="concat")

    def infer_result_types(self) -> Sequence[TensorType]:
        types = [value.type_as(TensorType) for value in self.inputs]
        columns = enumerate(zip(*(type.shape for type in types), strict=True))
        shape = tuple(static_sum(sizes) if dim == self.dim else max(sizes) for dim, sizes in columns)
        return [TensorType(shape, types[0].element)]

    def verify(self) -> None:
        result, types = self.result.type_as(TensorType), [value.type_as(TensorType) for value in self.inputs]
        if not types:
            raise self.error("requires at least one input")
        if any(type.rank != result.rank or type.element is not result.element for type in types):
            raise self.error("inputs and result must have the same rank and element type")
        if not 0 <= self.dim < result.rank:
            raise self.error("concatenation dim must be less than the tensor rank")
        (inferred,) = self.infer_result_types()
        for dim, size in enumerate(inferred.shape):
            if dim != self.dim and any(type.shape[dim] not in (DYNAMIC, size) for type in types):
                raise self.error(f"static concatenation size mismatch along non-concatenated dimension {dim}")
        if not sizes_compatible(inferred.shape, result.shape):
            raise self.error(f"result type '{result}' does not match inferred shape '{inferred}'")
