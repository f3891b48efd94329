"""Reshapes of tensors, beyond what they share with those of buffers."""

from __future__ import annotations

from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.reassociation import Regrouping, collapse_sizes
from payload_ir.dialects.shaped.slices import static_part
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.schema.traits import constant_of
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.shapes import replace_with_cast
from payload_ir.transforms.canonicalization.shaped import with_constants
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded
from payload_ir.transforms.canonicalization.tensor_sizes import before_forgetting


@IN_PLACE_FOLDS.of(tensor.Reshape)
def _skip_earlier_reshape(op: tensor.Reshape, rewriter: Rewriter) -> bool:
    inner = op.source.producer
    if not isinstance(inner, tensor.Reshape):
        return rewriter.no_match("the source is not a `tensor.reshape`")
    rewriter.update(op, source=inner.source)
    return True


@FOLDS.of(tensor.Reshape)
def _reshape_to_own_shape(op: tensor.Reshape) -> Folded:
    type, listed = op.source.type, op.shape.producer
    if not isinstance(type, TensorType) or type is not op.result.type:
        return None
    is_own = isinstance(listed, tensor.FromElements) and all(
        _is_size_of(op.source, dim, size) for dim, size in enumerate(listed.elements)
    )
    return op.source if type.rank <= 1 or is_own else None


def _is_size_of(source: Value, dimension: int, size: Value) -> bool:
    if isinstance(dim := size.producer, tensor.Dim):
        return dim.source is source and dim.dimension == dimension
    return constant_int(size) == source.type_as(TensorType).shape[dimension]


@FOLDS.of(tensor.ExpandShape, tensor.CollapseShape)
def _regroup_constant(op: Regrouping) -> Folded:
    constant, type = constant_of(op.source), op.result_type
    return constant.reshaped(type) if isinstance(constant, DenseElementsAttr) and type.is_static else None


@PATTERNS.of(tensor.ExpandShape, tensor.CollapseShape)
def make_in_final_shape(op: Regrouping, rewriter: Rewriter) -> bool:
    """A reshape of a `splat` or `from_elements` becomes that op in the new shape."""
    producer = op.source.producer
    if not isinstance(producer, tensor.Splat | tensor.FromElements) or not op.result_type.is_static:
        return rewriter.no_match("the source is no `splat` or `from_elements`, or the result is dynamic")
    rewriter.replace(op, producer.create(producer.operands, op.result_types))
    return True


@PATTERNS.of(tensor.CollapseShape)
def collapse_before_cast(op: tensor.CollapseShape, rewriter: Rewriter) -> bool:
    source = before_forgetting(op.source)
    if source is op.source:
        return rewriter.no_match("the source is not a cast that forgets sizes")
    return replace_with_cast(rewriter, op, tensor.CollapseShape(source=source, reassociation=op.reassociation))


@PATTERNS.of(tensor.ExpandShape)
def expand_before_cast(op: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """Where the cast forgot the size of a dimension, constant factors of it become static."""
    known, sizes = before_forgetting(op.source), op.sizes
    if known is op.source:
        return rewriter.no_match("the source is not a cast that forgets sizes")
    known_shape, constants = known.type_as(TensorType).shape, with_constants(sizes)
    for size, group in zip(known_shape, op.reassociation, strict=True):
        for dim in group if size != DYNAMIC else ():
            sizes[dim] = constants[dim]
    source_type = op.source_type.with_shape(collapse_sizes(static_part(sizes), op.reassociation))
    if sizes == op.sizes or not tensor.Cast.is_legal(known.type, source_type):
        return rewriter.no_match("no size of the result can become static")
    source = shapes.cast(rewriter.before(op), op.source, source_type)
    return replace_with_cast(rewriter, op, tensor.ExpandShape.of(source, op.reassociation, sizes))
