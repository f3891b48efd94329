"""The complex dialect. Its ops take single numbers; `linalg.generic` applies them to arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.dialects.arith import FastMath
from payload_ir.dialects.arith.flags import FAST_MATH
from payload_ir.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr, TypedAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader, Type
from payload_ir.ir.types import ComplexType, FloatType, IntegerType, i1
from payload_ir.schema import ConstantLike, Elementwise, Pure, attribute, operand, result_of
from payload_ir.schema.constraints import FLOAT, SIGNLESS_INTEGER, Constraint, Derived, SameType, instance_of
from payload_ir.schema.kinds import attr_of

_OF_FLOATS = Constraint(
    "complex type with floating-point elements",
    lambda type: isinstance(type, ComplexType) and isinstance(type.element, FloatType),
)
_COMPLEX = SameType(_OF_FLOATS)
_FLAGS = "(`fastmath` `` $fastmath^)? attr-dict"


def _part_of(field: str) -> Derived:
    def part(type: Type) -> Type | None:
        return type.element if isinstance(type, ComplexType) else None

    return Derived(field, part, f"has the element type of '{field}'", FLOAT)


class NumberAttr(TypedAttr):
    """`#complex.number<:f32 1.0, 2.0>`"""

    real: FloatAttr
    imaginary: FloatAttr

    mnemonic = "complex.number"

    @property
    def type(self) -> ComplexType:
        return ComplexType(self.real.type)

    @property
    def parts(self) -> ArrayAttr:
        """As `complex.constant` holds them."""
        return ArrayAttr((self.real, self.imaginary))

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        reader.expect("<")
        reader.expect(":")
        part = reader.type()
        match reader.separated(lambda: reader.attribute(part)):
            case [FloatAttr() as real, FloatAttr() as imaginary]:
                reader.expect(">")
                if reader.accept(":") and reader.type() is not ComplexType(part):
                    raise reader.error(f"expected the type '{ComplexType(part)}'")
                return cls(real, imaginary)
        raise reader.error("expected two floating-point numbers")

    def print_value(self, nested: NestedPrinter) -> str:
        parts = ", ".join(part.print_value(nested) for part in (self.real, self.imaginary))
        return f"#{self.mnemonic}<:{nested(self.real.type)} {parts}>"


def has_parts_of(value: Attribute, type: Type) -> bool:
    """Whether the attribute can be the value of a `complex.constant` of the type."""
    if not isinstance(value, ArrayAttr) or not isinstance(type, ComplexType) or len(value.items) != 2:
        return False
    return all(isinstance(part, FloatAttr | IntegerAttr) and part.type is type.element for part in value.items)


class Constant(ConstantLike, name="complex.constant", syntax="$value attr-dict `:` type($result)"):
    value: ArrayAttr = attribute(attr_of(ArrayAttr))
    result: Value = result_of(instance_of("complex type", ComplexType))

    def result_names(self) -> Sequence[str]:
        return ("cst",)

    def verify(self) -> None:
        if len(self.value.items) != 2:
            raise self.error("requires 'value' to be a complex constant, represented as array of two values")
        if not has_parts_of(self.value, self.result.type):
            part = self.result.type_as(ComplexType).element
            raise self.error(f"requires attribute's elements to match the element type of the op's result ('{part}')")


class Create(Pure, name="complex.create", syntax="$real `,` $imaginary attr-dict `:` type($result)"):
    real: Value = operand(_part_of("result"))
    imaginary: Value = operand(_part_of("result"))
    result: Value = result_of(_OF_FLOATS)

    @classmethod
    def of(cls, real: Value, imaginary: Value) -> Self:
        return cls(real=real, imaginary=imaginary, result_types=[ComplexType(real.type)])


class Bitcast(Pure, name="complex.bitcast", syntax="$input attr-dict `:` type($input) `to` type($result)"):
    """The real part is the low half of the bits."""

    input: Value = operand()
    result: Value = result_of()

    def verify(self) -> None:
        source, target = self.input.type, self.result.type
        if source is target:
            return
        if not isinstance(source, IntegerType | FloatType | ComplexType):
            raise self.error("operand must be int/float/complex")
        if not isinstance(target, IntegerType | FloatType | ComplexType):
            raise self.error("result must be int/float/complex")
        if isinstance(source, ComplexType) == isinstance(target, ComplexType):
            raise self.error("requires that either input or output has a complex type")
        if source.width != target.width:
            raise self.error("casting bitwidths do not match")


class WithFastMath(Pure, Elementwise):
    fastmath: FastMath = attribute(FAST_MATH, default=FastMath())


class Unary(WithFastMath, syntax=f"$input {_FLAGS} `:` type($input)"):
    input: Value = operand(_COMPLEX)
    result: Value = result_of(_COMPLEX)


class ToReal(WithFastMath, syntax=f"$input {_FLAGS} `:` type($input)"):
    input: Value = operand(_OF_FLOATS)
    result: Value = result_of(_part_of("input"))


class Binary(WithFastMath, syntax=f"$lhs `,` $rhs {_FLAGS} `:` type($result)"):
    lhs: Value = operand(_COMPLEX)
    rhs: Value = operand(_COMPLEX)
    result: Value = result_of(_COMPLEX)


class Comparison(Pure, Elementwise, syntax="$lhs `,` $rhs attr-dict `:` type($lhs)"):
    lhs: Value = operand(_COMPLEX)
    rhs: Value = operand(_COMPLEX)
    result: Value = result_of(i1)


class PowI(Pure, Elementwise, name="complex.powi", syntax=f"$lhs `,` $rhs {_FLAGS} `:` type($result) `,` type($rhs)"):
    lhs: Value = operand(_COMPLEX)
    rhs: Value = operand(SIGNLESS_INTEGER)
    fastmath: FastMath | None = attribute(FAST_MATH, default=None)
    result: Value = result_of(_COMPLEX)


# fmt: off
class Re(ToReal, name="complex.re"): ...
class Im(ToReal, name="complex.im"): ...
class Abs(ToReal, name="complex.abs"): ...
class Angle(ToReal, name="complex.angle"): ...
class Equal(Comparison, name="complex.eq"): ...
class NotEqual(Comparison, name="complex.neq"): ...
class Add(Binary, name="complex.add"): ...
class Sub(Binary, name="complex.sub"): ...
class Mul(Binary, name="complex.mul"): ...
class Div(Binary, name="complex.div"): ...
class Pow(Binary, name="complex.pow"): ...
class Atan2(Binary, name="complex.atan2"): ...
class Neg(Unary, name="complex.neg"): ...
class Conj(Unary, name="complex.conj"): ...
class Sign(Unary, name="complex.sign"): ...
class Sqrt(Unary, name="complex.sqrt"): ...
class Rsqrt(Unary, name="complex.rsqrt"): ...
class Exp(Unary, name="complex.exp"): ...
class ExpM1(Unary, name="complex.expm1"): ...
class Log(Unary, name="complex.log"): ...
class Log1p(Unary, name="complex.log1p"): ...
class Sin(Unary, name="complex.sin"): ...
class Cos(Unary, name="complex.cos"): ...
class Tan(Unary, name="complex.tan"): ...
class Tanh(Unary, name="complex.tanh"): ...
# fmt: on
