"""Evaluators of the llvm dialect's arithmetic and intrinsics. Most borrow that of the same op in arith or math."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import add, sub
from typing import Any

from payload_ir.analysis.evaluation.integers import signed, wrap
from payload_ir.analysis.evaluation.table import EVALUATORS, Evaluator, Poisoned, evaluator_of, format_of, width_of
from payload_ir.dialects import arith, llvm, math
from payload_ir.dialects.llvm import intr
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation, Value, types_of
from payload_ir.ir.types import element_type
from payload_ir.schema import Op

_TWINS: dict[type[Operation], type[Op]] = {
    llvm.Add: arith.AddI, llvm.Sub: arith.SubI, llvm.Mul: arith.MulI,
    llvm.SDiv: arith.DivSI, llvm.UDiv: arith.DivUI, llvm.SRem: arith.RemSI, llvm.URem: arith.RemUI,
    llvm.And: arith.AndI, llvm.Or: arith.OrI, llvm.XOr: arith.XOrI,
    llvm.Shl: arith.ShLI, llvm.LShr: arith.ShRUI, llvm.AShr: arith.ShRSI,
    llvm.FAdd: arith.AddF, llvm.FSub: arith.SubF, llvm.FMul: arith.MulF, llvm.FDiv: arith.DivF,
    llvm.FRem: arith.RemF, llvm.FNeg: arith.NegF, llvm.ICmp: arith.CmpI, llvm.FCmp: arith.CmpF,
    llvm.Trunc: arith.TruncI, llvm.ZExt: arith.ExtUI, llvm.SExt: arith.ExtSI,
    llvm.FPExt: arith.ExtF, llvm.FPTrunc: arith.TruncF,
    llvm.UIToFP: arith.UIToFP, llvm.SIToFP: arith.SIToFP, llvm.FPToUI: arith.FPToUI, llvm.FPToSI: arith.FPToSI,
    intr.SMax: arith.MaxSI, intr.SMin: arith.MinSI, intr.UMax: arith.MaxUI, intr.UMin: arith.MinUI,
    intr.MaxNum: arith.MaxNumF, intr.MinNum: arith.MinNumF, intr.Maximum: arith.MaximumF, intr.Minimum: arith.MinimumF,
    intr.FAbs: math.AbsF, intr.CopySign: math.CopySign, intr.FMA: math.Fma, intr.FMulAdd: math.Fma,
    intr.Ceil: math.Ceil, intr.Floor: math.Floor, intr.Trunc: math.Trunc, intr.Round: math.Round,
    intr.RoundEven: math.RoundEven, intr.Rint: math.RoundEven, intr.NearbyInt: math.RoundEven,
    intr.Sqrt: math.Sqrt, intr.Pow: math.PowF, intr.PowI: math.FPowI, intr.Exp: math.Exp, intr.Exp2: math.Exp2,
    intr.Log: math.Log, intr.Log2: math.Log2, intr.Log10: math.Log10,
    intr.Sin: math.Sin, intr.Cos: math.Cos, intr.Tan: math.Tan,
    intr.Asin: math.Asin, intr.Acos: math.Acos, intr.Atan: math.Atan, intr.Atan2: math.Atan2,
    intr.Sinh: math.Sinh, intr.Cosh: math.Cosh, intr.Tanh: math.Tanh,
    intr.Abs: math.AbsI, intr.Ctlz: math.CtLz, intr.Cttz: math.CtTz, intr.CtPop: math.CtPop,
}  # fmt: skip


def _funnel_left(width: int, high: int, low: int, count: int) -> int:
    return wrap(width, (high << width | low) << count % width >> width)


def _saturating(combine: Callable[[int, int], int], *, is_signed: bool) -> Callable[[int, int, int], int]:
    def evaluate(width: int, lhs: int, rhs: int) -> int:
        lowest = -(1 << width - 1) * is_signed
        numbers = (signed(width, bits) if is_signed else bits for bits in (lhs, rhs))
        return wrap(width, min(max(combine(*numbers), lowest), lowest + (1 << width) - 1))

    return evaluate


_ON_BITS: dict[type[Operation], Callable[..., int]] = {
    intr.BitReverse: lambda width, bits: int(f"{bits:0{width}b}"[::-1], 2),
    intr.BSwap: lambda width, bits: int.from_bytes(bits.to_bytes((width + 7) // 8, "little"), "big"),
    intr.Expect: lambda width, bits, expected: bits,
    intr.SAddSat: _saturating(add, is_signed=True),
    intr.UAddSat: _saturating(add, is_signed=False),
    intr.SSubSat: _saturating(sub, is_signed=True),
    intr.USubSat: _saturating(sub, is_signed=False),
    intr.FShl: _funnel_left,
    intr.FShr: lambda width, high, low, count: wrap(width, (high << width | low) >> count % width),
}


def _borrowed(kind: type[Op], op: Operation, **fields: Any) -> Callable[..., Any]:
    slots = [slot for slot in kind.definition.attributes if slot.field in fields]
    stated = {slot.key: attr for slot in slots if (attr := slot.encode(fields[slot.field])) is not None}
    operands = [Value(operand.type) for operand in op.operands]
    evaluator = evaluator_of(kind.create(operands, types_of(op.results), kind.definition.stored_defaults | stated))
    assert evaluator is not None
    return evaluator


def _poisonous_operands(op: Operation) -> Callable[..., bool] | None:
    """For the flags that the twin lacks."""
    sign = 1 << width_of(op.operands[0]) >> 1
    match op:
        case intr.Abs(is_int_min_poison=True):
            return lambda bits: bits == sign
        case intr.CountZeros(is_zero_poison=True):
            return lambda bits: bits == 0
        case llvm.ZExt(non_negative=True) | llvm.UIToFP(non_negative=True):
            return lambda bits: bits >= sign
        case llvm.Or(disjoint=True):
            return lambda lhs, rhs: bool(lhs & rhs)
    return None


@EVALUATORS.of(*_TWINS)
def _like_its_twin(op: Operation) -> Evaluator | None:
    if not isinstance(element_type(op.operands[0].type), NumberType):  # as when pointers are compared
        return None
    fields: dict[str, Any] = {}
    match op:
        case llvm.ICmp() | llvm.FCmp():
            fields["predicate"] = op.predicate.removeprefix("_")
        case llvm.Overflowing() | llvm.Trunc():
            fields["overflow"] = arith.Overflow(op.overflow)
        case llvm.MaybeExact():
            fields["exact"] = op.exact
    evaluate = _borrowed(_TWINS[type(op)], op, **fields)
    if (is_poisonous := _poisonous_operands(op)) is None:
        return evaluate

    def checked(*operands: int) -> Any:
        if is_poisonous(*operands):
            raise Poisoned("a flag rules out these operands", evaluate(*operands))
        return evaluate(*operands)

    return checked


@EVALUATORS.of(*_ON_BITS)
def _on_bits(op: Operation) -> Evaluator:
    return partial(_ON_BITS[type(op)], width_of(op.results[0]))


@EVALUATORS.of(intr.Exp10)
def _power_of_ten(op: intr.Exp10) -> Evaluator:
    return partial(_borrowed(math.PowF, op), format_of(op.result).encode(10.0))
