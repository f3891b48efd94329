"""The math ops for which LLVM has intrinsics. The others are for `math_to_libm` and `expansion.math`."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, llvm, math
from payload_ir.dialects.llvm import intr
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import i32
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Op
from payload_ir.transforms.conversion.llvm_common import (
    TO_LLVM,
    LLVMBuilder,
    LLVMOptions,
    check_floats,
    convert_to_llvm,
    fast_math,
    replace_by_rows,
    replace_one_to_one,
)


@define_pass("convert-math-to-llvm")
def convert_math_to_llvm(rewriter: Rewriter, root: Operation, *, approximate_log1p: bool = True) -> None:
    """Rewrites math ops into LLVM's intrinsics, and leaves those that have none.

    math.sqrt %x : f32    ->    llvm.intr.sqrt(%x) : (f32) -> f32
    """
    convert_to_llvm(rewriter, root, TO_LLVM.of_dialects("math"), LLVMOptions(approximate_log1p=approximate_log1p))


_INTRINSICS: dict[type[Operation], type[Op]] = {
    math.AbsF: intr.FAbs, math.CopySign: intr.CopySign, math.Fma: intr.FMA, math.CtPop: intr.CtPop,
    math.Ceil: intr.Ceil, math.Floor: intr.Floor, math.Trunc: intr.Trunc,
    math.Round: intr.Round, math.RoundEven: intr.RoundEven,
    math.Sqrt: intr.Sqrt, math.PowF: intr.Pow, math.Exp: intr.Exp, math.Exp2: intr.Exp2,
    math.Log: intr.Log, math.Log2: intr.Log2, math.Log10: intr.Log10,
    math.Sin: intr.Sin, math.Cos: intr.Cos, math.Tan: intr.Tan,
    math.Asin: intr.Asin, math.Acos: intr.Acos, math.Atan: intr.Atan, math.Atan2: intr.Atan2,
    math.Sinh: intr.Sinh, math.Cosh: intr.Cosh, math.Tanh: intr.Tanh,
}  # fmt: skip

_NAN, _INFINITE, _NORMAL, _FINITE = 0b00_0000_0011, 0b10_0000_0100, 0b01_0000_1000, 0b01_1111_1000
"""Masks for `llvm.is.fpclass`. Its bits are the two kinds of NaN, and then the classes from -inf to +inf."""

_CLASSES: dict[type[Operation], int] = {
    math.IsNaN: _NAN,
    math.IsInf: _INFINITE,
    math.IsNormal: _NORMAL,
    math.IsFinite: _FINITE,
}


@TO_LLVM.of(*_INTRINSICS)
def _intrinsic(op: Op, builder: LLVMBuilder) -> bool:
    return replace_one_to_one(builder, _INTRINSICS[type(op)])


@TO_LLVM.of(math.AbsI)
def _absolute(op: math.AbsI, builder: LLVMBuilder) -> bool:
    return replace_one_to_one(builder, intr.Abs, is_int_min_poison=False)


@TO_LLVM.of(math.CtLz, math.CtTz)
def _count_zeros(op: math.IntegerUnary, builder: LLVMBuilder) -> bool:
    return replace_one_to_one(builder, intr.Ctlz if isinstance(op, math.CtLz) else intr.Cttz, is_zero_poison=False)


@TO_LLVM.of(*_CLASSES)
def _classify(op: math.Classification, builder: LLVMBuilder) -> bool:
    return replace_one_to_one(builder, intr.IsFPClass, classes=_CLASSES[type(op)])


@TO_LLVM.of(math.FPowI)
def _integer_power(op: math.FPowI, builder: LLVMBuilder) -> bool:
    if op.rhs.type is not i32:
        return builder.no_match("LLVM compiles 'powi' only with one exponent, of type i32")
    return replace_one_to_one(builder, intr.PowI)


@TO_LLVM.of(math.SinCos)
def _sine_and_cosine(op: math.SinCos, builder: LLVMBuilder) -> bool:
    check_floats(op)
    (angle,) = builder.operands
    if isinstance(angle.type, llvm.ArrayType):
        return builder.replace(
            [builder.value(kind(input=op.input, fastmath=op.fastmath)) for kind in (math.Sin, math.Cos)]
        )
    both = builder.value(intr.SinCos(input=angle, fastmath=fast_math(op)))
    return builder.replace([builder.member(both, 0), builder.member(both, 1)])


@TO_LLVM.of(math.Rsqrt, math.ExpM1, math.Log1p)
def _by_formula(op: arith.FloatUnary, builder: LLVMBuilder) -> bool:
    """1 / sqrt(x), exp(x) - 1 and log(1 + x). The last two lose digits near zero, which libm's functions keep."""
    if isinstance(op, math.Log1p) and not builder.types.options.approximate_log1p:
        return builder.no_match("approximate-log1p is off")
    flags = fast_math(op)

    def compute(rows: Sequence[Value], type: Type) -> Value:
        one = builder.number(1, type)
        if isinstance(op, math.Log1p):
            shifted = builder.value(llvm.FAdd(lhs=one, rhs=rows[0], fastmath=flags))
            return builder.value(intr.Log(inputs=[shifted], fastmath=flags))
        if isinstance(op, math.ExpM1):
            power = builder.value(intr.Exp(inputs=rows, fastmath=flags))
            return builder.value(llvm.FSub(lhs=power, rhs=one, fastmath=flags))
        root = builder.value(intr.Sqrt(inputs=rows, fastmath=flags))
        return builder.value(llvm.FDiv(lhs=one, rhs=root, fastmath=flags))

    return replace_by_rows(builder, compute)
