"""Simplifications that tensors and buffers share. Importing this registers them for both dialects."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from math import prod

from payload_ir.dialects import arith, memref, tensor
from payload_ir.dialects.shaped.reassociation import (
    Collapsing,
    Expanding,
    Reassociation,
    Regrouping,
    groups_of_lengths,
    reassociation_between,
)
from payload_ir.dialects.shaped.slices import Slice, Subset, without_dims
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, MemRefType, RankedType, Shape
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, constant_int, folded
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import as_value
from payload_ir.transforms.building.shapes import replace_with_cast
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded


def with_constants(items: Iterable[Mixed], least: int = 0) -> tuple[Mixed, ...]:
    """Numbers in place of constant values, except those below `least`, which a type or a static list can't hold."""
    return tuple(item if (number := constant_int(item)) is None or number < least else number for item in items)


def more_static_slice(op: Subset) -> Slice | None:
    """The slice with the constants of one more list as numbers, unless that shows it to be out of bounds."""
    old = op.slice
    candidates = (
        old._replace(offsets=with_constants(old.offsets)),
        old._replace(sizes=with_constants(old.sizes)),
        old._replace(strides=tuple(folded(stride) or stride for stride in old.strides)),  # a layout has no stride of 0
    )
    new = next((candidate for candidate in candidates if candidate != old), None)
    return None if new is None or new.overrun(op.whole_type.shape) else new


@PATTERNS.of(tensor.ExtractSlice, memref.SubView)
def inline_slice_constants(op: tensor.ExtractSlice | memref.SubView, rewriter: Rewriter) -> bool:
    """`slice t[%c0] [%c4] [%c1]` becomes a cast of `slice t[0] [4] [1]`, one list at a time."""
    if (slice := more_static_slice(op)) is None:
        return rewriter.no_match("it has no constants to inline, or they put it out of bounds")
    if isinstance(source := op.source.type, MemRefType):
        type: RankedType = memref.subview_type(source, slice, op.dropped_dims)
    else:
        type = op.part_type.with_shape(without_dims(slice.shape, op.dropped_dims))
    return replace_with_cast(rewriter, op, op.__class__(source=op.source, **slice.fields(), result_types=[type]))


# Reshapes


@FOLDS.of(Regrouping)
def _regrouping_that_changes_nothing(op: Regrouping) -> Folded:
    if op.source.type is op.result.type:
        return op.source
    inner = op.source.producer
    if not isinstance(inner, Regrouping) or inner.source.type is not op.result.type:
        return None
    shape = op.result_type.shape
    if shape.count(DYNAMIC) < 2:
        return inner.source
    # An expansion may split a size in another way than it was merged, if two of the factors are dynamic.
    is_determined = isinstance(op, Collapsing) or all(
        _part(shape, group).count(DYNAMIC) < 2 for group in op.reassociation
    )
    return inner.source if inner.reassociation == op.reassociation and is_determined else None


def _part(shape: Shape, group: Sequence[int]) -> Shape:
    return tuple(shape[dim] for dim in group)


def _are_plain(first: Regrouping, second: Regrouping) -> bool:
    return all(memref.has_identity_layout(value.type) for value in (first.source, second.source, second.result))


def _regroup(rewriter: Rewriter, op: Regrouping, source: Value, groups: Reassociation, sizes: Sequence[Mixed]) -> bool:
    """Replaces `op` by one reshape of `source`. `sizes` are those of the result, which only an expansion needs."""
    dialect = memref if isinstance(source.type, MemRefType) else tensor
    types = op.result_types
    if source.type_as(RankedType).rank > op.result_type.rank:
        rewriter.replace(op, dialect.CollapseShape(source=source, reassociation=groups, result_types=types))
    else:
        fields = Expanding.shape_fields(sizes)
        rewriter.replace(op, dialect.ExpandShape(source=source, reassociation=groups, **fields, result_types=types))
    return True


def _nest(coarse: Reassociation, fine: Reassociation) -> Reassociation:
    return [list(chain(*(fine[dim] for dim in group))) for group in coarse]


@PATTERNS.of(Collapsing)
def merge_collapses(op: Collapsing, rewriter: Rewriter) -> bool:
    inner = op.source.producer
    if not isinstance(inner, Collapsing) or not _are_plain(inner, op) or inner.source_type.rank == op.result_type.rank:
        return rewriter.no_match("the source is not a collapse with identity layouts and another rank")
    return _regroup(rewriter, op, inner.source, _nest(op.reassociation, inner.reassociation), ())


@PATTERNS.of(Expanding)
def merge_expansions(op: Expanding, rewriter: Rewriter) -> bool:
    inner = op.source.producer
    if not isinstance(inner, Expanding) or not _are_plain(inner, op):
        return rewriter.no_match("the source is not an expansion with identity layouts")
    return _regroup(rewriter, op, inner.source, _nest(inner.reassociation, op.reassociation), op.output_shape)


def _unions(coarse: Reassociation, fine: Reassociation) -> Reassociation | None:
    """Which groups of `fine` make up each of `coarse`, if none lies across two."""
    ends = [group[-1] for group in fine]
    if any(group[-1] not in ends for group in coarse):
        return None
    return groups_of_lengths(sum(end in group for end in ends) for group in coarse)


@PATTERNS.of(Collapsing)
def merge_collapse_of_expansion(op: Collapsing, rewriter: Rewriter) -> bool:
    """`collapse(expand(x))` becomes one collapse, expansion or cast of x."""
    inner = op.source.producer
    if not isinstance(inner, Expanding) or not _are_plain(inner, op) or inner.source.type is op.result.type:
        return rewriter.no_match("the source is not an expansion of another type with identity layouts")
    coarse, fine = sorted([inner.reassociation, op.reassociation], key=len)
    if (groups := _unions(coarse, fine)) is None:
        return rewriter.no_match("a group of one reshape lies across two groups of the other")
    builder, growth = rewriter.before(op), op.result_type.rank - inner.source_type.rank
    if not growth:
        rewriter.replace(op, [shapes.cast(builder, inner.source, op.result.type)])
        return True
    factors = [[inner.sizes[dim] for dim in group] for group in op.reassociation] if growth > 0 else []
    return _regroup(rewriter, op, inner.source, groups, [_product(builder, sizes) for sizes in factors])


def _product(builder: Builder, factors: Sequence[Mixed]) -> Mixed:
    known = prod(number for factor in factors if (number := constant_int(factor)) is not None)
    unknown = [factor for factor in factors if constant_int(factor) is None]
    product, *others = unknown if unknown and known == 1 else [*unknown, known]
    for factor in others:
        product = builder.value(arith.MulI(lhs=as_value(builder, product), rhs=as_value(builder, factor)))
    return product


@PATTERNS.of(Expanding)
def merge_expansion_of_collapse(op: Expanding, rewriter: Rewriter) -> bool:
    """`expand(collapse(x))` becomes one collapse or expansion of x."""
    inner = op.source.producer
    if not isinstance(inner, Collapsing) or not _are_plain(inner, op) or inner.source_type.rank == op.result_type.rank:
        return rewriter.no_match("the source is not a collapse with identity layouts and another rank")
    sides = [(inner.source_type.shape, inner.reassociation), (op.result_type.shape, op.reassociation)]
    (small, small_groups), (large, large_groups) = sorted(sides, key=lambda side: len(side[0]))
    lengths: list[int] = []
    for many, few in zip(large_groups or [range(len(large))], small_groups or [range(len(small))], strict=True):
        expanded, collapsed = _part(large, many), _part(small, few)
        groups = reassociation_between(expanded, collapsed) if collapsed.count(DYNAMIC) < 2 else None
        if groups is None:
            return rewriter.no_match("no single reshape is known to give the result shape")
        lengths += map(len, groups)
    return _regroup(rewriter, op, inner.source, groups_of_lengths(lengths), op.output_shape)
