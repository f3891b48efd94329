"""Each complex op as a block of arith and math ops. Evaluating runs it and lowering copies it, so they agree."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeVar

from payload_ir.analysis.evaluation.complex import functions
from payload_ir.analysis.evaluation.complex.functions import Complex
from payload_ir.analysis.evaluation.complex.reals import Real
from payload_ir.dialects import arith, complex
from payload_ir.ir.graph import Block, Operation, Value, types_of
from payload_ir.ir.terms import Type
from payload_ir.ir.types import ComplexType, FloatType, IntegerType

ComplexRange = Literal["improved", "basic", "none"]
"""How to divide. All but the first take the textbook's formula."""

_Datum = TypeVar("_Datum")
_Function = Callable[..., Complex | Real]

_PLAIN: dict[str, _Function] = {
    complex.Create.name: Complex,
    complex.Re.name: lambda z: z.re,
    complex.Im.name: lambda z: z.im,
    complex.Add.name: functions.add,
    complex.Sub.name: functions.subtract,
    complex.Mul.name: functions.multiply,
    complex.Div.name: functions.divide_plainly,
    complex.Neg.name: lambda z: Complex(-z.re, -z.im),
    complex.Conj.name: functions.conjugate,
    complex.Angle.name: functions.angle,
    complex.Equal.name: lambda z, w: z.re.equals(w.re) & z.im.equals(w.im),
    complex.NotEqual.name: lambda z, w: z.re.compare("une", w.re) | z.im.compare("une", w.im),
}

_GUARDED: dict[str, _Function] = {
    complex.Div.name: functions.divide,
    complex.Abs.name: functions.absolute,
    complex.Sign.name: functions.sign,
    complex.Sqrt.name: functions.sqrt,
    complex.Rsqrt.name: functions.rsqrt,
    complex.Exp.name: functions.exp,
    complex.ExpM1.name: functions.expm1,
    complex.Log.name: functions.log,
    complex.Log1p.name: functions.log1p,
    complex.Pow.name: functions.power,
    complex.PowI.name: functions.integer_power,
    complex.Sin.name: functions.sin,
    complex.Cos.name: functions.cos,
    complex.Tan.name: functions.tan,
    complex.Tanh.name: functions.tanh,
    complex.Atan2.name: functions.atan2,
}
"""These meet infinities and NaNs on the way to finite results, so their steps must not have fast-math flags."""

WITH_FORMULA = complex.Create, complex.Bitcast, complex.WithFastMath, complex.Comparison, complex.PowI


class Formula(NamedTuple):
    """Among its arguments and its results, a complex number is two reals."""

    steps: Block
    results: Sequence[Value]

    def run(self, arguments: Sequence[_Datum], compute: Callable[..., _Datum]) -> list[_Datum]:
        """`compute` takes a step and its operands."""
        known: dict[Value, _Datum] = dict(zip(self.steps.arguments, arguments, strict=True))
        for step in self.steps.ops:
            known[step.results[0]] = compute(step, *[known[operand] for operand in step.operands])
        return [known[result] for result in self.results]


def formula_of(op: Operation, complex_range: ComplexRange = "improved") -> Formula:
    """Its steps are shared, and must not be changed."""
    is_guarded = op.name in _GUARDED and (op.name not in _PLAIN or complex_range == "improved")
    flags = op.fastmath if isinstance(op, complex.WithFastMath) and not is_guarded else arith.FastMath()
    return _formula(op.name, is_guarded, flags, types_of(op.operands), op.results[0].type)


@lru_cache(maxsize=256)
def _formula(name: str, is_guarded: bool, flags: arith.FastMath, inputs: tuple[Type, ...], output: Type) -> Formula:
    block = Block([part for type in inputs for part in _parts(type)])
    reals = (Real(argument, block, flags) for argument in block.arguments)
    operands = [Complex(next(reals), next(reals)) if isinstance(type, ComplexType) else next(reals) for type in inputs]
    if name == complex.Bitcast.name:
        result = operands[0] if inputs[0] is output else _bitcast(operands[0], output)
    else:
        result = (_GUARDED if is_guarded else _PLAIN)[name](*operands)
    return Formula(block, [real.value for real in (result if isinstance(result, Complex) else [result])])


def _parts(type: Type) -> tuple[Type, ...]:
    return (type.element,) * 2 if isinstance(type, ComplexType) else (type,)


def _bitcast(source: Complex | Real, target: Any) -> Complex | Real:
    whole, half = IntegerType(target.width), IntegerType(target.width // 2)
    if isinstance(source, Complex):
        low, high = (_viewed(part, half).apply(arith.ExtUI, type=whole) for part in source)
        return _viewed(low | high.apply(arith.ShLI, half.width), target)
    bits = _viewed(source, whole)
    halves = (each.apply(arith.TruncI, type=half) for each in (bits, bits.apply(arith.ShRUI, half.width)))
    return Complex(*(_viewed(each, target.element) for each in halves))


def _viewed(number: Real, type: IntegerType | FloatType) -> Real:
    return number if number.value.type is type else number.apply(arith.Bitcast, type=type)
