"""Turns `vector.step` into a constant, so that arithmetic on it folds."""

from __future__ import annotations

from payload_ir.dialects import arith, vector
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter

LOWER_STEPS = PatternSet()

_MAX_LANES = 1 << 16


@LOWER_STEPS.of(vector.Step)
def step_as_constant(op: vector.Step, rewriter: Rewriter) -> bool:
    """vector.step : vector<4xindex>    ->    arith.constant dense<[0, 1, 2, 3]>"""
    type = op.result.type_as(VectorType)
    if any(type.scalable):
        return rewriter.no_match("the length of a scalable vector is not a constant")
    if type.element_count > _MAX_LANES:
        return rewriter.no_match(f"it has more than {_MAX_LANES} lanes")
    rewriter.replace(op, arith.Constant(value=DenseElementsAttr.of_numbers(range(type.element_count), type)))
    return True
