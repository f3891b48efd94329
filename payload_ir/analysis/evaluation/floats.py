"""IEEE arithmetic in any float format. Each function takes the format, and then the bits of its operands."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from payload_ir.ir.floats import FloatFormat, Specials

Function = Callable[..., int]

_DOUBLE_PRECISION = 53


def number(format: FloatFormat, bits: int) -> float | Fraction:
    """The value, without any rounding."""
    if format.precision > _DOUBLE_PRECISION and format.is_finite(bits) and (exact := format.exact(bits)):
        return exact
    return format.decode(bits)


def is_nan(format: FloatFormat, bits: int) -> bool:
    return not format.is_finite(bits) and math.isnan(format.decode(bits))


def with_sign(format: FloatFormat, bits: int, negative: bool) -> int:
    magnitude = bits & ~format.sign_bit
    if not format.is_signed or (format.specials is Specials.NEGATIVE_ZERO_IS_NAN and not magnitude):
        return bits
    return magnitude | format.sign_bit if negative else magnitude


def is_negative(format: FloatFormat, bits: int) -> bool:
    return bool(bits & format.sign_bit)


def negate(format: FloatFormat, bits: int) -> int:
    return with_sign(format, bits, not is_negative(format, bits))


def _first_nan(format: FloatFormat, *operands: int) -> int | None:
    """Made quiet."""
    return next((bits | format.nan for bits in operands if is_nan(format, bits)), None)


def in_doubles(function: Callable[..., float]) -> Function:
    """Computes with Python's floats, and rounds the result to the format."""

    def compute(format: FloatFormat, *operands: int) -> int:
        result = function(*map(format.decode, operands))
        return _first_nan(format, *operands) or format.nan if math.isnan(result) else format.encode(result)

    return compute


def exactly(function: Callable[..., Any]) -> Function:
    """Rounds once. `function` takes fractions, or floats where a zero, an infinity or a NaN comes out."""

    def compute(format: FloatFormat, *operands: int) -> int:
        if all(map(format.is_finite, operands)):
            result = function(*map(format.exact, operands))
            if result and isinstance(result, Fraction):
                return format.encode(result)
        # Now only the signs of ordinary numbers matter, and their sizes might overflow a Python float.
        signs = [_reduced(format, bits) for bits in operands]
        return in_doubles(lambda *_: function(*signs))(format, *operands)

    return compute


def _sign(value: float | Fraction) -> float:
    return 1.0 if value > 0 else -1.0


def _reduced(format: FloatFormat, bits: int) -> float:
    value = number(format, bits)
    return _sign(value) if value and format.is_finite(bits) else float(value)


def _basic(function: Callable[..., Any]) -> Function:
    """For these operations, going through a double never changes how a narrower format rounds."""
    fast, slow = in_doubles(function), exactly(function)
    return lambda format, *operands: (fast if format.precision <= _DOUBLE_PRECISION else slow)(format, *operands)


def quotient(lhs: float, rhs: float) -> float:
    if rhs:
        return lhs / rhs
    return math.nan if not lhs or lhs != lhs else _sign(lhs) * math.copysign(math.inf, rhs)


add, subtract, multiply, divide = map(_basic, (operator.add, operator.sub, operator.mul, quotient))
multiply_add = exactly(lambda lhs, rhs, addend: lhs * rhs + addend)


def remainder(format: FloatFormat, lhs: int, rhs: int) -> int:
    """Has the sign of the dividend."""
    if not format.is_finite(lhs) or is_nan(format, rhs) or not number(format, rhs):
        return _first_nan(format, lhs, rhs) or format.nan
    if not format.is_finite(rhs):
        return lhs
    magnitude = format.encode(abs(format.exact(lhs)) % abs(format.exact(rhs)))
    return with_sign(format, magnitude, is_negative(format, lhs))


def _extremum(choose: Callable[..., int], *, ignores_nan: bool) -> Function:
    def compute(format: FloatFormat, lhs: int, rhs: int) -> int:
        numbers = [bits for bits in (lhs, rhs) if not is_nan(format, bits)]
        if len(numbers) < (1 if ignores_nan else 2):
            return _first_nan(format, lhs, rhs) or format.nan
        return choose(numbers, key=lambda bits: (number(format, bits), not is_negative(format, bits)))

    return compute


maximum, minimum = _extremum(max, ignores_nan=False), _extremum(min, ignores_nan=False)
maximum_number, minimum_number = _extremum(max, ignores_nan=True), _extremum(min, ignores_nan=True)


def comparison(predicate: str) -> Function:
    """An `o` in front is false if either side is a NaN, and a `u` is true."""
    if_unordered = predicate == "true" or predicate.startswith("u")
    holds = getattr(operator, predicate[1:], None) if predicate not in ("true", "false") else None

    def compare(format: FloatFormat, lhs: int, rhs: int) -> int:
        if is_nan(format, lhs) or is_nan(format, rhs):
            return int(if_unordered)
        return int(holds(number(format, lhs), number(format, rhs)) if holds else predicate in ("true", "ord"))

    return compare


def to_integral(choose: Callable[[Fraction], int]) -> Function:
    def compute(format: FloatFormat, bits: int) -> int:
        if not format.is_finite(bits):
            return _first_nan(format, bits) or bits
        return with_sign(format, format.encode(Fraction(choose(format.exact(bits)))), is_negative(format, bits))

    return compute


def convert(source: FloatFormat, target: FloatFormat, bits: int, rounding: str | None = None) -> int:
    """`rounding` is one of arith's rounding modes. The default is to nearest, with ties to even."""
    value = number(source, bits)
    nearest = target.encode(value)
    if rounding in (None, "to_nearest_even") or not source.is_finite(bits) or number(target, nearest) == value:
        return nearest
    negative, size = value < 0, abs(source.exact(bits))
    below = min(target.encode(size), target.largest) if target.is_finite(nearest) else target.largest
    if below and target.exact(below) > size:
        below -= 1
    above = below + 1 if below < target.largest else target.encode(math.inf)
    if rounding == "to_nearest_away":
        is_tie = target.is_finite(above) and target.exact(below) + target.exact(above) == 2 * size
        return with_sign(target, above, negative) if is_tie else nearest
    return with_sign(target, above if rounding == ("downward" if negative else "upward") else below, negative)
