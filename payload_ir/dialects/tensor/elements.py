"""Ops that make tensors, and that read or replace single elements."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects.shaped.sizes import DimLike, verify_dynamic_sizes, verify_indices, without_rank_zero
from payload_ir.ir.graph import Region, Value, types_of
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import TensorType, index
from payload_ir.schema import (
    DestinationStyle,
    HasParent,
    Op,
    Pure,
    RecursiveEffects,
    ReturnLike,
    attribute,
    flag,
    operand,
    region,
    result_of,
    variadic_operand,
)
from payload_ir.schema.constraints import ANY_TENSOR, INDEX, SIGNLESS_OR_INDEX, TENSOR, element_of, shaped_of, type_of
from payload_ir.schema.kinds import DENSE_I64S
from payload_ir.schema.mixed import Mixed, merge_mixed, split_mixed


class Sized(Op):
    """Makes a tensor whose dynamic sizes are operands."""

    dynamic_sizes: Sequence[Value] = variadic_operand(INDEX)
    result: Value = result_of(TENSOR)

    @property
    def type(self) -> TensorType:
        return self.result.type_as(TensorType)

    @property
    def sizes(self) -> list[Mixed]:
        return merge_mixed(self.type.shape, self.dynamic_sizes)

    def verify(self) -> None:
        verify_dynamic_sizes(self, self.type, self.dynamic_sizes)


class Empty(Sized, Pure, name="tensor.empty", syntax="`(` $dynamic_sizes `)` attr-dict `:` type($result)"):
    @classmethod
    def of(cls, sizes: Sequence[Mixed], element: Type, encoding: Attribute | None = None) -> Empty:
        shape, dynamic = split_mixed(sizes)
        return cls(dynamic_sizes=dynamic, result_types=[TensorType(shape, element, encoding)])


class _OfScalar(Op):
    input: Value = operand(element_of("result"))


class Splat(
    Sized, _OfScalar, Pure, name="tensor.splat", syntax="$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($result)"
):
    result: Value = result_of(TENSOR, hint="splat")

    @classmethod
    def of(cls, input: Value, sizes: Sequence[Mixed]) -> Splat:
        shape, dynamic = split_mixed(sizes)
        return cls(input=input, dynamic_sizes=dynamic, result_types=[TensorType(shape, input.type)])


class Yield(ReturnLike, Pure, HasParent, name="tensor.yield", syntax="$value attr-dict `:` type($value)"):
    value: Value = operand()

    parents = ("tensor.generate", "tensor.pad")


class ElementBody(Op):
    """Its body takes the indices of an element of the result, and yields that element."""

    body: Region = region()

    @property
    def yielded(self) -> Value:
        return self.body.entry.terminator.operands[0]

    def verify(self) -> None:
        if not any(isinstance(op, Yield) for op in self.body.entry.ops):
            raise self.error(f"expects regions to end with '{Yield.name}'")

    def verify_regions(self) -> None:
        type = self.results[0].type_as(TensorType)
        if types_of(self.body.entry.arguments) != (index,) * type.rank:
            raise self.error(f"expected the block to have {type.rank} arguments of type index")
        if self.yielded.type is not type.element:
            raise self.error(f"expected yield type to match the element type '{type.element}'")


class Generate(
    Sized,
    ElementBody,
    RecursiveEffects,
    name="tensor.generate",
    syntax="$dynamic_sizes $body attr-dict `:` type($result)",
):
    result: Value = result_of(TENSOR, hint="generated")

    @property
    def is_speculatable(self) -> bool:
        return False


class FromElements(Pure, name="tensor.from_elements", syntax="$elements attr-dict `:` type($result)"):
    elements: Sequence[Value] = variadic_operand(element_of("result"))
    result: Value = result_of(TENSOR, hint="from_elements")

    def verify(self) -> None:
        type = self.result.type_as(TensorType)
        if not type.is_static:
            raise self.error(f"result must be a statically shaped tensor, but got '{type}'")
        if len(self.elements) != type.element_count:
            raise self.error(f"expected {type.element_count} elements, but got {len(self.elements)}")


class Extract(Pure, name="tensor.extract", syntax="$tensor `[` $indices `]` attr-dict `:` type($tensor)"):
    tensor: Value = operand(TENSOR)
    indices: Sequence[Value] = variadic_operand(INDEX)
    result: Value = result_of(element_of("tensor"), hint="extracted")

    def verify(self) -> None:
        verify_indices(self, self.tensor, self.indices)


class Insert(
    DestinationStyle,
    Pure,
    name="tensor.insert",
    syntax="$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
):
    scalar: Value = operand(element_of("dest"))
    dest: Value = operand(TENSOR)
    indices: Sequence[Value] = variadic_operand(INDEX)
    result: Value = result_of(type_of("dest"), hint="inserted")

    @property
    def init_positions(self) -> range:
        return range(1, 2)

    def verify(self) -> None:
        verify_indices(self, self.dest, self.indices)


class Dim(DimLike, name="tensor.dim"):
    source: Value = operand(without_rank_zero(ANY_TENSOR))


class Rank(Pure, name="tensor.rank", syntax="$source attr-dict `:` type($source)"):
    source: Value = operand(ANY_TENSOR)
    result: Value = result_of(INDEX, hint="rank")


_COORDINATES = shaped_of(TENSOR, SIGNLESS_OR_INDEX)


def _verify_gathering(op: Op, whole: Value, indices: Value, dims: Sequence[int], gathered: Value) -> None:
    """`gathered` has one slice of `whole` for each row of `indices`, with or without the indexed dimensions."""
    type, rows = whole.type_as(TensorType), indices.type_as(TensorType).shape
    if not dims or list(dims) != sorted(set(dims)) or dims[0] < 0 or dims[-1] >= type.rank:
        raise op.error(f"expected at least one dimension, strictly increasing and below the rank {type.rank}")
    if not rows or rows[-1] != len(dims):
        raise op.error("the number of dimensions must match the size of last dimension of indices")
    full = type.with_shape([*rows[:-1], *(1 if dim in dims else size for dim, size in enumerate(type.shape))])
    reduced = type.with_shape([*rows[:-1], *(size for dim, size in enumerate(type.shape) if dim not in dims)])
    if gathered.type not in (full, reduced):
        raise op.error(f"type mismatch: expected '{full}' or its rank-reduced variant '{reduced}'")


class Gather(
    Pure,
    name="tensor.gather",
    syntax="$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict "
    "`:` functional-type(operands, results)",
):
    source: Value = operand(TENSOR)
    indices: Value = operand(_COORDINATES)
    gather_dims: Sequence[int] = attribute(DENSE_I64S)
    unique: bool = flag()
    result: Value = result_of(TENSOR, hint="gather")

    def verify(self) -> None:
        _verify_gathering(self, self.source, self.indices, self.gather_dims, self.result)


class Scatter(
    Pure,
    name="tensor.scatter",
    syntax="$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? attr-dict "
    "`:` functional-type(operands, results)",
):
    source: Value = operand(TENSOR)
    dest: Value = operand(TENSOR)
    indices: Value = operand(_COORDINATES)
    scatter_dims: Sequence[int] = attribute(DENSE_I64S)
    unique: bool = flag()
    result: Value = result_of(TENSOR, hint="scatter")

    def verify(self) -> None:
        _verify_gathering(self, self.dest, self.indices, self.scatter_dims, self.source)
        if not self.unique:
            raise self.error("requires 'unique' attribute to be set")
