"""Conversions between LLVM's types."""

from __future__ import annotations

from typing import ClassVar

from payload_ir.dialects.llvm.arithmetic import OVERFLOW_SYNTAX
from payload_ir.dialects.llvm.attributes import NO_FLAGS, OVERFLOW
from payload_ir.dialects.llvm.types import COMPATIBLE, FLOATS, INTEGERS, POINTERS, lanes_of, scalars_in
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, IntegerType, element_type
from payload_ir.schema import Pure, attribute, flag, operand, result_of
from payload_ir.schema.constraints import Constraint

_CAST = "attr-dict `:` type($input) `to` type($result)"


class Conversion(Pure, syntax=f"$input {_CAST}"):
    input: Value = operand(COMPATIBLE)
    result: Value = result_of(COMPATIBLE)

    converts: ClassVar[tuple[Constraint, Constraint]]
    """The constraints on the input and on the result."""
    widening: ClassVar[int] = 0
    """1 where the result must be wider than the input, and -1 where it must be narrower."""

    def verify(self) -> None:
        source, target = self.input.type, self.result.type
        keeps_lanes = isinstance(self, Bitcast) or lanes_of(source) == lanes_of(target)
        if not (self.converts[0].accepts(source) and self.converts[1].accepts(target) and keeps_lanes):
            raise self.error(f"cannot convert '{source}' to '{target}'")
        if self.widening and (_width(target) - _width(source)) * self.widening <= 0:
            raise self.error(f"expected '{target}' to be {'wider' if self.widening > 0 else 'narrower'}")


class Trunc(Conversion, name="llvm.trunc", syntax=f"$input {OVERFLOW_SYNTAX} {_CAST}"):
    overflow: frozenset[str] = attribute(OVERFLOW, key="overflowFlags", default=NO_FLAGS)

    converts = INTEGERS, INTEGERS
    widening = -1


class FromUnsigned(Conversion, syntax=f"(`nneg` $non_negative^)? $input {_CAST}"):
    non_negative: bool = flag(key="nonNeg")


class ZExt(FromUnsigned, name="llvm.zext"):
    converts = INTEGERS, INTEGERS
    widening = 1


class SExt(Conversion, name="llvm.sext"):
    converts = INTEGERS, INTEGERS
    widening = 1


class FPExt(Conversion, name="llvm.fpext"):
    converts = FLOATS, FLOATS
    widening = 1


class FPTrunc(Conversion, name="llvm.fptrunc"):
    converts = FLOATS, FLOATS
    widening = -1


class UIToFP(FromUnsigned, name="llvm.uitofp"):
    converts = INTEGERS, FLOATS


class SIToFP(Conversion, name="llvm.sitofp"):
    converts = INTEGERS, FLOATS


class FPToUI(Conversion, name="llvm.fptoui"):
    converts = FLOATS, INTEGERS


class FPToSI(Conversion, name="llvm.fptosi"):
    converts = FLOATS, INTEGERS


class PtrToInt(Conversion, name="llvm.ptrtoint"):
    converts = POINTERS, INTEGERS


class IntToPtr(Conversion, name="llvm.inttoptr"):
    converts = INTEGERS, POINTERS


class AddrSpaceCast(Conversion, name="llvm.addrspacecast"):
    converts = POINTERS, POINTERS


class Bitcast(Conversion, name="llvm.bitcast"):
    converts = (INTEGERS | FLOATS | POINTERS,) * 2

    def verify(self) -> None:
        if len({_width(type) * scalars_in(type) for type in (self.input.type, self.result.type)}) > 1:
            raise self.error("expected the input and the result to have as many bits")


def _width(type: Type) -> int:
    """The bits of a number or a lane. For a pointer, whose width is not known here, 0."""
    element = element_type(type)
    return element.width if isinstance(element, IntegerType | FloatType) else 0
