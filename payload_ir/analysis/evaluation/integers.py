"""Two's complement arithmetic. Each function takes a width, and then the bits of its operands."""

from __future__ import annotations

import operator
from collections.abc import Callable

from payload_ir.analysis.evaluation.table import Poisoned, Undefined

Binary = Callable[[int, int, int], int]
Exact = Callable[[int, int], int]
"""A function on unbounded integers."""


def wrap(width: int, number: int) -> int:
    return number & ((1 << width) - 1)


def signed(width: int, bits: int) -> int:
    return bits - (1 << width) if width and bits >> (width - 1) else bits


def fits(width: int, number: int, *, as_signed: bool) -> bool:
    bits = wrap(width, number)
    return number == (signed(width, bits) if as_signed else bits)


def _on_unsigned(function: Exact) -> Binary:
    return lambda width, lhs, rhs: wrap(width, function(lhs, rhs))


def _on_signed(function: Exact) -> Binary:
    return lambda width, lhs, rhs: wrap(width, function(signed(width, lhs), signed(width, rhs)))


def _division(function: Exact, *, as_signed: bool) -> Binary:
    def divide(width: int, lhs: int, rhs: int) -> int:
        if not rhs:
            raise Undefined("division by zero")
        result = function(signed(width, lhs), signed(width, rhs)) if as_signed else function(lhs, rhs)
        if not fits(width, result, as_signed=as_signed):
            raise Undefined("signed division overflows")
        return wrap(width, result)

    return divide


def _shift(function: Exact, *, as_signed: bool = False) -> Binary:
    def shift(width: int, bits: int, amount: int) -> int:
        if amount >= width:
            raise Poisoned(f"a shift by {amount} is too far for {width} bits")
        return wrap(width, function(signed(width, bits) if as_signed else bits, amount))

    return shift


def _ceiling_quotient(lhs: int, rhs: int) -> int:
    return -(-lhs // rhs)


def _truncated_quotient(lhs: int, rhs: int) -> int:
    return lhs // rhs if (lhs < 0) == (rhs < 0) else _ceiling_quotient(lhs, rhs)


add, subtract, multiply = map(_on_unsigned, (operator.add, operator.sub, operator.mul))
bitwise_and, bitwise_or, bitwise_xor = map(_on_unsigned, (operator.and_, operator.or_, operator.xor))
max_signed, min_signed, max_unsigned, min_unsigned = (
    _on_signed(max),
    _on_signed(min),
    _on_unsigned(max),
    _on_unsigned(min),
)
divide_signed = _division(_truncated_quotient, as_signed=True)
divide_unsigned = _division(operator.floordiv, as_signed=False)
ceil_divide_signed = _division(_ceiling_quotient, as_signed=True)
ceil_divide_unsigned = _division(_ceiling_quotient, as_signed=False)
floor_divide_signed = _division(operator.floordiv, as_signed=True)
remainder_signed = _division(lambda lhs, rhs: lhs - rhs * _truncated_quotient(lhs, rhs), as_signed=True)
remainder_unsigned = _division(operator.mod, as_signed=False)
shift_left = _shift(operator.lshift)
shift_right_signed = _shift(operator.rshift, as_signed=True)
shift_right_unsigned = _shift(operator.rshift)


def comparison(predicate: str) -> Binary:
    holds = getattr(operator, predicate[-2:])
    if predicate.startswith("s"):
        return lambda width, lhs, rhs: int(holds(signed(width, lhs), signed(width, rhs)))
    return lambda _, lhs, rhs: int(holds(lhs, rhs))


def power(width: int, base: int, exponent: int) -> int:
    """A negative exponent divides, towards zero."""
    exponent = signed(width, exponent)
    if exponent < 0 and not base:
        raise Undefined("zero to a negative power")
    if exponent < 0 and abs(signed(width, base)) != 1:
        return 0
    return pow(base, abs(exponent), 1 << width)


def resize(width: int, new_width: int, bits: int, *, as_signed: bool) -> int:
    return wrap(new_width, signed(width, bits) if as_signed else bits)
