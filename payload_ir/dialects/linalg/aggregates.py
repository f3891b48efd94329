"""Ops that stand for several structured ops: softmax, and the steps of a Winograd convolution."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    DYNAMIC,
    AnyMemRefType,
    RankedType,
    Shape,
    TensorType,
    element_type,
    i32,
    sizes_compatible,
)
from payload_ir.schema import READ, WRITE, DestinationStyle, Effect, attribute, operand, result_of, variadic_result
from payload_ir.schema.constraints import TENSOR, Constraint, instance_of
from payload_ir.schema.kinds import I64, numbered_enum

FMR = numbered_enum("F_2_3", "F_4_3", "F_2_5", type=i32)
_RANKED = instance_of("ranked tensor or memref", RankedType)
_OPERANDS = "`ins` `(` $input `:` type($input) `)` `outs` `(` $init `:` type($init) `)`"


def _tensor_of_rank(rank: int) -> Constraint:
    return Constraint(f"{rank}D tensor", lambda type: isinstance(type, TensorType) and type.rank == rank)


class _Aggregate(DestinationStyle):
    input: Value = operand(_RANKED)
    init: Value = operand(_RANKED)

    @property
    def init_positions(self) -> range:
        return range(1, 2)

    def infer_result_types(self) -> Sequence[Type]:
        return [self.init.type] if isinstance(self.init.type, TensorType) else []

    def verify(self) -> None:
        if element_type(self.input.type) is not element_type(self.init.type):
            raise self.error("failed to verify that input and output have same element type")


class Softmax(
    _Aggregate,
    name="linalg.softmax",
    syntax=f"attr-dict `dimension` `(` $dimension `)` {_OPERANDS} (`->` type($outputs)^)?",
):
    dimension: int = attribute(I64)
    outputs: Sequence[Value] = variadic_result(TENSOR)

    def effects(self) -> Sequence[Effect] | None:
        accesses = (Effect(READ, self.input), Effect(READ, self.init), Effect(WRITE, self.init))
        return [effect for effect in accesses if effect.value and isinstance(effect.value.type, AnyMemRefType)]

    def verify(self) -> None:
        if not isinstance(self.init.type, TensorType | AnyMemRefType):
            raise self.error("expected that operand #1 is a tensor or a memref")
        shape = self.input.type_as(RankedType).shape
        if not sizes_compatible(shape, self.init.type_as(RankedType).shape):
            raise self.error("incompatible output shape")
        if not 0 <= self.dimension < len(shape):
            raise self.error("incorrect dimension specified")


class Winograd(_Aggregate, syntax=f"attr-dict `fmr` `(` $fmr `)` {_OPERANDS} `->` type($result)"):
    """A step of F(m, r), which gives tiles of m outputs for a filter of r taps. A size of 1 is not transformed."""

    fmr: str = attribute(FMR)
    result: Value = result_of(TENSOR)

    @property
    def m(self) -> int:
        return int(self.fmr.split("_")[1])

    @property
    def r(self) -> int:
        return int(self.fmr.split("_")[2])

    @property
    def tile_size(self) -> int:
        return self.m + self.r - 1

    @property
    def tiles(self) -> Value:
        """The operand that holds transformed tiles, in its first two dimensions."""
        return self.init

    @property
    def tile_shape(self) -> Shape:
        return self.tiles.type_as(TensorType).shape[:2]

    @property
    def steps(self) -> Shape:
        """How far apart the tiles lie in the image, down and across."""
        return tuple(1 if size == 1 else self.m for size in self.tile_shape)

    def effects(self) -> Sequence[Effect] | None:
        return []

    def expected_shape(self, shape: Shape) -> Shape:
        """Of the init, given that of the input."""
        raise NotImplementedError

    def verify(self) -> None:
        expected = self.expected_shape(self.input.type_as(TensorType).shape)
        if not sizes_compatible(expected, self.init.type_as(TensorType).shape):
            raise self.error("the output shape is not expected")


class WinogradFilterTransform(Winograd, name="linalg.winograd_filter_transform"):
    input: Value = operand(_tensor_of_rank(4))
    init: Value = operand(_tensor_of_rank(4))

    def expected_shape(self, shape: Shape) -> Shape:
        filters, height, width, channels = shape
        for noun, size in (("height", height), ("width", width)):
            if size not in (self.r, 1):
                raise self.error(f"expect filter {noun} either equals to r or 1")
        if height == width == 1:
            raise self.error("expect either filter height or width equals to r")
        return (*(1 if size == 1 else self.tile_size for size in (height, width)), channels, filters)


class WinogradInputTransform(Winograd, name="linalg.winograd_input_transform"):
    input: Value = operand(_tensor_of_rank(4))
    init: Value = operand(_tensor_of_rank(6))

    def expected_shape(self, shape: Shape) -> Shape:
        batch, *image, channels = shape
        sizes, counts = zip(*map(self._tiling, image, self.init.type_as(TensorType).shape), strict=True)
        return (*sizes, *counts, batch, channels)

    def _tiling(self, size: int, stated_tile_size: int) -> tuple[int, int]:
        """The size and the number of the tiles along one dimension."""
        if size == DYNAMIC:
            return self.tile_size, DYNAMIC
        return (1, size) if stated_tile_size == 1 else (self.tile_size, max(size - self.r + 1, 0) // self.m)


class WinogradOutputTransform(Winograd, name="linalg.winograd_output_transform"):
    input: Value = operand(_tensor_of_rank(6))
    init: Value = operand(_tensor_of_rank(4))

    @property
    def tiles(self) -> Value:
        return self.input

    def expected_shape(self, shape: Shape) -> Shape:
        return (shape[4], *map(self._image_size, ("height", "width"), shape[:2], shape[2:4]), shape[5])

    def _image_size(self, noun: str, tile_size: int, count: int) -> int:
        if DYNAMIC in (tile_size, count):
            return DYNAMIC
        if tile_size not in (1, self.tile_size):
            raise self.error(f"expect input {noun} equals to input tile size")
        return count if tile_size == 1 else count * self.m
