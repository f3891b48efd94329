"""Constants, arithmetic, comparisons and selection."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Self

from payload_ir.dialects.arith.flags import FAST_MATH, OVERFLOW, FastMath, Overflow
from payload_ir.ir.attributes import FloatAttr, IntegerAttr, TypedAttr
from payload_ir.ir.elements import DenseElementsAttr, ElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import AnyTensorType, IntegerType, VectorType, i1, index, with_element
from payload_ir.schema import (
    AddressArithmetic,
    Commutative,
    ConstantLike,
    Elementwise,
    Pure,
    SelectLike,
    attribute,
    flag,
    operand,
    result_of,
)
from payload_ir.schema.constraints import ANY, BOOL_LIKE, FLOAT_LIKE, INTEGER_LIKE, SameType, booleans_like, type_of
from payload_ir.schema.kinds import TYPED_ATTR, numbered_enum
from payload_ir.schema.traits import constant_of
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

_INTEGER, _FLOAT, _ANY = SameType(INTEGER_LIKE), SameType(FLOAT_LIKE), SameType(ANY)


class Constant(ConstantLike, name="arith.constant", syntax="attr-dict $value"):
    value: TypedAttr = attribute(TYPED_ATTR)
    result: Value = result_of(type_of("value"))

    def result_names(self) -> Sequence[str]:
        value = self.value
        if not isinstance(value, IntegerAttr):
            return ("cst",)
        if value.type is i1:
            return (str(value),)
        return (f"c{value.value}" if value.type is index else f"c{value.value}_{value.type}",)

    def verify(self) -> None:
        value, type = self.value, self.result.type
        if isinstance(type, IntegerType) and type.signedness:  # the elements of a vector or a tensor may have a sign
            raise self.error("integer return type must be signless")
        if not isinstance(value, IntegerAttr | FloatAttr | ElementsAttr):
            raise self.error("value must be an integer, float, or elements attribute")
        is_scalable = isinstance(value.type, VectorType) and any(value.type.scalable)
        if is_scalable and not (isinstance(value, DenseElementsAttr) and value.is_splat):
            raise self.error(
                "initializing scalable vectors with elements attribute is not supported unless it's a vector splat"
            )


def uniform_constant(value: Value) -> IntegerAttr | FloatAttr | None:
    """The number that a constant scalar is, or that every element of a constant is."""
    constant = constant_of(value)
    scalar = constant.splat_value if isinstance(constant, DenseElementsAttr) else constant
    return scalar if isinstance(scalar, IntegerAttr | FloatAttr) else None


class IntegerBinary(Pure, Elementwise, syntax="$lhs `,` $rhs attr-dict `:` type($result)"):
    lhs: Value = operand(_INTEGER)
    rhs: Value = operand(_INTEGER)
    result: Value = result_of(_INTEGER)


class Overflowing(IntegerBinary, syntax="$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($result)"):
    overflow: Overflow = attribute(OVERFLOW, key="overflowFlags", default=Overflow())


class MaybeExact(IntegerBinary, syntax="$lhs `,` $rhs (`exact` $exact^)? attr-dict `:` type($result)"):
    exact: bool = flag(key="isExact")


class Division(IntegerBinary):
    """Traps where the divisor is one of `undefined_for`."""

    undefined_for: ClassVar[tuple[int, ...]] = (0,)

    @property
    def is_speculatable(self) -> bool:
        divisor = uniform_constant(self.rhs)
        return divisor is not None and divisor.value not in self.undefined_for


class SignedDivision(Division):
    undefined_for = (0, -1)


# fmt: off
class AddI(Overflowing, Commutative, AddressArithmetic, name="arith.addi"): ...
class SubI(Overflowing, name="arith.subi"): ...
class ShLI(Overflowing, name="arith.shli"): ...
class ShRUI(MaybeExact, name="arith.shrui"): ...
class ShRSI(MaybeExact, name="arith.shrsi"): ...
class DivUI(MaybeExact, Division, name="arith.divui"): ...
class DivSI(MaybeExact, SignedDivision, name="arith.divsi"): ...
class CeilDivUI(Division, name="arith.ceildivui"): ...
class CeilDivSI(SignedDivision, name="arith.ceildivsi"): ...
class FloorDivSI(SignedDivision, name="arith.floordivsi"): ...
class RemUI(Division, name="arith.remui"): ...
class RemSI(SignedDivision, name="arith.remsi"): ...
class AndI(IntegerBinary, Commutative, name="arith.andi"): ...
class OrI(IntegerBinary, Commutative, name="arith.ori"): ...
class XOrI(IntegerBinary, Commutative, name="arith.xori"): ...
class MaxSI(IntegerBinary, Commutative, name="arith.maxsi"): ...
class MaxUI(IntegerBinary, Commutative, name="arith.maxui"): ...
class MinSI(IntegerBinary, Commutative, name="arith.minsi"): ...
class MinUI(IntegerBinary, Commutative, name="arith.minui"): ...
# fmt: on


class MulI(Overflowing, Commutative, name="arith.muli"):
    def result_names(self) -> Sequence[str]:
        for factor, other in (self.operands, self.operands[::-1]):
            if other.producer and other.producer.name == "vector.vscale":
                constant = constant_of(factor)
                return (f"c{constant.value}_vscale",) if isinstance(constant, IntegerAttr) else ()
        return ()


class AddUIExtended(
    Pure,
    Elementwise,
    Commutative,
    name="arith.addui_extended",
    syntax="$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
):
    lhs: Value = operand(_INTEGER)
    rhs: Value = operand(_INTEGER)
    sum: Value = result_of(_INTEGER, hint="sum")
    overflow: Value = result_of(booleans_like("lhs"), hint="overflow")


class ExtendedProduct(Pure, Elementwise, Commutative, syntax="$lhs `,` $rhs attr-dict `:` type($lhs)"):
    lhs: Value = operand(_INTEGER)
    rhs: Value = operand(_INTEGER)
    low: Value = result_of(_INTEGER, hint="low")
    high: Value = result_of(_INTEGER, hint="high")


class FloatUnary(Pure, Elementwise, syntax="$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"):
    input: Value = operand(_FLOAT)
    fastmath: FastMath = attribute(FAST_MATH, default=FastMath())
    result: Value = result_of(_FLOAT)


class FloatBinary(Pure, Elementwise, syntax="$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"):
    lhs: Value = operand(_FLOAT)
    rhs: Value = operand(_FLOAT)
    fastmath: FastMath = attribute(FAST_MATH, default=FastMath())
    result: Value = result_of(_FLOAT)


# fmt: off
class MulSIExtended(ExtendedProduct, name="arith.mulsi_extended"): ...
class MulUIExtended(ExtendedProduct, name="arith.mului_extended"): ...
class NegF(FloatUnary, name="arith.negf"): ...
class AddF(FloatBinary, Commutative, name="arith.addf"): ...
class SubF(FloatBinary, name="arith.subf"): ...
class MulF(FloatBinary, Commutative, name="arith.mulf"): ...
class DivF(FloatBinary, name="arith.divf"): ...
class RemF(FloatBinary, name="arith.remf"): ...
class MaximumF(FloatBinary, Commutative, name="arith.maximumf"): ...
class MinimumF(FloatBinary, Commutative, name="arith.minimumf"): ...
class MaxNumF(FloatBinary, Commutative, name="arith.maxnumf"): ...
class MinNumF(FloatBinary, Commutative, name="arith.minnumf"): ...
# fmt: on


INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


class CmpI(Pure, Elementwise, name="arith.cmpi", syntax="$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"):
    predicate: str = attribute(numbered_enum(*INTEGER_PREDICATES))
    lhs: Value = operand(_INTEGER)
    rhs: Value = operand(_INTEGER)
    result: Value = result_of(booleans_like("lhs"))


_FLOAT_PREDICATE = numbered_enum(
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)


class CmpF(
    Pure,
    Elementwise,
    name="arith.cmpf",
    syntax="$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)",
):
    predicate: str = attribute(_FLOAT_PREDICATE)
    lhs: Value = operand(_FLOAT)
    rhs: Value = operand(_FLOAT)
    fastmath: FastMath = attribute(FAST_MATH, default=FastMath())
    result: Value = result_of(booleans_like("lhs"))


class Select(SelectLike, Pure, Elementwise, CustomSyntax, name="arith.select"):
    condition: Value = operand(BOOL_LIKE)
    true_value: Value = operand(_ANY)
    false_value: Value = operand(_ANY)
    result: Value = result_of(_ANY)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        operands, attributes = reader.operands(), reader.attr_dict()
        reader.expect(":")
        first = reader.type()
        condition, type = (first, reader.type()) if reader.accept(",") else (i1, first)
        reader.check_types(operands, (condition, type, type))
        return cls.create(operands, [type], attributes)

    def print(self, printer: Printer) -> str:
        shown = [self.result] if self.condition.type is i1 else [self.condition, self.result]
        return f" {printer.values(self.operands)}{printer.attr_dict(self)} : {printer.types_of(shown)}"

    def verify(self) -> None:
        type = self.result.type
        allowed = (i1, with_element(type, i1)) if isinstance(type, VectorType | AnyTensorType) else (i1,)
        if self.condition.type not in allowed:
            raise self.error("failed to verify that condition is signless i1 or has matching shape")
