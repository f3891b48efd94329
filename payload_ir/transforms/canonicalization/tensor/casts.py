"""Casts, and the ops that can do without them."""

from __future__ import annotations

from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.sizes import is_refinement, joined_shape
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import DestinationStyle, Loop
from payload_ir.schema.traits import Wrapper
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.shapes import replace_with_cast
from payload_ir.transforms.canonicalization.tables import FOLDS, PATTERNS, Folded
from payload_ir.transforms.canonicalization.tensor_sizes import before_forgetting


@FOLDS.of(tensor.Cast, tensor.Bitcast)
def _to_same_type(op: tensor.Cast | tensor.Bitcast) -> Folded:
    return op.source if op.source.type is op.result.type else None


@PATTERNS.of(tensor.Cast, tensor.Bitcast)
def merge_casts(op: tensor.Cast | tensor.Bitcast, rewriter: Rewriter) -> bool:
    """`cast(cast(t))` becomes `cast(t)`, unless the type in between asserts a size that the other two don't."""
    inner = op.source.producer
    if not isinstance(inner, op.__class__) or not op.is_legal(inner.source.type, op.result.type):
        return rewriter.no_match("the source is not a like cast from a compatible type")
    if isinstance(op, tensor.Cast) and isinstance(middle := op.source.type, TensorType):
        ends = [type.shape for type in (inner.source.type, op.result.type) if isinstance(type, TensorType)]
        if not ends or not is_refinement(joined_shape(ends[0], ends[-1]), middle.shape):
            return rewriter.no_match("the type in between asserts a size that the others don't")
    rewriter.replace(op, op.of(inner.source, op.result.type))
    return True


@PATTERNS.of(tensor.Cast)
def absorb_into_destination_style_user(cast: tensor.Cast, rewriter: Rewriter) -> bool:
    """`op(cast(t))` becomes `cast(op(t))`, where the cast only forgets sizes."""
    if before_forgetting(cast.result) is cast.result:
        return rewriter.no_match("the cast does more than forget sizes")
    user = next(filter(_takes_any_static_sizes, cast.result.users), None)
    if not isinstance(user, DestinationStyle):
        return rewriter.no_match("no destination-style user can take the source instead")
    operands, types = list(map(before_forgetting, user.operands)), list(user.result_types)
    for result in user.results:
        types[result.position] = operands[user.init_of(result).position].type
    new = rewriter.rebuild(user, types)
    rewriter.modify(new, operands=operands)
    return replace_with_cast(rewriter, user, new)


def _takes_any_static_sizes(op: Operation) -> bool:
    """Loops, slice insertions and linalg's ops tie their operands' types to more, and have patterns of their own."""
    if isinstance(op.parent, Wrapper):
        return False
    return isinstance(op, DestinationStyle) and not isinstance(op, Loop | tensor.InsertSlice) and op.dialect != "linalg"


@FOLDS.of(tensor.Concat)
def _concat_of_one(op: tensor.Concat) -> Folded:
    return op.inputs[0] if len(op.inputs) == 1 and op.inputs[0].type is op.result.type else None


@PATTERNS.of(tensor.Concat)
def cast_single_input(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """`concat(t)` becomes `cast(t)`."""
    if len(op.inputs) != 1:
        return rewriter.no_match("it has several inputs")
    return replace_with_cast(rewriter, op, tensor.Cast.of(op.inputs[0], op.result.type))


@PATTERNS.of(tensor.Concat)
def share_sizes_among_inputs(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """Casts each input to the static sizes that the others have in the dimensions that are not joined."""
    (inferred,), builder = op.infer_result_types(), rewriter.before(op)
    inputs = []
    for value in op.inputs:
        type = value.type_as(TensorType)
        shape = (*inferred.shape[: op.dim], type.shape[op.dim], *inferred.shape[op.dim + 1 :])
        inputs.append(shapes.cast(builder, value, type.with_shape(shape)))
    if tuple(inputs) == op.operands:
        return rewriter.no_match("no input tells a size that another lacks")
    rewriter.update(op, inputs=inputs)
    return True


@PATTERNS.of(tensor.Concat)
def infer_concatenated_sizes(op: tensor.Concat, rewriter: Rewriter) -> bool:
    (inferred,), type = op.infer_result_types(), op.result.type_as(TensorType)
    if is_refinement(type.shape, inferred.shape):
        return rewriter.no_match("the result type has every size that the inputs tell")
    return replace_with_cast(rewriter, op, op.like(result_types=[type.with_shape(inferred.shape)]))
