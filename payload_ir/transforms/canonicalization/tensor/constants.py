"""Patterns that compute tensors ahead of time. They can make large constants, so canonicalization leaves them out."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from payload_ir.dialects import tensor
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.elements import DenseElementsAttr, element_size
from payload_ir.ir.types import Shape
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.schema.traits import constant_of, has_no_effects
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import constant

_MAX_BYTES = 1 << 28


def as_constant_patterns(*, aggressive: bool = False) -> PatternSet:
    """With `aggressive`, a constant is padded even if other ops keep the original alive."""
    patterns = PatternSet()
    patterns.of(tensor.Generate)(_generate_as_splat)

    @patterns.of(tensor.Pad)
    def pad_constant(op: tensor.Pad, rewriter: Rewriter) -> bool:
        if not (aggressive or op.source.has_one_use):
            return rewriter.no_match("its source has other uses")
        return _pad_ahead_of_time(op, rewriter)

    return patterns


def _generate_as_splat(op: tensor.Generate, rewriter: Rewriter) -> bool:
    """`tensor.generate { yield 1.0 }` becomes `dense<1.0>`."""
    element = constant_of(op.yielded)
    if not isinstance(element, IntegerAttr | FloatAttr) or not op.type.is_static or not has_no_effects(op):
        return rewriter.no_match("it does more than yield one number for a static shape")
    rewriter.replace(op, [constant(rewriter.before(op), DenseElementsAttr.splat(element, op.type))])
    return True


def _pad_ahead_of_time(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """`pad dense<[1, 2]> low[1] high[0] { yield 0 }` becomes `dense<[0, 1, 2]>`."""
    source, padding = constant_of(op.source), constant_of(op.yielded)
    if op.nofold or not isinstance(source, DenseElementsAttr) or not isinstance(padding, IntegerAttr | FloatAttr):
        return rewriter.no_match("it is `nofold`, or its source or padding is not constant")
    low, high = ([n for n in map(constant_int, side) if n is not None and n >= 0] for side in (op.low, op.high))
    shape = op.source_type.shape
    if not len(low) == len(high) == len(shape):
        return rewriter.no_match("the amounts of padding are not constant, or are negative")
    type = op.result_type.with_shape(map(sum, zip(low, shape, high, strict=True)))
    if not tensor.Cast.is_legal(type, op.result_type):
        return rewriter.no_match("the amounts of padding contradict its type")
    result = DenseElementsAttr.splat(padding, type)
    if source.splat_value is not padding:
        if type.element_count * element_size(type.element) > _MAX_BYTES:
            return rewriter.no_match(f"the constant would take more than {_MAX_BYTES} bytes")
        data = source.data * (prod(shape) if source.is_splat else 1)
        result = DenseElementsAttr(type, _padded(data, shape, low, high, result.data))
    builder = rewriter.before(op)
    rewriter.replace(op, [shapes.cast(builder, constant(builder, result), op.result_type)])
    return True


def _padded(data: bytes, shape: Shape, low: Sequence[int], high: Sequence[int], filler: bytes) -> bytes:
    """Pads one dimension after another, from the innermost. `filler` grows to a step along the next one."""
    for dim in reversed(range(len(shape))):
        before, after, row = filler * low[dim], filler * high[dim], len(filler) * shape[dim]
        data = b"".join(before + data[at * row : (at + 1) * row] + after for at in range(prod(shape[:dim])))
        filler *= low[dim] + shape[dim] + high[dim]
    return data
