"""LLVM's intrinsic functions. `llvm.intr.x` is a call of `llvm.x`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from payload_ir.dialects.llvm.arithmetic import WithFastMath
from payload_ir.dialects.llvm.types import COMPATIBLE, FLOATS, INTEGERS, POINTER, POINTERS, VECTOR, StructType
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import VectorType, element_type, i1, i8, i32, i64, with_element
from payload_ir.schema import READ, WRITE, Effect, Op, Pure, attribute, operand, result_of, variadic_operand
from payload_ir.schema.constraints import (
    BOOL,
    BOOL_LIKE,
    SIGNLESS_INTEGER,
    SameType,
    booleans_like,
    element_of,
    type_of,
)
from payload_ir.schema.kinds import BOOLEAN, DENSE_I32S, I32, I64

_TYPES = "attr-dict `:` functional-type(operands, results)"
_FLOATS, _INTEGERS = SameType(FLOATS), SameType(INTEGERS)


class Intrinsic(Op):
    overloaded_on: ClassVar[tuple[str, ...]] = ("result",)
    """The fields whose types are part of the function's name in LLVM."""
    immediates: ClassVar[tuple[str, ...]] = ()
    """The attribute fields that LLVM takes as further arguments."""
    immediate_type: ClassVar[Type] = i32
    """Of those that are numbers."""


class Lanewise(Intrinsic, Pure):
    """A function of `arity` values of one type, lane by lane."""

    arity: ClassVar[int] = 1

    def verify(self) -> None:
        if len(self.operands) != self.arity:
            raise self.error(f"expected {self.arity} operands, but found {len(self.operands)}")

    def infer_result_types(self) -> Sequence[Type]:
        return [self.operands[0].type]


class FloatFunction(Lanewise, WithFastMath, syntax=f"`(` $inputs `)` {_TYPES}"):
    inputs: Sequence[Value] = variadic_operand(_FLOATS)
    result: Value = result_of(_FLOATS)


class IntegerFunction(Lanewise, syntax=f"`(` $inputs `)` {_TYPES}"):
    inputs: Sequence[Value] = variadic_operand(_INTEGERS)
    result: Value = result_of(_INTEGERS)


class WithExponent(Intrinsic, WithFastMath, syntax=f"`(` $base `,` $power `)` {_TYPES}"):
    base: Value = operand(_FLOATS)
    power: Value = operand(SIGNLESS_INTEGER)
    result: Value = result_of(_FLOATS)

    overloaded_on = ("result", "power")


class SinCos(Intrinsic, WithFastMath, name="llvm.intr.sincos", syntax=f"`(` $input `)` {_TYPES}"):
    input: Value = operand(FLOATS)
    result: Value = result_of(COMPATIBLE)

    overloaded_on = ("input",)

    def infer_result_types(self) -> Sequence[Type]:
        return [StructType((self.input.type,) * 2)]


class IsFPClass(Intrinsic, Pure, name="llvm.intr.is.fpclass"):
    input: Value = operand(FLOATS)
    classes: int = attribute(I32, key="bit")
    result: Value = result_of(booleans_like("input"))

    overloaded_on = ("input",)
    immediates = ("classes",)


class Abs(Intrinsic, Pure, name="llvm.intr.abs"):
    input: Value = operand(_INTEGERS)
    is_int_min_poison: bool = attribute(BOOLEAN)
    result: Value = result_of(_INTEGERS)

    immediates = ("is_int_min_poison",)


class CountZeros(Intrinsic, Pure):
    input: Value = operand(_INTEGERS)
    is_zero_poison: bool = attribute(BOOLEAN)
    result: Value = result_of(_INTEGERS)

    immediates = ("is_zero_poison",)


class WithOverflow(Intrinsic, Pure):
    """Gives a struct of the wrapped result and of whether it overflowed."""

    lhs: Value = operand(_INTEGERS)
    rhs: Value = operand(_INTEGERS)
    result: Value = result_of(COMPATIBLE)

    overloaded_on = ("lhs",)

    def infer_result_types(self) -> Sequence[Type]:
        return [StructType((self.lhs.type, with_element(self.lhs.type, i1)))]


class ToInteger(Intrinsic, Pure, syntax=f"`(` $input `)` {_TYPES}"):
    input: Value = operand(FLOATS)
    result: Value = result_of(INTEGERS)

    overloaded_on = ("result", "input")


class Expect(Intrinsic, Pure, name="llvm.intr.expect", syntax="$value `,` $expected attr-dict `:` type($value)"):
    value: Value = operand(SIGNLESS_INTEGER)
    expected: Value = operand(type_of("value"))
    result: Value = result_of(type_of("value"))


class Reduction(Intrinsic, Pure):
    vector: Value = operand(VECTOR)
    result: Value = result_of(element_of("vector"))

    overloaded_on = ("vector",)


class FloatReduction(Reduction, WithFastMath, syntax=f"`(` $vector `)` {_TYPES}"): ...


class OrderedReduction(Intrinsic, WithFastMath):
    """Takes the lanes in order, unless it may reassociate."""

    start: Value = operand(element_of("vector"))
    vector: Value = operand(VECTOR)
    result: Value = result_of(element_of("vector"))

    overloaded_on = ("vector",)


class VScale(Intrinsic, Pure, name="llvm.intr.vscale"):
    result: Value = result_of(SIGNLESS_INTEGER)


class StepVector(Intrinsic, Pure, name="llvm.intr.stepvector", syntax="attr-dict `:` type($result)"):
    result: Value = result_of(VECTOR)


class ActiveLaneMask(
    Intrinsic,
    Pure,
    name="llvm.intr.get.active.lane.mask",
    syntax="$first `,` $end attr-dict `:` type($first) `,` type($end) `to` type($result)",
):
    first: Value = operand(_INTEGERS)
    end: Value = operand(_INTEGERS)
    result: Value = result_of(BOOL_LIKE)

    overloaded_on = ("result", "first")


class MatrixMultiply(Intrinsic, Pure, name="llvm.intr.matrix.multiply", syntax=f"$lhs `,` $rhs {_TYPES}"):
    """Each vector holds a matrix, column by column."""

    lhs: Value = operand(VECTOR)
    rhs: Value = operand(VECTOR)
    lhs_rows: int = attribute(I32)
    lhs_columns: int = attribute(I32)
    rhs_columns: int = attribute(I32)
    result: Value = result_of(VECTOR)

    overloaded_on = ("result", "lhs", "rhs")
    immediates = ("lhs_rows", "lhs_columns", "rhs_columns")

    def verify(self) -> None:
        _check_matrix(self, self.lhs, self.lhs_rows, self.lhs_columns)
        _check_matrix(self, self.rhs, self.lhs_columns, self.rhs_columns)
        _check_matrix(self, self.result, self.lhs_rows, self.rhs_columns)


class MatrixTranspose(
    Intrinsic,
    Pure,
    name="llvm.intr.matrix.transpose",
    syntax="$matrix attr-dict `:` type($matrix) `into` type($result)",
):
    matrix: Value = operand(VECTOR)
    rows: int = attribute(I32)
    columns: int = attribute(I32)
    result: Value = result_of(VECTOR)

    immediates = ("rows", "columns")

    def verify(self) -> None:
        _check_matrix(self, self.matrix, self.rows, self.columns)
        _check_matrix(self, self.result, self.columns, self.rows)


def _check_matrix(op: Op, matrix: Value, rows: int, columns: int) -> None:
    element = element_type(op.operands[0].type)
    if min(rows, columns) < 1 or matrix.type is not VectorType((rows * columns,), element):
        raise op.error(f"expected '{matrix.type}' to hold a {rows}x{columns} matrix of '{element}'")


class Interleave(Intrinsic, Pure, name="llvm.intr.vector.interleave2"):
    even: Value = operand(VECTOR)
    odd: Value = operand(type_of("even"))
    result: Value = result_of(VECTOR)


class Deinterleave(Intrinsic, Pure, name="llvm.intr.vector.deinterleave2"):
    vector: Value = operand(VECTOR)
    result: Value = result_of(COMPATIBLE)

    overloaded_on = ("vector",)


class ExtractVector(
    Intrinsic,
    Pure,
    name="llvm.intr.vector.extract",
    syntax="$vector `[` $pos `]` attr-dict `:` type($result) `from` type($vector)",
):
    vector: Value = operand(VECTOR)
    pos: int = attribute(I64)
    result: Value = result_of(VECTOR)

    overloaded_on = ("result", "vector")
    immediates = ("pos",)
    immediate_type = i64


class InsertVector(
    Intrinsic,
    Pure,
    name="llvm.intr.vector.insert",
    syntax="$value `,` $vector `[` $pos `]` attr-dict `:` type($value) `into` type($vector)",
):
    vector: Value = operand(VECTOR)
    value: Value = operand(VECTOR)
    pos: int = attribute(I64)
    result: Value = result_of(type_of("vector"))

    overloaded_on = ("result", "value")
    immediates = ("pos",)
    immediate_type = i64


class Reading(Intrinsic):
    def effects(self) -> Sequence[Effect]:
        return [Effect(READ)]


class Writing(Intrinsic):
    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE)]


class MaskedRead(Reading, syntax=f"$address `,` $mask `,` $pass_through {_TYPES}"):
    address: Value = operand(POINTERS)
    mask: Value = operand(BOOL_LIKE)
    pass_through: Value = operand(VECTOR)
    alignment: int = attribute(I32)
    result: Value = result_of(type_of("pass_through"))

    overloaded_on = ("result", "address")


class MaskedWrite(
    Writing, syntax="$value `,` $address `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($address)"
):
    value: Value = operand(VECTOR)
    address: Value = operand(POINTERS)
    mask: Value = operand(BOOL_LIKE)
    alignment: int = attribute(I32)

    overloaded_on = ("value", "address")


class ExpandLoad(Reading, name="llvm.intr.masked.expandload"):
    address: Value = operand(POINTER)
    mask: Value = operand(BOOL_LIKE)
    pass_through: Value = operand(VECTOR)
    result: Value = result_of(type_of("pass_through"))


class CompressStore(Writing, name="llvm.intr.masked.compressstore"):
    value: Value = operand(VECTOR)
    address: Value = operand(POINTER)
    mask: Value = operand(BOOL_LIKE)

    overloaded_on = ("value",)


class Copy(Intrinsic):
    target: Value = operand(POINTER)
    source: Value = operand(POINTER)
    length: Value = operand(SIGNLESS_INTEGER)
    volatile: bool = attribute(BOOLEAN, key="isVolatile")

    overloaded_on = ("target", "source", "length")
    immediates = ("volatile",)


class Memset(Writing, name="llvm.intr.memset"):
    target: Value = operand(POINTER)
    byte: Value = operand(i8)
    length: Value = operand(SIGNLESS_INTEGER)
    volatile: bool = attribute(BOOLEAN, key="isVolatile")

    overloaded_on = ("target", "length")
    immediates = ("volatile",)


class Prefetch(Intrinsic, name="llvm.intr.prefetch"):
    address: Value = operand(POINTER)
    rw: int = attribute(I32)
    hint: int = attribute(I32)
    cache: int = attribute(I32)

    overloaded_on = ("address",)
    immediates = ("rw", "hint", "cache")


class StackSave(Intrinsic, name="llvm.intr.stacksave", syntax="attr-dict `:` type($result)"):
    result: Value = result_of(POINTER)


class StackRestore(Intrinsic, name="llvm.intr.stackrestore", syntax="$address attr-dict `:` type($address)"):
    address: Value = operand(POINTER)

    overloaded_on = ("address",)


class LifetimeMarker(Intrinsic, syntax="$address attr-dict `:` type($address)"):
    address: Value = operand(POINTER)

    overloaded_on = ("address",)


class Assume(Intrinsic, name="llvm.intr.assume", syntax="$condition attr-dict `:` type($condition)"):
    condition: Value = operand(BOOL)
    bundle_sizes: Sequence[int] = attribute(DENSE_I32S, key="op_bundle_sizes", default=())

    overloaded_on = ()


class Trap(Intrinsic, name="llvm.intr.trap", syntax="attr-dict"):
    overloaded_on = ()


class _TwoInputs(Lanewise):
    arity = 2


class _ThreeInputs(Lanewise):
    arity = 3


# fmt: off
class FAbs(FloatFunction, name="llvm.intr.fabs"): ...
class Ceil(FloatFunction, name="llvm.intr.ceil"): ...
class Floor(FloatFunction, name="llvm.intr.floor"): ...
class Trunc(FloatFunction, name="llvm.intr.trunc"): ...
class Round(FloatFunction, name="llvm.intr.round"): ...
class RoundEven(FloatFunction, name="llvm.intr.roundeven"): ...
class Rint(FloatFunction, name="llvm.intr.rint"): ...
class NearbyInt(FloatFunction, name="llvm.intr.nearbyint"): ...
class Sqrt(FloatFunction, name="llvm.intr.sqrt"): ...
class Exp(FloatFunction, name="llvm.intr.exp"): ...
class Exp2(FloatFunction, name="llvm.intr.exp2"): ...
class Exp10(FloatFunction, name="llvm.intr.exp10"): ...
class Log(FloatFunction, name="llvm.intr.log"): ...
class Log2(FloatFunction, name="llvm.intr.log2"): ...
class Log10(FloatFunction, name="llvm.intr.log10"): ...
class Sin(FloatFunction, name="llvm.intr.sin"): ...
class Cos(FloatFunction, name="llvm.intr.cos"): ...
class Tan(FloatFunction, name="llvm.intr.tan"): ...
class Asin(FloatFunction, name="llvm.intr.asin"): ...
class Acos(FloatFunction, name="llvm.intr.acos"): ...
class Atan(FloatFunction, name="llvm.intr.atan"): ...
class Sinh(FloatFunction, name="llvm.intr.sinh"): ...
class Cosh(FloatFunction, name="llvm.intr.cosh"): ...
class Tanh(FloatFunction, name="llvm.intr.tanh"): ...

class Pow(FloatFunction, _TwoInputs, name="llvm.intr.pow"): ...
class Atan2(FloatFunction, _TwoInputs, name="llvm.intr.atan2"): ...
class CopySign(FloatFunction, _TwoInputs, name="llvm.intr.copysign"): ...
class MaxNum(FloatFunction, _TwoInputs, name="llvm.intr.maxnum"): ...
class MinNum(FloatFunction, _TwoInputs, name="llvm.intr.minnum"): ...
class Maximum(FloatFunction, _TwoInputs, name="llvm.intr.maximum"): ...
class Minimum(FloatFunction, _TwoInputs, name="llvm.intr.minimum"): ...

class FMA(FloatFunction, _ThreeInputs, name="llvm.intr.fma"): ...
class FMulAdd(FloatFunction, _ThreeInputs, name="llvm.intr.fmuladd"): ...

class PowI(WithExponent, name="llvm.intr.powi"): ...
class LdExp(WithExponent, name="llvm.intr.ldexp"): ...

class LRound(ToInteger, name="llvm.intr.lround"): ...
class LLRound(ToInteger, name="llvm.intr.llround"): ...
class LRint(ToInteger, name="llvm.intr.lrint"): ...
class LLRint(ToInteger, name="llvm.intr.llrint"): ...

class CtPop(IntegerFunction, name="llvm.intr.ctpop"): ...
class BitReverse(IntegerFunction, name="llvm.intr.bitreverse"): ...
class BSwap(IntegerFunction, name="llvm.intr.bswap"): ...

class SMax(IntegerFunction, _TwoInputs, name="llvm.intr.smax"): ...
class SMin(IntegerFunction, _TwoInputs, name="llvm.intr.smin"): ...
class UMax(IntegerFunction, _TwoInputs, name="llvm.intr.umax"): ...
class UMin(IntegerFunction, _TwoInputs, name="llvm.intr.umin"): ...

class SAddSat(IntegerFunction, _TwoInputs, name="llvm.intr.sadd.sat"): ...
class UAddSat(IntegerFunction, _TwoInputs, name="llvm.intr.uadd.sat"): ...
class SSubSat(IntegerFunction, _TwoInputs, name="llvm.intr.ssub.sat"): ...
class USubSat(IntegerFunction, _TwoInputs, name="llvm.intr.usub.sat"): ...

class SAddWithOverflow(WithOverflow, name="llvm.intr.sadd.with.overflow"): ...
class UAddWithOverflow(WithOverflow, name="llvm.intr.uadd.with.overflow"): ...
class SSubWithOverflow(WithOverflow, name="llvm.intr.ssub.with.overflow"): ...
class USubWithOverflow(WithOverflow, name="llvm.intr.usub.with.overflow"): ...
class SMulWithOverflow(WithOverflow, name="llvm.intr.smul.with.overflow"): ...
class UMulWithOverflow(WithOverflow, name="llvm.intr.umul.with.overflow"): ...

class FShl(IntegerFunction, _ThreeInputs, name="llvm.intr.fshl"): ...
class FShr(IntegerFunction, _ThreeInputs, name="llvm.intr.fshr"): ...

class Ctlz(CountZeros, name="llvm.intr.ctlz"): ...
class Cttz(CountZeros, name="llvm.intr.cttz"): ...

class ReduceAdd(Reduction, name="llvm.intr.vector.reduce.add"): ...
class ReduceMul(Reduction, name="llvm.intr.vector.reduce.mul"): ...
class ReduceAnd(Reduction, name="llvm.intr.vector.reduce.and"): ...
class ReduceOr(Reduction, name="llvm.intr.vector.reduce.or"): ...
class ReduceXOr(Reduction, name="llvm.intr.vector.reduce.xor"): ...
class ReduceSMax(Reduction, name="llvm.intr.vector.reduce.smax"): ...
class ReduceSMin(Reduction, name="llvm.intr.vector.reduce.smin"): ...
class ReduceUMax(Reduction, name="llvm.intr.vector.reduce.umax"): ...
class ReduceUMin(Reduction, name="llvm.intr.vector.reduce.umin"): ...

class ReduceFMax(FloatReduction, name="llvm.intr.vector.reduce.fmax"): ...
class ReduceFMin(FloatReduction, name="llvm.intr.vector.reduce.fmin"): ...
class ReduceFMaximum(FloatReduction, name="llvm.intr.vector.reduce.fmaximum"): ...
class ReduceFMinimum(FloatReduction, name="llvm.intr.vector.reduce.fminimum"): ...

class ReduceFAdd(OrderedReduction, name="llvm.intr.vector.reduce.fadd"): ...
class ReduceFMul(OrderedReduction, name="llvm.intr.vector.reduce.fmul"): ...

class MaskedLoad(MaskedRead, name="llvm.intr.masked.load"): ...
class Gather(MaskedRead, name="llvm.intr.masked.gather"): ...

class MaskedStore(MaskedWrite, name="llvm.intr.masked.store"): ...
class Scatter(MaskedWrite, name="llvm.intr.masked.scatter"): ...

class Memcpy(Copy, name="llvm.intr.memcpy"): ...
class Memmove(Copy, name="llvm.intr.memmove"): ...

class LifetimeStart(LifetimeMarker, name="llvm.intr.lifetime.start"): ...
class LifetimeEnd(LifetimeMarker, name="llvm.intr.lifetime.end"): ...
# fmt: on
