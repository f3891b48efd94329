"""Moves expansions up and collapses down, past pads and past each other."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.shaped.reassociation import Reassociation, collapse_sizes, groups_of_lengths
from payload_ir.dialects.shaped.slices import static_part
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, constant_int
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.pads import padding_outside

# Pads


def _pads_only_whole_dims(pad: tensor.Pad, groups: Reassociation) -> bool:
    ends = zip(groups, pad.low, pad.high, strict=True)
    unsplit = all(len(group) == 1 or constant_int(low) == constant_int(high) == 0 for group, low, high in ends)
    return unsplit and pad.uniform_padding is not None


def _pad_expanded(builder: Builder, pad: tensor.Pad, source: Value, groups: Reassociation) -> Value:
    def spread(items: Sequence[Mixed], others: Sequence[Mixed]) -> list[Mixed]:
        return [item if len(g) == 1 else others[dim] for item, g in zip(items, groups, strict=True) for dim in g]

    zeros = [0] * len(shape := linalg.shape_of(source))
    low, high, padded = spread(pad.low, zeros), spread(pad.high, zeros), spread(pad.result_type.shape, shape)
    padding = padding_outside(builder, pad)
    return builder.value(tensor.Pad.of(source, low, high, padding, shape=static_part(padded), nofold=pad.nofold))


def pad_before_collapse(pad: tensor.Pad, rewriter: Rewriter) -> bool:
    """`pad(collapse(t))` becomes `collapse(pad(t))`, if no merged dimension is padded."""
    collapse = pad.source.producer
    if not isinstance(collapse, tensor.CollapseShape) or not pad.source.has_one_use or not collapse.reassociation:
        return rewriter.no_match("the source is not a collapse with no other use")
    if not _pads_only_whole_dims(pad, groups := collapse.reassociation):
        return rewriter.no_match("a merged dimension is padded, or the padding depends on the position")
    padded = _pad_expanded(rewriter.before(pad), pad, collapse.source, groups)
    return shapes.replace_with_cast(rewriter, pad, tensor.CollapseShape(source=padded, reassociation=groups))


def expand_before_pad(reshape: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """`expand(pad(t))` becomes `pad(expand(t))`, if no padded dimension is split."""
    pad, groups = reshape.source.producer, reshape.reassociation
    if not isinstance(pad, tensor.Pad) or not reshape.source.has_one_use or not groups:
        return rewriter.no_match("the source is not a pad with no other use")
    split = [dim for dim, group in enumerate(groups) if len(group) > 1]
    factors = collapse_sizes(static_part(reshape.sizes), groups)
    if not _pads_only_whole_dims(pad, groups) or any(factors[dim] != pad.source_type.shape[dim] for dim in split):
        return rewriter.no_match("a padded dimension is split, or the padding depends on the position")
    builder, sizes = rewriter.before(reshape), reshape.sizes
    for dim, group in enumerate(groups):
        if dim not in split:
            sizes[group[0]] = shapes.dim(builder, pad.source, dim)
    source = builder.value(tensor.ExpandShape.of(pad.source, groups, sizes))
    rewriter.replace(reshape, [shapes.cast(builder, _pad_expanded(builder, pad, source, groups), reshape.result.type)])
    return True


# Pairs of reshapes


def expand_before_collapse(reshape: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """`expand(collapse(t))` becomes `collapse(expand(t))`, if no dimension is both merged and split."""
    collapse = reshape.source.producer
    if not isinstance(collapse, tensor.CollapseShape) or not reshape.reassociation:
        return rewriter.no_match("the source is not a collapse")
    pairs = list(zip(collapse.reassociation, reshape.reassociation, strict=True))
    old, new = collapse.source_type.shape, reshape.result_type.shape
    for merged, split in pairs:
        sizes = [old[dim] for dim in merged]
        is_undone = sizes == [new[dim] for dim in split] and sizes.count(DYNAMIC) < 2
        if len(merged) > 1 and len(split) > 1 and not is_undone:
            return rewriter.no_match("a dimension is merged, and then split in another way")
    if all(len(merged) >= len(split) for merged, split in pairs) or all(len(m) <= len(s) for m, s in pairs):
        return rewriter.no_match("one reshape can do for both")
    builder, splits, merges = rewriter.before(reshape), list[int](), list[int]()
    middle: list[Mixed] = []
    for merged, split in pairs:
        if len(merged) > 1:
            middle += [shapes.dim(builder, collapse.source, dim) for dim in merged]
        else:
            middle += [reshape.sizes[dim] for dim in split]
        splits += [len(split)] if len(merged) == 1 else [1] * len(merged)
        merges += [len(merged)] if len(split) == 1 else [1] * len(split)
    shape = [size for m, s in pairs for size in ([old[dim] for dim in m] if len(m) > 1 else [new[dim] for dim in s])]
    expanded = builder.value(tensor.ExpandShape.of(collapse.source, groups_of_lengths(splits), middle, tuple(shape)))
    rewriter.replace(reshape, tensor.CollapseShape(source=expanded, reassociation=groups_of_lengths(merges)))
    return True
