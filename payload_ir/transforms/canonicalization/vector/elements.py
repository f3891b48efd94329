"""`extract` and `insert`, and the conversions to and from scalars."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod

from payload_ir.analysis.vector.contents import splat_source
from payload_ir.analysis.vector.positions import is_static, linear_position, shape_of, span_of
from payload_ir.dialects import ub, vector
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import folded, split_mixed
from payload_ir.schema.traits import constant_of
from payload_ir.transforms.canonicalization.numbers import MAX_SPELLED_OUT, dense_constant, is_poison
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded


@FOLDS.of(vector.Extract, vector.Insert)
def _trivial_position(op: vector.Extract | vector.Insert) -> Folded:
    if vector.POISON_INDEX in op.static_position:
        return ub.POISON
    return op.operands[0] if op.operands[0].type is op.result.type else None


@IN_PLACE_FOLDS.of(vector.Extract, vector.Insert)
def _constant_position(op: vector.Extract | vector.Insert, rewriter: Rewriter) -> bool:
    """`v[%c1]` becomes `v[1]`."""
    shape = shape_of(op.source if isinstance(op, vector.Extract) else op.dest)
    static, dynamic = split_mixed(
        known if isinstance(known := folded(index), int) and vector.POISON_INDEX <= known < size else index
        for index, size in zip(op.position, shape, strict=False)
    )
    if len(dynamic) == len(op.dynamic_position):
        return rewriter.no_match("no dynamic index is a constant within bounds")
    rewriter.update(op, static_position=static, dynamic_position=dynamic)
    return True


@FOLDS.of(vector.Extract)
def _extract_from_constant(op: vector.Extract) -> Folded:
    constant, type = dense_constant(op.source), op.result.type
    if constant is None or not (constant.is_splat or is_static(op)):
        return ub.POISON if is_poison(op.source) else None
    elements = [constant.element_at(position) for position in ([0] if constant.is_splat else span_of(op))]
    return DenseElementsAttr.of(elements, type) if isinstance(type, VectorType) else elements[0]


def constant_with(dest: Value, positions: Sequence[int], value: Value) -> Attribute | None:
    """The constant `dest` with the elements of the constant `value` at some linear positions."""
    whole, part, type = dense_constant(dest), constant_of(value), dest.type_as(VectorType)
    if whole is None or any(type.scalable) or not isinstance(part, DenseElementsAttr | IntegerAttr | FloatAttr):
        return None
    if type.element_count > MAX_SPELLED_OUT and (whole.is_splat or not dest.has_one_use):
        return None
    elements = list(whole.elements())
    for position, element in zip(
        positions, part.elements() if isinstance(part, DenseElementsAttr) else [part], strict=True
    ):
        elements[position] = element
    return DenseElementsAttr.of(elements, type)


@FOLDS.of(vector.Insert)
def _insert_constants(op: vector.Insert) -> Folded:
    return constant_with(op.dest, span_of(op), op.value) if is_static(op) else None


@FOLDS.of(vector.InsertStridedSlice)
def _slice_into_same_splat(op: vector.InsertStridedSlice) -> Folded:
    scalar = splat_source(op.dest)
    return op.dest if scalar is not None and scalar is splat_source(op.value) else None


@IN_PLACE_FOLDS.of(vector.Insert)
def _overwritten_insert(op: vector.Insert, rewriter: Rewriter) -> bool:
    """`insert(b, insert(a, v, i), i)` becomes `insert(b, v, i)`."""
    if not isinstance(earlier := op.dest.producer, vector.Insert) or earlier.position != op.position:
        return rewriter.no_match("the destination is not an insert at the same position")
    rewriter.update(op, dest=earlier.dest)
    return True


@PATTERNS.of(vector.Insert)
def _insert_everything(op: vector.Insert, rewriter: Rewriter) -> bool:
    """An insert that overwrites the whole destination becomes a broadcast of the value."""
    leading = vector.dims_of(op.dest.type)[: len(op.static_position)]
    if not isinstance(op.value.type, VectorType) or any(dim != vector.UNIT_DIM for dim in leading):
        return rewriter.no_match("the value is not a vector that fills the destination")
    rewriter.replace(op, vector.Broadcast.of(op.value, op.dest.type_as(VectorType)))
    return True


@PATTERNS.of(vector.Insert)
def _insert_into_same_splat(op: vector.Insert, rewriter: Rewriter) -> bool:
    """`insert(broadcast(x), broadcast(x))` becomes `broadcast(x)`."""
    if (scalar := splat_source(op.dest)) is None or scalar is not splat_source(op.value):
        return rewriter.no_match("the value and the destination are not splats of one scalar")
    rewriter.replace(op, vector.Broadcast.of(scalar, op.dest.type_as(VectorType)))
    return True


@PATTERNS.of(vector.Insert)
def _inserts_fill_the_vector(op: vector.Insert, rewriter: Rewriter) -> bool:
    """A chain of inserts that sets every element becomes `from_elements`."""
    type = op.dest.type_as(VectorType)
    is_continued = any(isinstance(user, vector.Insert) and user.dest is op.result for user in op.result.users)
    if any(type.scalable) or is_continued or type.element_count > MAX_SPELLED_OUT:
        return rewriter.no_match("another insert follows, or the vector is scalable or too large")
    chain, filled, link = [], set[int](), op.result.producer
    while len(filled) < type.element_count:
        if not isinstance(link, vector.Insert) or not is_static(link) or not (link is op or link.result.has_one_use):
            return rewriter.no_match("no chain of static, single-use inserts fills the vector")
        chain.append(link)
        filled.update(span_of(link))
        link = link.dest.producer
    builder, elements = rewriter.before(op), dict[int, Value]()
    for link in reversed(chain):
        is_vector = isinstance(link.value.type, VectorType)
        scalars = builder.insert(vector.ToElements(source=link.value)).elements if is_vector else [link.value]
        elements.update(zip(span_of(link), scalars, strict=True))
    rewriter.replace(op, vector.FromElements(elements=[elements[at] for at in sorted(elements)], result_types=[type]))
    return True


@FOLDS.of(vector.ToElements)
def _known_elements(op: vector.ToElements) -> Folded:
    if isinstance(producer := op.source.producer, vector.FromElements):
        return producer.elements
    return [scalar] * len(op.results) if (scalar := splat_source(op.source)) else None


@PATTERNS.of(vector.ToElements)
def _elements_of_broadcast(op: vector.ToElements, rewriter: Rewriter) -> bool:
    """`to_elements(broadcast(v))` becomes `to_elements(v)`, with its results repeated."""
    producer = op.source.producer
    if not isinstance(producer, vector.Broadcast) or not isinstance(producer.source.type, VectorType):
        return rewriter.no_match("the source is not a broadcast of a vector")
    shape, elements = shape_of(producer.source), rewriter.before(op).insert(vector.ToElements(source=producer.source))
    positions = (
        [index % size for index, size in zip(at[len(at) - len(shape) :], shape, strict=True)]
        for at in product(*map(range, producer.type.shape))
    )
    rewriter.replace(op, [elements.results[linear_position(position, shape)] for position in positions])
    return True


@FOLDS.of(vector.FromElements)
def _known_vector(op: vector.FromElements) -> Folded:
    first = op.elements[0].producer
    if isinstance(first, vector.ToElements) and first.results == op.operands and first.source.type is op.result.type:
        return first.source
    constants = [c for element in op.elements if isinstance(c := constant_of(element), IntegerAttr | FloatAttr)]
    return (
        DenseElementsAttr.of(constants, op.result.type_as(VectorType)) if len(constants) == len(op.elements) else None
    )


@PATTERNS.of(vector.FromElements)
def _equal_elements(op: vector.FromElements, rewriter: Rewriter) -> bool:
    """`from_elements(x, x, x)` becomes `broadcast(x)`."""
    if len(set(op.elements)) != 1:
        return rewriter.no_match("the elements are not all one value")
    rewriter.replace(op, vector.Broadcast.of(op.elements[0], op.result.type_as(VectorType)))
    return True


@PATTERNS.of(vector.FromElements)
def _consecutive_elements(op: vector.FromElements, rewriter: Rewriter) -> bool:
    """All the elements of a subvector, in order, are that subvector in another shape."""
    extracts = [e for element in op.elements if isinstance(e := element.producer, vector.Extract) and is_static(e)]
    if len(extracts) != len(op.elements) or len({extract.source for extract in extracts}) != 1:
        return rewriter.no_match("the elements are not all static extracts from one vector")
    source, start, count = extracts[0].source.type_as(VectorType), span_of(extracts[0]).start, len(extracts)
    depth = next((depth for depth in range(source.rank) if prod(source.shape[depth:]) == count), None)
    if depth is None or any(source.scalable) or start % count:
        return rewriter.no_match("the elements do not line up with a fixed-size subvector")
    if [span_of(extract).start for extract in extracts] != list(range(start, start + count)):
        return rewriter.no_match("the elements are not consecutive")
    part = rewriter.before(op).value(vector.Extract.of(extracts[0].source, extracts[0].position[:depth]))
    rewriter.replace(op, vector.ShapeCast.of(part, op.result.type_as(VectorType)))
    return True
