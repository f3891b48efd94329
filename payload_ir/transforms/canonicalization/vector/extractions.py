"""Follows a `vector.extract` back to an earlier place of the same elements."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.vector.contents import broadcast_source
from payload_ir.analysis.vector.positions import is_static, position_at, shape_of, span_of
from payload_ir.dialects import vector
from payload_ir.ir.graph import Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import Mixed, split_mixed
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded

Place = tuple[Value, Sequence[Mixed]]
"""A vector and a position in it, or a scalar and no position."""


@FOLDS.of(vector.Extract)
def _extract_of_known_value(op: vector.Extract) -> Folded:
    place = _earlier_place(op)
    return place[0] if place and place[0].type is op.result.type else None


@IN_PLACE_FOLDS.of(vector.Extract)
def _extract_from_earlier_place(op: vector.Extract, rewriter: Rewriter) -> bool:
    """`extract(extract(v, 1), 2)` becomes `extract(v, 1, 2)`, and likewise past other ops that move elements."""
    place = _earlier_place(op)
    if place is None or place[0].type is op.result.type:
        return rewriter.no_match("the elements are not known to lie in an earlier vector")
    static, dynamic = split_mixed(place[1])
    rewriter.update(op, source=place[0], static_position=static, dynamic_position=dynamic)
    return True


def _earlier_place(op: vector.Extract) -> Place | None:
    if (source := broadcast_source(op.source)) and (place := _before_broadcast(op, source)):
        return place
    match op.source.producer if is_static(op) else None:
        case vector.Extract() as first if is_static(first):
            return first.source, [*first.position, *op.position]
        case vector.Insert() | vector.Transpose():
            return _before_inserts(op)
        case vector.Shuffle() as shuffle if len(shape := shape_of(shuffle.first)) == 1 and op.static_position:
            choice = shuffle.mask[op.static_position[0]]
            return (shuffle.first, [choice]) if choice < shape[0] else (shuffle.second, [choice - shape[0]])
        case vector.ShapeCast() as cast:
            return _before_shape_cast(op, cast)
        case vector.ExtractStridedSlice() as slice:
            return _before_slice(op, slice)
        case vector.InsertStridedSlice():
            return _in_inserted_slice(op)
        case vector.FromElements() as built if not isinstance(op.result.type, VectorType):
            return built.elements[span_of(op).start], []
    return None


def _before_broadcast(op: vector.Extract, source: Value) -> Place | None:
    given, wanted = vector.dims_of(source.type), vector.dims_of(op.result.type)
    depth = len(given) - len(wanted)
    if depth < 0 or given[depth:] != wanted:
        return None
    indices = op.position[len(op.position) - depth :]
    return source, [0 if dim == vector.UNIT_DIM else index for index, dim in zip(indices, given, strict=False)]


def _before_inserts(op: vector.Extract) -> Place | None:
    """Goes back through transposes and inserts elsewhere, to the inserted value or the vector that they start from."""
    kept = [-1 - dim for dim in range(len(shape_of(op.result)))]  # whole dimensions, told from indices by their sign
    source, where = op.source, [*op.static_position, *kept]
    while isinstance(producer := source.producer, vector.Transpose | vector.Insert):
        if isinstance(producer, vector.Transpose):
            source, where = producer.source, [where[dim] for dim in inverse(producer.permutation)]
            continue
        inserted = list(producer.static_position)
        if is_static(producer) and where[: len(inserted)] == inserted:
            source, where = producer.value, where[len(inserted) :]
            break
        if not any(0 <= ours != theirs >= 0 for ours, theirs in zip(where, inserted, strict=False)):
            return None
        source = producer.dest
    depth = len(where) - len(kept)
    return (source, where[:depth]) if where[depth:] == kept else None


def _before_shape_cast(op: vector.Extract, cast: vector.ShapeCast) -> Place | None:
    given, wanted = vector.dims_of(cast.source.type), vector.dims_of(op.result.type)
    depth = len(given) - len(wanted)
    if depth < 0 or given[depth:] != wanted or sum(cast.type.scalable) != sum(dim.scalable for dim in wanted):
        return None
    return cast.source, position_at(span_of(op).start, shape_of(cast.source))[:depth]


def _before_slice(op: vector.Extract, slice: vector.ExtractStridedSlice) -> Place | None:
    depth = len(op.static_position)
    if shape_of(slice.source)[depth:] != shape_of(op.result):
        return None
    offsets = [*slice.offsets, *[0] * depth]
    return slice.source, [index + offset for index, offset in zip(op.static_position, offsets, strict=False)]


def _in_inserted_slice(op: vector.Extract) -> Place | None:
    insert, kept = op.source.producer, shape_of(op.result)
    while isinstance(insert, vector.InsertStridedSlice):
        shape = shape_of(insert.value)
        sizes = (1,) * (added := len(insert.offsets) - len(shape)) + shape
        position = [index - offset for index, offset in zip(op.static_position, insert.offsets, strict=False)]
        if all(0 <= index < size for index, size in zip(position, sizes, strict=False)):
            holds_all = len(kept) <= len(shape) and sizes[len(position) :] == kept
            return (insert.value, position[added:]) if holds_all else None
        insert = insert.dest.producer
    return None


@PATTERNS.of(vector.Extract)
def _extract_from_broadcast(op: vector.Extract, rewriter: Rewriter) -> bool:
    """`extract(broadcast(x), i)` becomes a smaller `broadcast(x)`."""
    source, type = broadcast_source(op.source), op.result.type
    if source is None or not isinstance(type, VectorType) or len(shape_of(source)) > type.rank:
        return rewriter.no_match("the result is not a broadcast of what the source is a broadcast of")
    rewriter.replace(op, vector.Broadcast.of(source, type))
    return True


@PATTERNS.of(vector.Extract)
def _extract_from_shape_cast(op: vector.Extract, rewriter: Rewriter) -> bool:
    """`extract(shape_cast(v), 0)` becomes `shape_cast(v)` if it only drops unit dimensions."""
    cast, type = op.source.producer, op.result.type
    if not isinstance(cast, vector.ShapeCast):
        return rewriter.no_match("the source is not a shape cast")
    leading = vector.dims_of(cast.type)[: len(op.static_position)]
    if not isinstance(type, VectorType) or any(dim != vector.UNIT_DIM for dim in leading):
        return rewriter.no_match("the result is not all of the cast's source")
    rewriter.replace(op, vector.ShapeCast.of(cast.source, type))
    return True


@PATTERNS.of(vector.Extract)
def _extract_from_elements(op: vector.Extract, rewriter: Rewriter) -> bool:
    """Row 1 of the 2x2 `from_elements(a, b, c, d)` becomes `from_elements(c, d)`."""
    producer, type = op.source.producer, op.result.type
    if not isinstance(producer, vector.FromElements) or not is_static(op) or not isinstance(type, VectorType):
        return rewriter.no_match("it does not take a vector at a static position out of `from_elements`")
    rewriter.replace(
        op, vector.FromElements(elements=[producer.elements[at] for at in span_of(op)], result_types=[type])
    )
    return True
