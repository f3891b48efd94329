"""Doing elementwise work before a broadcast or a transpose, and after an extraction, where there is less of it."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.vector.contents import broadcast_source
from payload_ir.dialects import arith, vector
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.permutations import inverse
from payload_ir.ir.terms import Type
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import ConstantLike, Elementwise
from payload_ir.transforms.building.arith import constant
from payload_ir.transforms.building.vector import transpose

SINK_OPS = PatternSet()


def _is_lanewise(op: Operation | None) -> bool:
    return isinstance(op, Elementwise) and len(op.results) == 1 and isinstance(op.results[0].type, VectorType)


def _shaped_like(model: Type, value: Value) -> Type:
    lane = vector.lane_type(value.type)
    return model.with_element(lane) if isinstance(model, VectorType) else lane


def _redo(builder: Builder, op: Operation, operands: Sequence[Value]) -> Value:
    return builder.value(op.like(operands=operands, result_types=[_shaped_like(operands[-1].type, op.results[0])]))


@SINK_OPS.of(Elementwise)
def sink_transposes(op: Operation, rewriter: Rewriter) -> bool:
    producers = [operand.producer for operand in op.operands]
    orders = {tuple(each.permutation) for each in producers if isinstance(each, vector.Transpose)}
    if len(orders) != 1 or not _is_lanewise(op) or not all(isinstance(o.type, VectorType) for o in op.operands):
        return False
    if not all(isinstance(each, vector.Transpose | ConstantLike) for each in producers):
        return False
    (order,), builder = orders, rewriter.before(op)
    sources = [
        each.source if isinstance(each, vector.Transpose) else transpose(builder, operand, inverse(order))
        for operand, each in zip(op.operands, producers, strict=True)
    ]
    rewriter.replace(op, vector.Transpose(source=_redo(builder, op, sources), permutation=order))
    return True


@SINK_OPS.of(Elementwise)
def sink_broadcasts(op: Operation, rewriter: Rewriter) -> bool:
    sources = [arith.uniform_constant(operand) or broadcast_source(operand) for operand in op.operands]
    types = [source.type for source in sources if isinstance(source, Value)]
    if not types or None in sources or not _is_lanewise(op) or isinstance(op, vector.FMA):
        return False
    if len({(type(each), vector.dims_of(each)) for each in types}) != 1:
        return False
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
    producer = op.source.producer
    if producer is None or not _is_lanewise(producer) or isinstance(producer, vector.FMA) or op.dynamic_position:
        return False
    if not op.source.has_one_use or len({operand.type for operand in producer.operands}) != 1:
        return False
    builder = rewriter.before(producer)
    parts = [builder.value(vector.Extract.of(operand, op.position)) for operand in producer.operands]
    rewriter.replace(op, [_redo(builder, producer, parts)])
    return True
