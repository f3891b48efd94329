"""The scalar functions of which the bodies of named ops are made. Each picks its op by the types of its operands."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from payload_ir.dialects import arith, complex, math
from payload_ir.ir.attributes import FloatAttr, TypedAttr
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.ir.location import Location
from payload_ir.ir.terms import Type
from payload_ir.ir.types import ComplexType, FloatType, IndexType, IntegerType, i1
from payload_ir.schema import Op
from payload_ir.schema.enums import EnumAttr


class _Binary(NamedTuple):
    """The op for each kind of operand that the function takes."""

    on_floats: type[Op] | None
    on_integers: type[Op] | None
    on_booleans: type[Op] | None
    on_complex: type[Op] | None = None


_UNARY: dict[str, type[Op]] = {
    "exp": math.Exp,
    "log": math.Log,
    "abs": math.AbsF,
    "ceil": math.Ceil,
    "floor": math.Floor,
    "negf": arith.NegF,
    "round": math.Round,
    "sqrt": math.Sqrt,
    "rsqrt": math.Rsqrt,
    "tanh": math.Tanh,
    "erf": math.Erf,
}
_BINARY = {
    "add": _Binary(arith.AddF, arith.AddI, arith.OrI, complex.Add),
    "sub": _Binary(arith.SubF, arith.SubI, None, complex.Sub),
    "mul": _Binary(arith.MulF, arith.MulI, arith.AndI, complex.Mul),
    "div": _Binary(arith.DivF, arith.DivSI, None, complex.Div),
    "div_unsigned": _Binary(None, arith.DivUI, None),
    "max_signed": _Binary(arith.MaximumF, arith.MaxSI, arith.MaxSI),
    "min_signed": _Binary(arith.MinimumF, arith.MinSI, arith.MinSI),
    "max_unsigned": _Binary(None, arith.MaxUI, None),
    "min_unsigned": _Binary(None, arith.MinUI, None),
    "powf": _Binary(math.PowF, None, None),
}


class UnaryFnAttr(EnumAttr):
    mnemonic = "linalg.unary_fn"
    cases = (*_UNARY, "reciprocal", "square")


class BinaryFnAttr(EnumAttr):
    mnemonic = "linalg.binary_fn"
    cases = tuple(_BINARY)


class TernaryFnAttr(EnumAttr):
    mnemonic = "linalg.ternary_fn"
    cases = ("select",)


class TypeFnAttr(EnumAttr):
    mnemonic = "linalg.type_fn"
    cases = ("cast_signed", "cast_unsigned")


class ElementwiseKindAttr(EnumAttr):
    mnemonic = "linalg.elementwise_kind"
    cases = (*UnaryFnAttr.cases, *BinaryFnAttr.cases, *TernaryFnAttr.cases)


def arity_of(function: str) -> int:
    return 1 if function in UnaryFnAttr.cases else 2 if function in BinaryFnAttr.cases else 3


class Scalars:
    """Appends scalar ops to a body that is not yet part of an op."""

    def __init__(self, block: Block, location: Location) -> None:
        self._block = block
        self._location = location

    def append(self, op: Operation) -> Value:
        op.location = self._location
        return self._block.append(op).results[0]

    def constant(self, value: TypedAttr) -> Value:
        return self.append(arith.Constant(value=value))

    def apply(self, function: str, *operands: Value) -> Value:
        """`function` is a case of `ElementwiseKindAttr`."""
        if function == "select":
            return self._emit(arith.Select, operands, operands[1].type)
        build: Callable[..., Value] = self._binary if function in _BINARY else self._unary
        return build(function, *operands)

    def cast(self, value: Value, target: Type, how: str = "cast_signed") -> Value:
        """`how` is a case of `TypeFnAttr`."""
        if value.type is target:
            return value
        if isinstance(target, ComplexType):
            return self._to_complex(value, target, how)
        kind = _conversion(value.type, target, unsigned=how == "cast_unsigned")
        if kind is None:
            raise DiagnosticError(f"could not cast operand of type '{value.type}' to '{target}'", self._location)
        return self._emit(kind, [value], target)

    def _unary(self, function: str, value: Value) -> Value:
        if not isinstance(value.type, FloatType):
            raise DiagnosticError(f"unsupported non numeric type: {function} of '{value.type}'", self._location)
        if function == "reciprocal":
            return self._binary("div", self.constant(FloatAttr.of(1.0, value.type)), value)
        if function == "square":
            return self._binary("mul", value, value)
        return self._emit(_UNARY[function], [value], value.type)

    def _binary(self, function: str, lhs: Value, rhs: Value) -> Value:
        ops, operand_type = _BINARY[function], lhs.type
        if type(operand_type) is not type(rhs.type) or not isinstance(lhs.type, FloatType | IntegerType | ComplexType):
            raise DiagnosticError(
                "Cannot build binary Linalg operation: expects allComplex, allFloatingPoint, or allInteger, "
                f"got '{lhs.type}' and '{rhs.type}'",
                self._location,
            )
        if isinstance(operand_type, ComplexType) and ops.on_complex:
            return self._emit(ops.on_complex, [lhs, rhs], operand_type)
        if isinstance(operand_type, FloatType) and ops.on_floats:
            return self._emit(ops.on_floats, [lhs, rhs], operand_type)
        if isinstance(operand_type, IntegerType) and (
            kind := ops.on_booleans if operand_type is i1 else ops.on_integers
        ):
            return self._emit(kind, [lhs, rhs], operand_type)
        operands = "bools" if operand_type is i1 else f"'{operand_type}'"
        raise DiagnosticError(f"unsupported operation: {function} with {operands}", self._location)

    def _to_complex(self, value: Value, target: ComplexType, how: str) -> Value:
        if isinstance(value.type, ComplexType):
            parts = [self._emit(kind, [value], value.type.element) for kind in (complex.Re, complex.Im)]
            parts = [self.cast(part, target.element, how) for part in parts]
        elif isinstance(target.element, FloatType):
            parts = [self.cast(value, target.element, how), self.constant(FloatAttr.of(0.0, target.element))]
        else:
            raise DiagnosticError(f"could not cast operand of type '{value.type}' to '{target}'", self._location)
        return self._emit(complex.Create, parts, target)

    def _emit(self, kind: type[Op], operands: Iterable[Value], type: Type) -> Value:
        return self.append(kind.create(operands, [type], dict(kind.definition.stored_defaults)))


def _conversion(source: Type, target: Type, unsigned: bool) -> type[Op] | None:
    match source, target:
        case FloatType(), IntegerType():
            return arith.FPToUI if unsigned else arith.FPToSI
        case IntegerType(), FloatType():
            return arith.UIToFP if unsigned else arith.SIToFP
        case IndexType(), IntegerType():
            return arith.IndexCast
        case IntegerType(width=old), IntegerType(width=new) if old != new:
            return arith.TruncI if new < old else arith.ExtUI if unsigned else arith.ExtSI
        case FloatType(width=old), FloatType(width=new) if old != new:
            return arith.TruncF if new < old else arith.ExtF
    return None
