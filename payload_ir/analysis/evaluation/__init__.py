"""What the arith, math, index, complex and llvm ops compute on one element, exactly as their types do.

A number is given as its bits: a non-negative `int`, whether its type is an integer or a float.
"""

from payload_ir.analysis.evaluation.table import EVALUATORS, Evaluator, Poisoned, Undefined, evaluator_of

__all__ = ["EVALUATORS", "Evaluator", "Poisoned", "Undefined", "evaluator_of"]
