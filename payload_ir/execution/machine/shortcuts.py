"""The common arith and math ops as numpy calls. They only add speed: the exact evaluators define each op."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from payload_ir.analysis.evaluation.table import EVALUATORS, scalar_bits
from payload_ir.dialects import arith, math
from payload_ir.execution.machine.cells import (
    Array,
    as_signed,
    bits_dtype,
    decode,
    encode,
    float_dtype,
    from_parts,
    number_of,
    parts_of,
    wrapped,
)
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import FloatType
from payload_ir.schema.models import ModelTable

Shortcut = Callable[..., Array | None]
"""From the bits of the operands to those of the result. None leaves awkward numbers to the evaluator."""

_SHORTCUTS = ModelTable[Callable[[Any], Shortcut | None]]()

_ORDINARY_FLOATS = ("f16", "bf16", "f32", "f64")


def shortcut_for(op: Operation) -> Shortcut | None:
    if op.dialect == "complex":
        return None if EVALUATORS.is_overridden(op) else _by_formula(op)
    model = _SHORTCUTS.get(op)
    numbers = [number_of(value.type) for value in (*op.operands, *op.results)]
    if model is None or EVALUATORS.is_overridden(op) or not all(0 < number.width <= 64 for number in numbers):
        return None
    if any(isinstance(number, FloatType) and number.keyword not in _ORDINARY_FLOATS for number in numbers):
        return None
    may_poison = isinstance(op, arith.Overflowing | arith.TruncI) and op.overflow.flags
    return None if may_poison or (isinstance(op, arith.MaybeExact) and op.exact) else model(op)


def _by_formula(op: Operation) -> Shortcut | None:
    from payload_ir.analysis.evaluation.complex.formulas import formula_of  # few programs have complex numbers

    formula, numbers = formula_of(op), [number_of(value.type) for value in (*op.operands, *op.results)]
    shortcuts = {step: shortcut_for(step) for step in formula.steps.ops}
    if not all(shortcut or isinstance(step, arith.Constant) for step, shortcut in shortcuts.items()):
        return None

    def compute(step: Operation, *operands: Array | None) -> Array | None:
        if (shortcut := shortcuts[step]) is None:
            return np.array(scalar_bits(step.attributes["value"]), bits_dtype(number_of(step.results[0].type)))
        return None if any(bits is None for bits in operands) else shortcut(*operands)

    def run(*operands: Array) -> Array | None:
        pairs = zip(np.broadcast_arrays(*operands), numbers, strict=False)
        arguments: list[Array | None] = [part for bits, number in pairs for part in parts_of(bits, number)]
        results = formula.run(arguments, compute)
        parts = [bits for bits in results if bits is not None]
        return from_parts(parts, numbers[-1]) if len(parts) == len(results) else None

    return run


def _extremum(choose: np.ufunc, *, negative_zero_wins: bool) -> Callable[[Array, Array], Array]:
    """Numpy takes the two zeros as equal."""
    return lambda lhs, rhs: np.where(
        lhs == rhs, np.where(np.signbit(lhs) == negative_zero_wins, lhs, rhs), choose(lhs, rhs)
    )


_ROUNDED_ONCE: dict[type[Operation], Callable[..., Array]] = {
    arith.AddF: np.add,
    arith.SubF: np.subtract,
    arith.MulF: np.multiply,
    arith.DivF: np.divide,
    arith.NegF: np.negative,
    arith.MaximumF: _extremum(np.maximum, negative_zero_wins=False),
    arith.MinimumF: _extremum(np.minimum, negative_zero_wins=True),
    math.AbsF: np.abs,
    math.CopySign: np.copysign,
    math.Ceil: np.ceil,
    math.Floor: np.floor,
    math.Sqrt: np.sqrt,
}

_IN_DOUBLES: dict[type[Operation], Callable[..., Array]] = {
    arith.MaxNumF: _extremum(np.fmax, negative_zero_wins=False),
    arith.MinNumF: _extremum(np.fmin, negative_zero_wins=True),
    arith.ExtF: np.positive,
    math.Exp: np.exp,
    math.Log: np.log,
    math.Tanh: np.tanh,
    math.Sin: np.sin,
    math.Cos: np.cos,
    math.Sinh: np.sinh,
    math.Cosh: np.cosh,
    math.Atan2: np.arctan2,
    math.ExpM1: np.expm1,
    math.Log1p: np.log1p,
    math.Rsqrt: lambda x: 1 / np.sqrt(x),
}

_ON_UNSIGNED: dict[type[Operation], np.ufunc] = {
    arith.AddI: np.add,
    arith.SubI: np.subtract,
    arith.MulI: np.multiply,
    arith.AndI: np.bitwise_and,
    arith.OrI: np.bitwise_or,
    arith.XOrI: np.bitwise_xor,
    arith.MaxUI: np.maximum,
    arith.MinUI: np.minimum,
    arith.ExtUI: np.positive,
    arith.TruncI: np.positive,
    arith.IndexCastUI: np.positive,
}

_ON_SIGNED: dict[type[Operation], np.ufunc] = {
    arith.MaxSI: np.maximum,
    arith.MinSI: np.minimum,
    arith.ExtSI: np.positive,
    arith.IndexCast: np.positive,
    math.AbsI: np.abs,
}

_DIVISIONS: dict[type[Operation], np.ufunc] = {
    arith.DivSI: np.floor_divide,
    arith.DivUI: np.floor_divide,
    arith.FloorDivSI: np.floor_divide,
    arith.RemSI: np.remainder,
    arith.RemUI: np.remainder,
}


@_SHORTCUTS.of(*_ROUNDED_ONCE)
def _rounded_once(op: Operation) -> Shortcut:
    function, number = _ROUNDED_ONCE[type(op)], number_of(op.results[0].type)
    dtype = float_dtype(number)
    return lambda *operands: encode(np.asarray(function(*[bits.view(dtype) for bits in operands])), number)


@_SHORTCUTS.of(*_IN_DOUBLES)
def _in_doubles(op: Operation) -> Shortcut:
    function, old, new = _IN_DOUBLES[type(op)], number_of(op.operands[0].type), number_of(op.results[0].type)
    return lambda *operands: encode(np.asarray(function(*[decode(bits, old).astype(float) for bits in operands])), new)


@_SHORTCUTS.of(arith.TruncF)
def _narrow(op: arith.TruncF) -> Shortcut | None:
    old, new = number_of(op.input.type), number_of(op.result.type)
    rounds_twice = (str(old), str(new)) == ("f64", "bf16")
    return None if op.rounding or rounds_twice else lambda bits: encode(decode(bits, old), new)


@_SHORTCUTS.of(math.Fma)
def _multiply_add(op: math.Fma) -> Shortcut | None:
    number = number_of(op.result.type)

    def compute(*operands: Array) -> Array | None:
        lhs, rhs, addend = (decode(bits, number).astype(float) for bits in operands)
        product = lhs * rhs
        total = product + addend
        is_exact = (total - product == addend) & (total - addend == product)
        return encode(np.asarray(total), number) if is_exact.all() else None

    return compute if str(number) in ("f16", "f32") else None


@_SHORTCUTS.of(*_ON_UNSIGNED)
def _on_unsigned(op: Operation) -> Shortcut:
    function, number = _ON_UNSIGNED[type(op)], number_of(op.results[0].type)
    return lambda *operands: wrapped(np.asarray(function(*operands)), number)


@_SHORTCUTS.of(*_ON_SIGNED)
def _on_signed(op: Operation) -> Shortcut:
    function, width, number = _ON_SIGNED[type(op)], number_of(op.operands[0].type).width, number_of(op.results[0].type)
    return lambda *operands: wrapped(np.asarray(function(*[as_signed(bits, width) for bits in operands])), number)


@_SHORTCUTS.of(*_DIVISIONS)
def _divide(op: arith.Division) -> Shortcut:
    function, width = _DIVISIONS[type(op)], number_of(op.result.type).width

    def compute(lhs: Array, rhs: Array) -> Array | None:
        are_positive = (as_signed(lhs, width) >= 0).all() and (as_signed(rhs, width) > 0).all()
        return np.asarray(function(lhs, rhs)) if are_positive else None

    return compute


@_SHORTCUTS.of(arith.SIToFP)
def _to_float(op: arith.SIToFP) -> Shortcut:
    width, number = number_of(op.input.type).width, number_of(op.result.type)

    def compute(bits: Array) -> Array | None:
        doubles = as_signed(bits, width).astype(float)
        return encode(doubles, number) if (np.abs(doubles) <= 1 << 24).all() else None

    return compute


@_SHORTCUTS.of(arith.Select)
def _select(op: arith.Select) -> Shortcut:
    return np.where


@_SHORTCUTS.of(arith.CmpI)
def _compare_integers(op: arith.CmpI) -> Shortcut:
    holds, width = getattr(operator, op.predicate[-2:]), number_of(op.lhs.type).width
    if op.predicate.startswith("s"):
        return lambda lhs, rhs: np.asarray(holds(as_signed(lhs, width), as_signed(rhs, width)), np.uint8)
    return lambda lhs, rhs: np.asarray(holds(lhs, rhs), np.uint8)


@_SHORTCUTS.of(arith.CmpF)
def _compare_floats(op: arith.CmpF) -> Shortcut | None:
    if op.predicate in ("true", "false"):
        return None
    holds = getattr(operator, op.predicate[1:], lambda *_: op.predicate == "ord")
    if_unordered, number = op.predicate[0] == "u", number_of(op.lhs.type)

    def compare(*operands: Array) -> Array:
        lhs, rhs = (decode(bits, number) for bits in operands)
        return np.where(np.isnan(lhs) | np.isnan(rhs), if_unordered, holds(lhs, rhs)).astype(np.uint8)

    return compare


def running_total_for(op: Operation) -> Callable[[Array], Array] | None:
    """Combines bits along their first axis, strictly in order, as repeating the op would."""
    if shortcut_for(op) is None or not isinstance(op, arith.AddF | arith.MulF | arith.AddI | arith.MulI):
        return None
    function = np.add if isinstance(op, arith.AddF | arith.AddI) else np.multiply
    number = number_of(op.result.type)
    dtype = bits_dtype(number) if (floats := float_dtype(number)) is None else floats
    return lambda bits: encode(np.asarray(function.accumulate(bits.view(dtype), dtype=dtype)[-1]), number)
