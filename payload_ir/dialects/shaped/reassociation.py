"""Ops that split dimensions into groups, or merge such groups."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise
from math import prod
from typing import Any

from payload_ir.dialects.shaped.sizes import verify_same_element
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, RankedType, Shape, print_size
from payload_ir.schema import Pure, attribute, operand, result_of, variadic_operand
from payload_ir.schema.constraints import INDEX
from payload_ir.schema.kinds import DENSE_I64S, I64, array_of
from payload_ir.schema.mixed import Mixed, merge_mixed, split_mixed, verify_mixed

Reassociation = Sequence[Sequence[int]]
"""For each collapsed dimension, the run of expanded dimensions that it stands for."""


def groups_of_lengths(lengths: Iterable[int]) -> Reassociation:
    return tuple(tuple(range(start, end)) for start, end in pairwise([0, *accumulate(lengths)]))


def collapse_sizes(expanded: Shape, reassociation: Reassociation) -> Shape:
    groups = ([expanded[dim] for dim in group] for group in reassociation)
    return tuple(DYNAMIC if DYNAMIC in sizes else prod(sizes) for sizes in groups)


def reassociation_between(expanded: Shape, collapsed: Shape) -> Reassociation | None:
    """How one shape collapses into another. None if it doesn't, or if dynamic sizes leave more than one way."""
    if len(expanded) <= len(collapsed):
        return groups_of_lengths([1] * len(expanded)) if expanded == collapsed else None
    if not collapsed:
        return () if all(size in (1, DYNAMIC) for size in expanded) else None
    forwards = _shortest_groups(expanded, collapsed)
    backwards = _shortest_groups(expanded[::-1], collapsed[::-1])
    if forwards is None or backwards is None:
        return None
    # Dimensions of size 1 may go to either neighbour; any other that changes sides makes the answer ambiguous.
    ends = zip(accumulate(forwards), accumulate(reversed(backwards)), strict=True)
    if any(size != 1 for pair in ends for size in expanded[min(pair) : max(pair)]):
        return None
    return groups_of_lengths(forwards)


def _shortest_groups(expanded: Shape, collapsed: Shape) -> list[int] | None:
    """The lengths of the groups, each as short as the later ones allow."""
    ways: dict[int, list[int]] = {0: []}
    for size in collapsed:
        longer: dict[int, list[int]] = {}
        for start, lengths in sorted(ways.items()):
            for end in range(start + 1, len(expanded) + 1):
                if collapse_sizes(expanded, [range(start, end)]) == (size,):
                    longer.setdefault(end, [*lengths, end - start])
        ways = longer
    return ways.get(len(expanded))


class Regrouping(Pure):
    source: Value = operand()
    reassociation: Reassociation = attribute(array_of(array_of(I64)))
    result: Value = result_of()

    @property
    def source_type(self) -> RankedType:
        return self.source.type_as(RankedType)

    @property
    def result_type(self) -> RankedType:
        return self.result.type_as(RankedType)

    def _verify_groups(self, expanded: RankedType, collapsed: RankedType) -> None:
        groups = self.reassociation
        if expanded.rank < collapsed.rank:
            raise self.error(f"expected the expanded type '{expanded}' to have no lower rank than '{collapsed}'")
        if len(groups) != collapsed.rank:
            raise self.error(f"invalid number of reassociation groups: found {len(groups)}, expected {collapsed.rank}")
        if not groups and any(size not in (1, DYNAMIC) for size in expanded.shape):
            raise self.error("rank 0 can only be expanded into or collapsed from dimensions of size 1")
        if groups and (not all(groups) or list(chain(*groups)) != list(range(expanded.rank))):
            raise self.error(f"reassociation indices must be contiguous and cover all {expanded.rank} dimensions")
        products = collapse_sizes(expanded.shape, groups)
        for dim, (size, product) in enumerate(zip(collapsed.shape, products, strict=True)):
            if size != product:
                raise self.error(
                    f"collapsed dim {dim} has size {print_size(size)}, "
                    f"but its reassociation group has size {print_size(product)}"
                )
        verify_same_element(self, self.source, self.result)


class Collapsing(Regrouping, syntax="$source $reassociation attr-dict `:` type($source) `into` type($result)"):
    def verify(self) -> None:
        self._verify_groups(self.source_type, self.result_type)


class Expanding(
    Regrouping,
    syntax="$source $reassociation `output_shape` custom<mixed>($dynamic_output_shape, $static_output_shape) "
    "attr-dict `:` type($source) `into` type($result)",
):
    dynamic_output_shape: Sequence[Value] = variadic_operand(INDEX)
    static_output_shape: Sequence[int] = attribute(DENSE_I64S)

    @property
    def output_shape(self) -> list[Mixed]:
        return merge_mixed(self.static_output_shape, self.dynamic_output_shape)

    @property
    def sizes(self) -> list[Mixed]:
        """Of the result. Its type counts for more than `output_shape`, which on tensors need not agree with it."""
        pairs = zip(self.result_type.shape, self.output_shape, strict=True)
        return [stated if size == DYNAMIC else size for size, stated in pairs]

    @staticmethod
    def shape_fields(output_shape: Iterable[Mixed]) -> dict[str, Any]:
        """For the constructor, or for `Rewriter.update`."""
        static, dynamic = split_mixed(output_shape)
        return {"static_output_shape": static, "dynamic_output_shape": dynamic}

    def verify(self) -> None:
        result = self.result_type
        self._verify_groups(result, self.source_type)
        verify_mixed(self, "output_shape", self.static_output_shape, self.dynamic_output_shape, result.rank)
