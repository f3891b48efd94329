"""Spells out a softmax as four generic ops."""

from __future__ import annotations

from payload_ir.dialects import arith, linalg, tensor
from payload_ir.dialects.linalg.scalars import Scalars
from payload_ir.dialects.shaped.slices import without_dims
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.types import FloatType, TensorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.linalg import filled, generic
from payload_ir.transforms.building.reductions import neutral_element


def decompose_softmax(rewriter: Rewriter, op: linalg.Softmax) -> linalg.Generic:
    """Gives the last op. The greatest element of a row is subtracted first, so that no power overflows.

    softmax(x)    ->    powers = exp(x - max(x));  powers / sum(powers)
    """
    element = linalg.scalar_type(op.input)
    if not op.results or not isinstance(op.input.type, TensorType) or not isinstance(element, FloatType):
        raise Refusal("only a softmax on tensors of floats can be decomposed", op.location)
    builder, every = rewriter.before(op), AffineMap.identity(op.input.type.rank)
    row = every.drop_results([op.dimension])
    per_row = builder.value(tensor.Empty.of(without_dims(shapes.sizes(builder, op.input), [op.dimension]), element))

    def reduce(source: Value, kind: str, step: type[arith.FloatBinary]) -> Value:
        init = filled(builder, neutral_element(builder, kind, element), per_row)
        reduction = generic(builder, [source, init], [every, row], lambda s, x, old: s.append(step(lhs=x, rhs=old)))
        return reduction.results[0]

    def power(scalars: Scalars, x: Value, greatest: Value, _: Value) -> Value:
        return scalars.apply("exp", scalars.apply("sub", x, greatest))

    maps = [every, row, every]
    (powers,) = generic(builder, [op.input, reduce(op.input, "maxnumf", arith.MaxNumF), op.init], maps, power).results
    totals = reduce(powers, "add", arith.AddF)
    shares = generic(builder, [powers, totals, op.init], maps, lambda s, x, total, _: s.apply("div", x, total))
    rewriter.replace(op, shares)
    return shares
