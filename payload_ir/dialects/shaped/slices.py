"""Ops that select elements by offsets, sizes and strides."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, RankedType, Shape
from payload_ir.schema import Op, attribute, variadic_operand
from payload_ir.schema.constraints import INDEX
from payload_ir.schema.kinds import DENSE_I64S
from payload_ir.schema.mixed import Mixed, merge_mixed, verify_mixed
from payload_ir.schema.subsets import Slice as Slice
from payload_ir.schema.subsets import static_part as static_part

_Item = TypeVar("_Item")

SLICE_SYNTAX = (
    "`` custom<mixed>($dynamic_offsets, $static_offsets) custom<mixed>($dynamic_sizes, $static_sizes) "
    "custom<mixed>($dynamic_strides, $static_strides) attr-dict"
)


def without_dims(items: Iterable[_Item], dropped: Sequence[int]) -> tuple[_Item, ...]:
    return tuple(item for dim, item in enumerate(items) if dim not in dropped)


def dropped_unit_dims(shape: Shape, reduced: Shape) -> list[int] | None:
    """The dimensions of size 1 whose removal gives `reduced`, the last ones where there is a choice."""
    dropped: list[int] = []
    for dim, size in enumerate(shape):
        kept = dim - len(dropped)
        if reduced[kept : kept + 1] != (size,):
            dropped.append(dim)
    is_reduction = len(shape) - len(dropped) == len(reduced) and all(shape[dim] == 1 for dim in dropped)
    return dropped if is_reduction else None


class Sliced(Op):
    """List it before the base that declares the leading operands, so that these come last."""

    dynamic_offsets: Sequence[Value] = variadic_operand(INDEX)
    dynamic_sizes: Sequence[Value] = variadic_operand(INDEX)
    dynamic_strides: Sequence[Value] = variadic_operand(INDEX)
    static_offsets: Sequence[int] = attribute(DENSE_I64S)
    static_sizes: Sequence[int] = attribute(DENSE_I64S)
    static_strides: Sequence[int] = attribute(DENSE_I64S)

    @property
    def offsets(self) -> list[Mixed]:
        return merge_mixed(self.static_offsets, self.dynamic_offsets)

    @property
    def sizes(self) -> list[Mixed]:
        return merge_mixed(self.static_sizes, self.dynamic_sizes)

    @property
    def strides(self) -> list[Mixed]:
        return merge_mixed(self.static_strides, self.dynamic_strides)

    @property
    def slice(self) -> Slice:
        return Slice.of(self.offsets, self.sizes, self.strides)

    def _verify_lists(self, offset_count: int, rank: int) -> None:
        verify_mixed(self, "offset", self.static_offsets, self.dynamic_offsets, offset_count)
        verify_mixed(self, "size", self.static_sizes, self.dynamic_sizes, rank)
        verify_mixed(self, "stride", self.static_strides, self.dynamic_strides, rank)
        for noun, numbers in (("offsets", self.static_offsets), ("sizes", self.static_sizes)):
            for number in numbers:
                if DYNAMIC < number < 0:
                    raise self.error(f"expected {noun} to be non-negative, but got {number}")


class Subset(Sliced):
    """Relates a `whole` to a `part` of it, whose type may leave out dimensions of size 1."""

    @property
    def whole(self) -> Value:
        return self.operands[0]

    @property
    def part(self) -> Value:
        return self.results[0]

    @property
    def subset(self) -> Slice:
        return self.slice

    @property
    def whole_type(self) -> RankedType:
        return self.whole.type_as(RankedType)

    @property
    def part_type(self) -> RankedType:
        return self.part.type_as(RankedType)

    @property
    def is_rank_reducing(self) -> bool:
        return self.part_type.rank < len(self.static_sizes)

    @property
    def dropped_dims(self) -> list[int]:
        """The dimensions of the whole that the part lacks, the first ones where there is a choice."""
        sizes = tuple(self.static_sizes)
        from_the_end = dropped_unit_dims(sizes[::-1], self.part_type.shape[::-1]) or ()
        return sorted(len(sizes) - 1 - dim for dim in from_the_end)

    @property
    def part_sizes(self) -> list[Mixed]:
        return list(without_dims(self.sizes, self.dropped_dims))

    def verify(self) -> None:
        whole, part = self.whole_type, self.part_type
        self._verify_lists(whole.rank, whole.rank)
        if part.rank > whole.rank:
            raise self.error(f"expected the rank of '{part}' to be smaller or equal to that of '{whole}'")
        if dropped_unit_dims(self.slice.shape, part.shape) is None:
            expected = part.with_shape(self.static_sizes)
            raise self.error(f"expected type to be '{expected}' or a rank-reduced version. (size mismatch)")
        if part.element is not whole.element:
            raise self.error(f"expected element type to be '{whole.element}'")
        if overrun := self.slice.overrun(whole.shape):
            raise self.error(overrun)
