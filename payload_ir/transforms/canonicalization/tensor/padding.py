"""Simplifications of `tensor.pad`."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.sizes import joined_shape
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, TensorType, sizes_compatible
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.schema.traits import constant_of
from payload_ir.transforms.building import affine
from payload_ir.transforms.building.shapes import replace_with_cast
from payload_ir.transforms.canonicalization.shaped import with_constants
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded
from payload_ir.transforms.canonicalization.tensor_sizes import before_forgetting, only_asserts


def _is_zero(amounts: Sequence[Mixed]) -> bool:
    return all(folded(amount) == 0 for amount in amounts)


def _refined_type(op: tensor.Pad, source: Value, low: Sequence[Mixed], high: Sequence[Mixed]) -> TensorType | None:
    """The result type with all that other operands show of it. None if they contradict it."""
    inferred, type = tensor.padded_shape(source.type_as(TensorType).shape, low, high), op.result_type
    is_valid = sizes_compatible(inferred, type.shape) and not any(DYNAMIC < size < 0 for size in inferred)
    return type.with_shape(joined_shape(inferred, type.shape)) if is_valid else None


def _repad(rewriter: Rewriter, op: tensor.Pad, source: Value, low: Sequence[Mixed], high: Sequence[Mixed]) -> bool:
    if (type := _refined_type(op, source, low, high)) is None:
        return rewriter.no_match("the new padding contradicts the result type")
    return replace_with_cast(rewriter, op, rewriter.rebuild(op, [type], source=source, **op.padding_fields(low, high)))


@FOLDS.of(tensor.Pad)
def _pad_to_same_shape(op: tensor.Pad) -> Folded:
    return op.source if op.source.type is op.result.type and op.result_type.is_static and not op.nofold else None


@PATTERNS.of(tensor.Pad)
def drop_zero_padding(op: tensor.Pad, rewriter: Rewriter) -> bool:
    if op.nofold or not _is_zero([*op.low, *op.high]) or not tensor.Cast.is_legal(op.source.type, op.result.type):
        return rewriter.no_match("it is `nofold`, may add padding, or can't become a cast")
    return replace_with_cast(rewriter, op, tensor.Cast.of(op.source, op.result.type))


@PATTERNS.of(tensor.Pad)
def pad_before_cast(op: tensor.Pad, rewriter: Rewriter) -> bool:
    source = before_forgetting(op.source)
    if source is op.source:
        return rewriter.no_match("the source is not a cast that forgets sizes")
    return _repad(rewriter, op, source, op.low, op.high)


@PATTERNS.of(tensor.Pad)
def pad_to_cast_type(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """`cast(pad(t))` becomes a pad with the cast's more static type."""
    if not op.result.has_one_use or not isinstance(cast := op.result.users[0], tensor.Cast) or not only_asserts(cast):
        return rewriter.no_match("its only user is not a cast that adds sizes")
    rewriter.replace(cast, rewriter.rebuild(op, cast.result_types))
    rewriter.erase(op)
    return True


@PATTERNS.of(tensor.Pad)
def merge_pads_of_other_dimensions(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """Slicing and padding some dimensions, and then others, becomes one slice and one pad."""
    second = _plain_slice(op.source)
    if second is None or not isinstance(earlier := second.source.producer, tensor.Pad) or earlier.nofold:
        return rewriter.no_match("the source is not a plain slice of a pad that may be folded")
    first, value = _plain_slice(earlier.source), constant_of(op.yielded)
    pad_alike = value is not None and value is constant_of(earlier.yielded) and _is_zero([*op.low, *earlier.low])
    if first is None or not pad_alike:
        return rewriter.no_match("the earlier pad is not of a plain slice, or the two pad differently")
    merged = [_merged_dimension(first, earlier, second, op, dim) for dim in range(op.source_type.rank)]
    known = [entry for entry in merged if entry is not None]
    if not known or len(known) < len(merged):
        return rewriter.no_match("no one slice and pad does the work of both in each dimension")
    offsets, sizes, high = zip(*known, strict=True)
    source = rewriter.before(op).value(tensor.ExtractSlice.of(first.source, Slice.of(offsets, sizes, second.strides)))
    return _repad(rewriter, op, source, op.low, high)


def _plain_slice(value: Value) -> tensor.ExtractSlice | None:
    cut = value.producer
    if isinstance(cut, tensor.ExtractSlice) and not cut.is_rank_reducing and cut.slice.has_unit_strides:
        return cut
    return None


def _merged_dimension(
    first: tensor.ExtractSlice, earlier: tensor.Pad, second: tensor.ExtractSlice, later: tensor.Pad, dim: int
) -> tuple[Mixed, Mixed, Mixed] | None:
    """The offset, size and high padding, where one of the two steps leaves the dimension alone."""
    starts_at_zero = folded(second.offsets[dim]) == 0 and folded(later.high[dim]) == 0
    if folded(earlier.high[dim]) != 0:
        is_kept_whole = starts_at_zero and second.sizes[dim] == earlier.result_type.shape[dim]
        return (first.offsets[dim], first.sizes[dim], earlier.high[dim]) if is_kept_whole else None
    if starts_at_zero:
        return first.offsets[dim], second.sizes[dim], 0
    return (second.offsets[dim], second.sizes[dim], later.high[dim]) if folded(first.offsets[dim]) == 0 else None


@PATTERNS.of(tensor.Pad)
def inline_constant_padding(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """`pad low[%c1]` becomes `pad low[1]`, where that makes the result type more static."""
    low, high = (with_constants(amounts, least=DYNAMIC + 1) for amounts in (op.low, op.high))
    if _refined_type(op, op.source, low, high) is op.result_type:
        return rewriter.no_match("constant amounts make the result type no more static")
    return _repad(rewriter, op, op.source, low, high)


@PATTERNS.of(tensor.Pad)
def merge_pads(op: tensor.Pad, rewriter: Rewriter) -> bool:
    inner = op.source.producer
    if not isinstance(inner, tensor.Pad) or op.nofold or inner.nofold:
        return rewriter.no_match("the source is not a pad, or one of the two is `nofold`")
    if op.uniform_padding is None or op.uniform_padding is not inner.uniform_padding:
        return rewriter.no_match("the two do not pad with one value")
    builder = rewriter.before(op)
    high, low = (
        [affine.add(builder, *pair) for pair in zip(outer, earlier, strict=True)]
        for outer, earlier in ((op.high, inner.high), (op.low, inner.low))
    )
    return _repad(rewriter, op, inner.source, low, high)
