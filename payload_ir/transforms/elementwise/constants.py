"""Moves inputs that are the same everywhere into the body, and transposes constants."""

from __future__ import annotations

from itertools import product

from payload_ir.dialects import arith, linalg
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.elements import DenseElementsAttr, NumberType
from payload_ir.ir.types import StridedLayout, TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.traits import constant_of
from payload_ir.transforms.building.arith import constant
from payload_ir.transforms.elementwise.operands import can_drop, drop_operands


def read_fill_value(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """`generic ins(fill(v)) { f(x) }` becomes `generic ins(fill(v)) { f(v) }`, whose input is then unread."""
    filled = [
        (argument, fill.value)
        for operand, argument in zip(op.inputs, op.input_arguments, strict=True)
        if isinstance(fill := operand.producer, linalg.Fill) and argument.is_used and fill.value.type is argument.type
    ]
    for argument, value in filled:
        rewriter.replace_uses(argument, value)
    if filled:
        rewriter.modify(op)
    return bool(filled) or rewriter.no_match("it reads no input that a fill gives")


def inline_uniform_constant(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """`generic ins(a, dense<2>) { f(x, y) }` becomes `generic ins(a) { f(x, 2) }`."""
    for position, operand in enumerate(op.inputs if op.results else ()):
        value = constant_of(operand)
        if isinstance(value, DenseElementsAttr) and isinstance(operand.type, TensorType):
            value = value.splat_value
        if isinstance(value, IntegerAttr | FloatAttr) and can_drop(op, [position]):
            rewriter.replace_uses(op.body.arguments[position], constant(rewriter.before(op), value))
            return drop_operands(rewriter, op, [position])
    return rewriter.no_match("no input that it can do without is a scalar or splat constant")


def transpose_constant(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """`transpose(dense<[[1, 2]]>)` becomes `dense<[[1], [2]]>`, if nothing else uses the constant."""
    if len(op.operands) != 2 or len(op.results) != 1 or op.body.first is not op.body.last:
        return rewriter.no_match("it does more than move the elements of one tensor")
    source, type = constant_of(op.operands[0]), op.results[0].type_as(TensorType)
    if not isinstance(source, DenseElementsAttr) or not op.operands[0].has_one_use or not type.is_static:
        return rewriter.no_match("the input is no dense constant with one use, or the result is dynamic")
    permutes = not op.reduction_dims and all(map.is_permutation for map in op.indexing_maps)
    if not permutes or op.yielded[0] is not op.body.arguments[0] or not isinstance(type.element, NumberType):
        return rewriter.no_match("it is no transpose of plain numbers")
    if source.is_splat:
        moved = source.reshaped(type)
    else:
        read, written = (map.dim_positions for map in op.indexing_maps)
        strides, numbers = StridedLayout.row_major(source.type.shape).strides, source.numbers()
        steps = [strides[read.index(loop)] for loop in written]
        offsets = product(*(range(0, size * step, step or 1) for size, step in zip(type.shape, steps, strict=True)))
        moved = DenseElementsAttr.of_numbers((numbers[sum(each)] for each in offsets), type)
    rewriter.replace(op, arith.Constant(value=moved))
    return True
