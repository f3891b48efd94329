"""Folds of the math dialect."""

from __future__ import annotations

from payload_ir.analysis.evaluation import floats
from payload_ir.analysis.evaluation.table import format_of
from payload_ir.dialects import math
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import element_type, f32, f64
from payload_ir.transforms.canonicalization.numbers import fold_numbers
from payload_ir.transforms.canonicalization.tables import FOLDS, Folded

FOLDS.of(math.IntegerUnary, math.Classification, math.AbsF, math.CopySign, math.Ceil, math.Floor, math.RoundEven)(
    fold_numbers
)


def _has_library_type(op: Operation) -> bool:
    """In other types a function is computed in a way that is up to the target."""
    return element_type(op.results[0].type) in (f32, f64)


@FOLDS.of(math.Round, math.Trunc, math.PowF, math.Exp, math.Exp2, math.ExpM1, math.Erf, math.Erfc)
@FOLDS.of(math.Sin, math.Cos, math.Tan, math.Asin, math.Acos, math.Atan, math.Atan2)
@FOLDS.of(math.Sinh, math.Cosh, math.Tanh, math.Asinh, math.Acosh, math.Atanh)
def _library_function(op: Operation) -> Folded:
    return fold_numbers(op, lambda *_: _has_library_type(op))


@FOLDS.of(math.Sqrt, math.Log, math.Log2, math.Log10)
def _root_or_logarithm(op: Operation) -> Folded:
    format = format_of(op.results[0])
    return fold_numbers(op, lambda bits: _has_library_type(op) and not floats.is_negative(format, bits))


@FOLDS.of(math.Log1p)
def _shifted_logarithm(op: math.Log1p) -> Folded:
    format = format_of(op.result)
    return fold_numbers(op, lambda bits: _has_library_type(op) and not format.decode(bits) < -1)
