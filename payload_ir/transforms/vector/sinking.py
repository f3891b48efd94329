"""Does elementwise work before a broadcast or a transpose, and after an extraction, where there is less of it."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, vector
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.terms import Type
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import ConstantLike, Elementwise
from payload_ir.schema.traits import has_no_effects
from payload_ir.transforms.building.arith import constant
from payload_ir.transforms.building.vector import transpose

SINK_OPS = PatternSet()


def _is_lanewise(op: Operation | None) -> bool:
    if not isinstance(op, Elementwise) or len(op.results) != 1:
        return False
    return isinstance(op.results[0].type, VectorType) and has_no_effects(op)


def _before_broadcast(value: Value) -> Value | None:
    return value.producer.source if isinstance(value.producer, vector.Broadcast) else None


def _shaped_like(model: Type, value: Value) -> Type:
    lane = vector.lane_type(value.type)
    return model.with_element(lane) if isinstance(model, VectorType) else lane


def _redo(builder: Builder, op: Operation, operands: Sequence[Value]) -> Value:
    """Builds the same op on operands of another shape."""
    return builder.value(op.like(operands=operands, result_types=[_shaped_like(operands[-1].type, op.results[0])]))


@SINK_OPS.of(Elementwise)
def sink_transposes(op: Operation, rewriter: Rewriter) -> bool:
    """Transposes the result once, and not each operand: MLIR's `ReorderElementwiseOpsOnTranspose`.

    addf (transpose %a), (transpose %b)    ->    transpose (addf %a, %b)
    """
    producers = [operand.producer for operand in op.operands]
    orders = {tuple(each.permutation) for each in producers if isinstance(each, vector.Transpose)}
    if len(orders) != 1:
        return rewriter.no_match("its operands are not transposed by one permutation")
    if not _is_lanewise(op) or not all(isinstance(operand.type, VectorType) for operand in op.operands):
        return rewriter.no_match("it is not an op from vectors to one vector, without effects")
    if not all(isinstance(each, vector.Transpose | ConstantLike) for each in producers):
        return rewriter.no_match("an operand is neither a transpose nor a constant")
    (order,), builder = orders, rewriter.before(op)
    sources = [
        each.source if isinstance(each, vector.Transpose) else transpose(builder, operand, inverse(order))
        for operand, each in zip(op.operands, producers, strict=True)
    ]
    rewriter.replace(op, vector.Transpose(source=_redo(builder, op, sources), permutation=order))
    return True


@SINK_OPS.of(Elementwise)
def sink_broadcasts(op: Operation, rewriter: Rewriter) -> bool:
    """Computes on the small operands, and broadcasts the result: MLIR's `ReorderElementwiseOpsOnBroadcast`.

    addf (broadcast %a), (broadcast %b)    ->    broadcast (addf %a, %b)
    """
    sources = [arith.uniform_constant(operand) or _before_broadcast(operand) for operand in op.operands]
    types = [source.type for source in sources if isinstance(source, Value)]
    if not types or None in sources:
        return rewriter.no_match("its operands are not broadcasts, or broadcasts and splat constants")
    if not _is_lanewise(op) or isinstance(op, vector.FMA):
        return rewriter.no_match("it has effects, does not give one vector, or has no scalar form")
    if len({(type(each), vector.dims_of(each)) for each in types}) != 1:
        return rewriter.no_match("its operands are broadcast from different shapes")
    builder, operands = rewriter.before(op), []
    for operand, source in zip(op.operands, sources, strict=True):
        if isinstance(source, Value):
            operands.append(source)
        elif source is not None:
            small = _shaped_like(types[0], operand)
            operands.append(
                constant(builder, DenseElementsAttr.splat(source, small) if isinstance(small, VectorType) else source)
            )
    rewriter.replace(op, vector.Broadcast.of(_redo(builder, op, operands), op.results[0].type_as(VectorType)))
    return True


@SINK_OPS.of(vector.Extract)
def extract_before_elementwise(op: vector.Extract, rewriter: Rewriter) -> bool:
    """Computes only the part that is used: MLIR's `ExtractOpFromElementwise`.

    extract (addf %a, %b)[1]    ->    addf (extract %a[1]), (extract %b[1])
    """
    producer = op.source.producer
    if producer is None or not _is_lanewise(producer) or isinstance(producer, vector.FMA):
        return rewriter.no_match("its source is not an elementwise op that has a scalar form and no effects")
    if op.dynamic_position:
        return rewriter.no_match("its position is dynamic")
    if not op.source.has_one_use:
        return rewriter.no_match("the elementwise op has other users")
    if len({operand.type for operand in producer.operands}) != 1:
        return rewriter.no_match("the operands of the elementwise op differ in type")
    builder = rewriter.before(producer)
    parts = [builder.value(vector.Extract.of(operand, op.position)) for operand in producer.operands]
    rewriter.replace(op, [_redo(builder, producer, parts)])
    return True
