"""Questions that the arith folds and patterns ask about operands."""

from __future__ import annotations

from payload_ir.analysis.evaluation.integers import wrap
from payload_ir.analysis.evaluation.table import width_of
from payload_ir.dialects import arith
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute
from payload_ir.transforms.canonicalization.numbers import constant_from_bits


def uniform_bits(value: Value) -> int | None:
    """Of a constant scalar or splat."""
    number = arith.uniform_constant(value)
    if isinstance(number, IntegerAttr):
        return wrap(number.type.width, number.value)
    return number.bits if isinstance(number, FloatAttr) else None


def is_integer(value: Value, number: int) -> bool:
    """Whether the value is a scalar or splat with the low bits of `number`."""
    bits = uniform_bits(value)
    return bits is not None and bits == wrap(width_of(value), number)


def integer_like(value: Value, number: int) -> Attribute | None:
    """A constant of the value's type, if there can be one."""
    return constant_from_bits([number], value.type)


def complemented(value: Value) -> Value | None:
    """`x`, if the value is `xori(x, -1)`."""
    xor = value.producer
    return xor.lhs if isinstance(xor, arith.XOrI) and is_integer(xor.rhs, -1) else None


def other_operand(op: arith.IntegerBinary, one: Value) -> Value | None:
    """None unless `one` is an operand."""
    return op.lhs if op.rhs is one else op.rhs if op.lhs is one else None


def both_orders(op: arith.IntegerBinary) -> tuple[tuple[Value, Value], ...]:
    return (op.lhs, op.rhs), (op.rhs, op.lhs)
