"""Interfaces of the ops that take a part out of a tensor or put one in, and the slices that say which part."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from payload_ir.ir.graph import Use, Value
from payload_ir.ir.types import DYNAMIC, Shape
from payload_ir.schema.mixed import Mixed, folded, split_mixed
from payload_ir.schema.op import Op


def static_part(items: Iterable[Mixed]) -> Shape:
    """DYNAMIC in place of each value."""
    return split_mixed(items)[0]


class Slice(NamedTuple):
    """For each dimension: where to start, how many elements to take, and how far apart they lie."""

    offsets: tuple[Mixed, ...]
    sizes: tuple[Mixed, ...]
    strides: tuple[Mixed, ...]

    @classmethod
    def of(cls, offsets: Iterable[Mixed], sizes: Iterable[Mixed], strides: Iterable[Mixed] | None = None) -> Slice:
        """Strides are 1 unless given."""
        sizes = tuple(sizes)
        return cls(tuple(offsets), sizes, (1,) * len(sizes) if strides is None else tuple(strides))

    @classmethod
    def at_origin(cls, sizes: Sequence[Mixed]) -> Slice:
        return cls.of([0] * len(sizes), sizes)

    @property
    def shape(self) -> Shape:
        return static_part(self.sizes)

    @property
    def has_unit_strides(self) -> bool:
        return all(folded(stride) == 1 for stride in self.strides)

    @property
    def has_zero_offsets(self) -> bool:
        return all(folded(offset) == 0 for offset in self.offsets)

    def folded(self) -> Slice:
        """With numbers in place of constant values, so that `==` compares what is known."""
        return Slice.of(*(map(folded, items) for items in self))

    def covers(self, shape: Shape) -> bool:
        """Whether it is plainly all of a static shape."""
        return self.folded() == Slice.at_origin(shape)

    def overrun(self, shape: Shape) -> str | None:
        """How its numbers show that it reaches outside a shape, if they do."""
        for dim, (extent, offset, size, stride) in enumerate(zip(shape, *map(static_part, self), strict=True)):
            if DYNAMIC in (extent, offset):
                continue
            if offset >= extent:
                return f"offset {dim} is out-of-bounds: {offset} >= {extent}"
            if DYNAMIC not in (size, stride) and (last := offset + (size - 1) * stride) >= extent:
                return f"slice along dimension {dim} runs out-of-bounds: {last} >= {extent}"
        return None

    def fields(self) -> dict[str, Any]:
        """The fields of a `Sliced` op, for its constructor or for `Rewriter.update`."""
        fields: dict[str, Any] = {}
        for name, items in zip(self._fields, self, strict=True):
            fields[f"static_{name}"], fields[f"dynamic_{name}"] = split_mixed(items)
        return fields


class SubsetOp(Op):
    """Relates a `whole` to a `part` of it: MLIR's `SubsetOpInterface`. Ops derive from one of its two subclasses."""

    @property
    def whole_use(self) -> Use:
        raise NotImplementedError

    @property
    def whole(self) -> Value:
        return self.whole_use.value

    @property
    def part(self) -> Value:
        raise NotImplementedError

    @property
    def subset(self) -> Slice | None:
        """The elements of the whole that the op may access, in numbers and operands. None if no slice says that."""
        return None

    @property
    def is_exact(self) -> bool:
        """Whether the part holds just the elements of `subset`, in their order. A mask or a transposition rules it out.

        The shape of an exact part is that of the slice, perhaps without dimensions of size 1.
        """
        return True

    @property
    def subset_operands(self) -> list[Value]:
        """All operands but the whole and the part: offsets, sizes, a mask and the like."""
        return [value for position, value in enumerate(self.operands) if self._selects(Use(self, position))]

    def _selects(self, use: Use) -> bool:
        return use != self.whole_use


class SubsetExtraction(SubsetOp):
    """Its only result is a part of an operand, by default the first: MLIR's `SubsetExtractionOpInterface`."""

    @property
    def whole_use(self) -> Use:
        return Use(self, 0)

    @property
    def part(self) -> Value:
        return self.results[0]


class SubsetInsertion(SubsetOp):
    """Replaces a part of one operand by another operand: MLIR's `SubsetInsertionOpInterface`.

    By default the part is the first operand and the whole is the second. A result is the updated whole.
    """

    @property
    def whole_use(self) -> Use:
        return Use(self, 1)

    @property
    def part_use(self) -> Use:
        return Use(self, 0)

    @property
    def part(self) -> Value:
        return self.part_use.value

    @property
    def replaces_whole(self) -> bool:
        """True for an op like a copy, whose part is always all of the whole, and which so needs no `subset`."""
        return False

    def _selects(self, use: Use) -> bool:
        return use not in (self.whole_use, self.part_use)
