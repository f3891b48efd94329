"""Evaluators of the complex dialect. The bits of a complex number are those of its parts, with the real one low."""

from __future__ import annotations

from typing import Any

from payload_ir.analysis.evaluation.complex.formulas import WITH_FORMULA, formula_of
from payload_ir.analysis.evaluation.table import EVALUATORS, Evaluator, evaluator_of, join_bits, scalar_bits, split_bits
from payload_ir.ir.graph import Operation


@EVALUATORS.of(*WITH_FORMULA)
def _by_formula(op: Operation) -> Evaluator:
    formula, types, result = formula_of(op), [operand.type for operand in op.operands], op.results[0].type
    evaluators = {step: evaluator_of(step) for step in formula.steps.ops}

    def compute(step: Operation, *operands: int) -> Any:
        return evaluate(*operands) if (evaluate := evaluators[step]) else scalar_bits(step.attributes["value"])

    def evaluate(*operands: int) -> Any:
        parts = [part for bits, type in zip(operands, types, strict=True) for part in split_bits(bits, type)]
        return join_bits(formula.run(parts, compute), result)

    return evaluate
