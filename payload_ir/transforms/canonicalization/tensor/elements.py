"""Single elements, sizes, and the ops that make tensors."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, tensor
from payload_ir.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr
from payload_ir.ir.elements import DenseElementsAttr, SparseElementsAttr, number_type
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import DYNAMIC, ComplexType, TensorType, element_type, index
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import DestinationStyle
from payload_ir.schema.mixed import constant_int, split_mixed
from payload_ir.schema.traits import constant_of, has_no_effects
from payload_ir.transforms.building.arith import convert
from payload_ir.transforms.building.shapes import replace_with_cast
from payload_ir.transforms.canonicalization.numbers import splat_value
from payload_ir.transforms.canonicalization.shaped import with_constants
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded
from payload_ir.transforms.canonicalization.tensor_sizes import before_forgetting, only_asserts


def _filled_with(scalar: Attribute | None, result: Value) -> DenseElementsAttr | None:
    """The constant for a result whose every element is `scalar`, if it has a static shape."""
    type = result.type
    return DenseElementsAttr.splat(scalar, type) if scalar and isinstance(type, TensorType) and type.is_static else None


def _number(value: Value) -> Attribute | None:
    constant = constant_of(value)
    is_complex = isinstance(constant, ArrayAttr) and isinstance(value.type, ComplexType)
    return constant if is_complex or isinstance(constant, IntegerAttr | FloatAttr) else None


# Making tensors


@FOLDS.of(tensor.Splat)
def _splat_of_constant(op: tensor.Splat) -> Folded:
    return _filled_with(_number(op.input), op.result)


@FOLDS.of(tensor.FromElements)
def _from_constants(op: tensor.FromElements) -> Folded:
    numbers = [number for element in op.elements if (number := _number(element))]
    is_constant = len(numbers) == len(op.elements) and number_type(element_type(op.result.type))
    return DenseElementsAttr.of(numbers, op.result.type_as(TensorType)) if is_constant else None


@FOLDS.of(tensor.Gather, tensor.ExtractSlice, tensor.Reshape)
def _taken_from_splat(op: tensor.Gather | tensor.ExtractSlice | tensor.Reshape) -> Folded:
    return _filled_with(splat_value(op.source), op.result)


@PATTERNS.of(tensor.Empty, tensor.Generate)
def inline_constant_sizes(op: tensor.Sized, rewriter: Rewriter) -> bool:
    shape, dynamic = split_mixed(with_constants(op.sizes))
    if shape == op.type.shape:
        return rewriter.no_match("no dynamic size is a valid constant")
    return replace_with_cast(rewriter, op, rewriter.rebuild(op, [op.type.with_shape(shape)], dynamic_sizes=dynamic))


@PATTERNS.of(tensor.Cast)
def make_empty_of_cast_type(cast: tensor.Cast, rewriter: Rewriter) -> bool:
    """`cast(empty(n))` to `tensor<4xf32>` becomes `empty()` of that type."""
    empty = cast.source.producer
    if not isinstance(empty, tensor.Empty) or not only_asserts(cast):
        return rewriter.no_match("it does not add sizes to a `tensor.empty`")
    type = cast.result.type_as(TensorType)
    sizes = [old if new == DYNAMIC else new for old, new in zip(empty.sizes, type.shape, strict=True)]
    rewriter.replace(cast, tensor.Empty.of(sizes, type.element, type.encoding))
    return True


# Elements


def _flat_position(indices: Sequence[Value], type: TensorType) -> int | None:
    """Of constant indices that are in bounds."""
    position = 0
    for number, size in zip(map(constant_int, indices), type.shape, strict=True):
        if number is None or not 0 <= number < size:
            return None
        position = position * size + number
    return position


def _sparse_element(constant: SparseElementsAttr, indices: list[int | None]) -> Attribute | None:
    values, rank = constant.values, constant.type.rank
    if not isinstance(values, DenseElementsAttr) or not rank:
        return None
    coordinates = constant.indices.numbers()
    rows = [coordinates[start : start + rank] for start in range(0, len(coordinates), rank)]
    row = next((at for at, row in enumerate(rows) if row == indices), None)
    zero = DenseElementsAttr(values.type, bytes(len(values.data)))
    return zero.element_at(0) if row is None else values.element_at(row)


@FOLDS.of(tensor.Extract)
def _known_element(op: tensor.Extract) -> Folded:
    producer, constant = op.tensor.producer, constant_of(op.tensor)
    if splat := splat_value(op.tensor):
        return splat
    indices = list(map(constant_int, op.indices))
    if None in indices:
        return None
    if isinstance(producer, tensor.Insert) and indices == list(map(constant_int, producer.indices)):
        return producer.scalar
    if (position := _flat_position(op.indices, op.tensor.type_as(TensorType))) is None:
        return None
    if isinstance(producer, tensor.FromElements):
        return producer.elements[position]
    if isinstance(constant, SparseElementsAttr):
        return _sparse_element(constant, indices)
    return constant.element_at(position) if isinstance(constant, DenseElementsAttr) else None


@PATTERNS.of(tensor.Extract)
def extract_before_cast(op: tensor.Extract, rewriter: Rewriter) -> bool:
    cast = op.tensor.producer
    if not isinstance(cast, tensor.Cast) or not isinstance(cast.source.type, TensorType):
        return rewriter.no_match("the tensor is not a cast of a ranked one")
    rewriter.replace(op, tensor.Extract(tensor=cast.source, indices=op.indices))
    return True


@PATTERNS.of(tensor.Extract)
def extract_before_index_cast(op: tensor.Extract, rewriter: Rewriter) -> bool:
    cast = op.tensor.producer
    if not isinstance(cast, arith.IndexCast):
        return rewriter.no_match("the tensor is not an `arith.index_cast`")
    element = rewriter.before(op).value(tensor.Extract(tensor=cast.input, indices=op.indices))
    rewriter.replace(op, arith.IndexCast(input=element, result_types=op.result_types))
    return True


@PATTERNS.of(tensor.Extract)
def compute_generated_element(op: tensor.Extract, rewriter: Rewriter) -> bool:
    """`extract(generate(body), i)` becomes `body(i)`, if the body touches no memory, which may have changed."""
    generate = op.tensor.producer
    if not isinstance(generate, tensor.Generate) or not has_no_effects(generate):
        return rewriter.no_match("the tensor is not a `tensor.generate` without effects")
    body, builder = generate.body.entry, rewriter.before(op)
    values: dict[Value, Value] = dict(zip(body.arguments, op.indices, strict=True))
    for member in body.ops[:-1]:
        builder.clone(member, values)
    rewriter.replace(op, [values.get(generate.yielded, generate.yielded)])
    return True


@FOLDS.of(tensor.Insert)
def _insert_into_splat(op: tensor.Insert) -> Folded:
    scalar = constant_of(op.scalar)
    return op.dest if scalar and scalar is splat_value(op.dest) else None


# Sizes


@FOLDS.of(tensor.Rank)
def _known_rank(op: tensor.Rank) -> Folded:
    return IntegerAttr(op.source.type.rank, index) if isinstance(op.source.type, TensorType) else None


@FOLDS.of(tensor.Dim)
def _known_size(op: tensor.Dim) -> Folded:
    if (dimension := op.dimension) is None:
        return None
    size, producer = op.source.type_as(TensorType).shape[dimension], op.source.producer
    if size != DYNAMIC:
        return IntegerAttr(size, index)
    if (
        isinstance(producer, tensor.Generate | tensor.ExtractSlice)
        and len(producer.sizes) == op.source.type_as(TensorType).rank
    ):
        stated = producer.sizes[dimension]
        return stated if isinstance(stated, Value) else None
    return None


@IN_PLACE_FOLDS.of(tensor.Dim)
def _size_before_forgetting(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """`dim(cast(t))` becomes `dim(t)`, where the cast only forgets sizes."""
    if op.dimension is None:
        return rewriter.no_match("the dimension is not a constant within the rank")
    return _measure_instead(rewriter, op, before_forgetting(op.source))


def _measure_instead(rewriter: Rewriter, op: tensor.Dim, source: Value) -> bool:
    if source is op.source or (isinstance(source.type, TensorType) and not source.type.rank):
        return rewriter.no_match("there is no earlier tensor with dimensions to measure")
    rewriter.update(op, source=source)
    return True


@PATTERNS.of(tensor.Dim)
def measure_operand(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """A cast has the sizes of its source, and a result in destination style those of its init."""
    producer = op.source.producer
    if isinstance(producer, DestinationStyle):
        return _measure_instead(rewriter, op, producer.init_of(op.source).value)
    if not isinstance(producer, tensor.Cast):
        return rewriter.no_match("the source is neither a cast nor the result of a destination-style op")
    return _measure_instead(rewriter, op, producer.source)


@PATTERNS.of(tensor.Dim)
def use_size_of_empty(op: tensor.Dim, rewriter: Rewriter) -> bool:
    empty = op.source.producer
    if (
        not isinstance(empty, tensor.Empty)
        or op.dimension is None
        or isinstance(size := empty.sizes[op.dimension], int)
    ):
        return rewriter.no_match("it does not ask for a dynamic size of a `tensor.empty`")
    rewriter.replace(op, [size])
    return True


@PATTERNS.of(tensor.Dim)
def extract_size_of_reshape(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """`dim(reshape(t, sizes), i)` becomes `extract sizes[i]`."""
    reshape = op.source.producer
    if not isinstance(reshape, tensor.Reshape):
        return rewriter.no_match("the source is not a `tensor.reshape`")
    builder = rewriter.before(op)
    size = builder.value(tensor.Extract(tensor=reshape.shape, indices=[op.index]))
    rewriter.replace(op, [convert(builder, size, index)])
    return True


EMPTY_PATTERNS = (inline_constant_sizes, make_empty_of_cast_type, use_size_of_empty)
"""What MLIR counts as the canonicalization of `tensor.empty`, though some of it starts from a user."""
