"""Divisions and truncations that round otherwise than LLVM's instructions do. Each corrects their result."""

from __future__ import annotations

from payload_ir.dialects import llvm
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, IntegerType, element_type, with_element
from payload_ir.transforms.conversion.llvm_common.builder import LLVMBuilder


def ceil_divide(builder: LLVMBuilder, lhs: Value, rhs: Value, *, signed: bool) -> Value:
    zero = builder.number(0, lhs.type)
    if not signed:
        is_zero, one = builder.compare("eq", lhs, zero), builder.number(1, lhs.type)
        quotient = builder.binary(llvm.UDiv, builder.binary(llvm.Sub, lhs, one), rhs)
        return builder.select(is_zero, zero, builder.binary(llvm.Add, quotient, one))
    one = builder.number(1, lhs.type)
    quotient, is_inexact = _divide(builder, lhs, rhs)
    is_positive = builder.compare("eq", builder.compare("slt", lhs, zero), builder.compare("slt", rhs, zero))
    was_lowered = builder.binary(llvm.And, is_inexact, is_positive)
    return builder.select(was_lowered, builder.binary(llvm.Add, quotient, one), quotient)


def floor_divide(builder: LLVMBuilder, lhs: Value, rhs: Value) -> Value:
    quotient, is_inexact = _divide(builder, lhs, rhs)
    zero = builder.number(0, lhs.type)
    is_negative = builder.compare("ne", builder.compare("slt", lhs, zero), builder.compare("slt", rhs, zero))
    was_raised = builder.binary(llvm.And, is_inexact, is_negative)
    return builder.select(was_raised, builder.binary(llvm.Add, quotient, builder.number(-1, lhs.type)), quotient)


def _divide(builder: LLVMBuilder, lhs: Value, rhs: Value) -> tuple[Value, Value]:
    """The quotient, rounded towards zero, and whether there is a remainder."""
    quotient = builder.binary(llvm.SDiv, lhs, rhs)
    return quotient, builder.compare("ne", lhs, builder.binary(llvm.Mul, quotient, rhs))


def truncate_float(builder: LLVMBuilder, wide: Value, type: Type, rounding: str) -> Value:
    """The nearest float of the type, or a neighbour. Adding one to a float's bits takes it a step away from zero."""
    lane = element_type(type)
    assert isinstance(lane, FloatType)
    integers = with_element(type, IntegerType(lane.width))

    def test(predicate: str, lhs: Value, rhs: Value) -> Value:
        return builder.value(llvm.FCmp(predicate=predicate, lhs=lhs, rhs=rhs))

    def widened(narrow: Value) -> Value:
        return builder.cast(llvm.FPExt, narrow, wide.type)

    def stepped(step: int) -> Value:
        return builder.cast(llvm.Bitcast, builder.binary(llvm.Add, bits, builder.number(step, integers)), type)

    nearest = builder.cast(llvm.FPTrunc, wide, type)
    bits, back = builder.cast(llvm.Bitcast, nearest, integers), widened(nearest)
    if rounding == "to_nearest_away":
        outer = stepped(1)
        is_tie = test("oeq", builder.binary(llvm.FSub, wide, back), builder.binary(llvm.FSub, widened(outer), wide))
        return builder.select(is_tie, outer, nearest)
    is_negative = test("olt", wide, builder.number(0, wide.type))
    if rounding == "toward_zero":
        overshoots = builder.select(is_negative, test("olt", back, wide), test("ogt", back, wide))
        return builder.select(overshoots, stepped(-1), nearest)
    predicate, step = ("olt", 1) if rounding == "upward" else ("ogt", -1)
    return builder.select(
        test(predicate, back, wide), builder.select(is_negative, stepped(-step), stepped(step)), nearest
    )
