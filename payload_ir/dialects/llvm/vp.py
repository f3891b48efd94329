"""LLVM's vector predication intrinsics, which work on the lanes that a mask selects among the first `length`."""

# ruff: noqa: E701

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from payload_ir.dialects.llvm import arithmetic, casts, intr
from payload_ir.dialects.llvm.types import FLOATS, INTEGERS, POINTER, VECTOR, lanes_of
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import i32
from payload_ir.schema import Op, Pure, operand, result_of, variadic_operand
from payload_ir.schema.constraints import BOOL_LIKE, SameType, booleans_like, element_of, type_of

_VECTORS = SameType(VECTOR)


class Predicated(intr.Intrinsic):
    def verify(self) -> None:
        if len({lanes_of(value.type) for value in (*self.operands, *self.results)} - {None}) > 1:
            raise self.error("expected all its vectors to have as many lanes")


class Lanewise(Predicated, Pure):
    """The lanes that it leaves out are poison."""

    inputs: Sequence[Value] = variadic_operand(_VECTORS)
    mask: Value = operand(BOOL_LIKE)
    length: Value = operand(i32)
    result: Value = result_of(VECTOR)

    plain: ClassVar[type[Op]]
    """The op that does the same to all lanes."""
    arity: ClassVar[int] = 2

    def verify(self) -> None:
        if len(self.inputs) != self.arity:
            raise self.error(f"expected {self.arity + 2} operands, but found {len(self.operands)}")
        if not self._makes(source := self.inputs[0].type, target := self.result.type):
            raise self.error(f"cannot make '{target}' of '{source}'")

    def _makes(self, source: Type, target: Type) -> bool:
        on_floats = issubclass(self.plain, arithmetic.WithFastMath)
        return source is target and (FLOATS if on_floats else INTEGERS).accepts(target)


class Conversion(Lanewise):
    plain: ClassVar[type[casts.Conversion]]

    arity = 1
    overloaded_on = ("result", "input")

    @property
    def input(self) -> Value:
        return self.inputs[0]

    def _makes(self, source: Type, target: Type) -> bool:
        return self.plain.converts[0].accepts(source) and self.plain.converts[1].accepts(target)


class Reduction(Predicated, Pure):
    start: Value = operand(element_of("vector"))
    vector: Value = operand(VECTOR)
    mask: Value = operand(booleans_like("vector"))
    length: Value = operand(i32)
    result: Value = result_of(element_of("vector"))

    plain: ClassVar[type[Op]]
    overloaded_on = ("vector",)


class Choice(Predicated, Pure):
    mask: Value = operand(booleans_like("true_value"))
    true_value: Value = operand(VECTOR)
    false_value: Value = operand(type_of("true_value"))
    length: Value = operand(i32)
    result: Value = result_of(type_of("true_value"))


class Select(Choice, name="llvm.intr.vp.select"):
    """The lanes from `length` on are poison."""


class Merge(Choice, name="llvm.intr.vp.merge"):
    """The lanes from `length` on are those of `false_value`."""


class Load(Predicated, intr.Reading, name="llvm.intr.vp.load"):
    address: Value = operand(POINTER)
    mask: Value = operand(BOOL_LIKE)
    length: Value = operand(i32)
    result: Value = result_of(VECTOR)

    overloaded_on = ("result", "address")


class Store(Predicated, intr.Writing, name="llvm.intr.vp.store"):
    value: Value = operand(VECTOR)
    address: Value = operand(POINTER)
    mask: Value = operand(BOOL_LIKE)
    length: Value = operand(i32)

    overloaded_on = ("value", "address")


# fmt: off
class Add(Lanewise, name="llvm.intr.vp.add"): plain = arithmetic.Add
class Sub(Lanewise, name="llvm.intr.vp.sub"): plain = arithmetic.Sub
class Mul(Lanewise, name="llvm.intr.vp.mul"): plain = arithmetic.Mul
class SDiv(Lanewise, name="llvm.intr.vp.sdiv"): plain = arithmetic.SDiv
class UDiv(Lanewise, name="llvm.intr.vp.udiv"): plain = arithmetic.UDiv
class SRem(Lanewise, name="llvm.intr.vp.srem"): plain = arithmetic.SRem
class URem(Lanewise, name="llvm.intr.vp.urem"): plain = arithmetic.URem
class And(Lanewise, name="llvm.intr.vp.and"): plain = arithmetic.And
class Or(Lanewise, name="llvm.intr.vp.or"): plain = arithmetic.Or
class XOr(Lanewise, name="llvm.intr.vp.xor"): plain = arithmetic.XOr
class Shl(Lanewise, name="llvm.intr.vp.shl"): plain = arithmetic.Shl
class LShr(Lanewise, name="llvm.intr.vp.lshr"): plain = arithmetic.LShr
class AShr(Lanewise, name="llvm.intr.vp.ashr"): plain = arithmetic.AShr
class FAdd(Lanewise, name="llvm.intr.vp.fadd"): plain = arithmetic.FAdd
class FSub(Lanewise, name="llvm.intr.vp.fsub"): plain = arithmetic.FSub
class FMul(Lanewise, name="llvm.intr.vp.fmul"): plain = arithmetic.FMul
class FDiv(Lanewise, name="llvm.intr.vp.fdiv"): plain = arithmetic.FDiv
class FRem(Lanewise, name="llvm.intr.vp.frem"): plain = arithmetic.FRem
class SMax(Lanewise, name="llvm.intr.vp.smax"): plain = intr.SMax
class SMin(Lanewise, name="llvm.intr.vp.smin"): plain = intr.SMin
class UMax(Lanewise, name="llvm.intr.vp.umax"): plain = intr.UMax
class UMin(Lanewise, name="llvm.intr.vp.umin"): plain = intr.UMin
class FNeg(Lanewise, name="llvm.intr.vp.fneg"): plain, arity = arithmetic.FNeg, 1
class FMA(Lanewise, name="llvm.intr.vp.fma"): plain, arity = intr.FMA, 3
class FMulAdd(Lanewise, name="llvm.intr.vp.fmuladd"): plain, arity = intr.FMulAdd, 3

class Trunc(Conversion, name="llvm.intr.vp.trunc"): plain = casts.Trunc
class ZExt(Conversion, name="llvm.intr.vp.zext"): plain = casts.ZExt
class SExt(Conversion, name="llvm.intr.vp.sext"): plain = casts.SExt
class FPTrunc(Conversion, name="llvm.intr.vp.fptrunc"): plain = casts.FPTrunc
class FPExt(Conversion, name="llvm.intr.vp.fpext"): plain = casts.FPExt
class FPToUI(Conversion, name="llvm.intr.vp.fptoui"): plain = casts.FPToUI
class FPToSI(Conversion, name="llvm.intr.vp.fptosi"): plain = casts.FPToSI
class UIToFP(Conversion, name="llvm.intr.vp.uitofp"): plain = casts.UIToFP
class SIToFP(Conversion, name="llvm.intr.vp.sitofp"): plain = casts.SIToFP

class ReduceAdd(Reduction, name="llvm.intr.vp.reduce.add"): plain = intr.ReduceAdd
class ReduceMul(Reduction, name="llvm.intr.vp.reduce.mul"): plain = intr.ReduceMul
class ReduceAnd(Reduction, name="llvm.intr.vp.reduce.and"): plain = intr.ReduceAnd
class ReduceOr(Reduction, name="llvm.intr.vp.reduce.or"): plain = intr.ReduceOr
class ReduceXOr(Reduction, name="llvm.intr.vp.reduce.xor"): plain = intr.ReduceXOr
class ReduceSMax(Reduction, name="llvm.intr.vp.reduce.smax"): plain = intr.ReduceSMax
class ReduceSMin(Reduction, name="llvm.intr.vp.reduce.smin"): plain = intr.ReduceSMin
class ReduceUMax(Reduction, name="llvm.intr.vp.reduce.umax"): plain = intr.ReduceUMax
class ReduceUMin(Reduction, name="llvm.intr.vp.reduce.umin"): plain = intr.ReduceUMin
class ReduceFAdd(Reduction, name="llvm.intr.vp.reduce.fadd"): plain = intr.ReduceFAdd
class ReduceFMul(Reduction, name="llvm.intr.vp.reduce.fmul"): plain = intr.ReduceFMul
class ReduceFMax(Reduction, name="llvm.intr.vp.reduce.fmax"): plain = intr.ReduceFMax
class ReduceFMin(Reduction, name="llvm.intr.vp.reduce.fmin"): plain = intr.ReduceFMin
# fmt: on
