"""The bit layouts of MLIR's float types, and the text that MLIR prints for their values."""

from __future__ import annotations

import math
import struct
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

from payload_ir.ir.caching import cached_property


class Specials(Enum):
    """Which bit patterns are not finite numbers."""

    IEEE = auto()
    ALL_ONES_IS_NAN = auto()
    NEGATIVE_ZERO_IS_NAN = auto()
    NONE = auto()


@dataclass(frozen=True)
class FloatFormat:
    exponent_bits: int
    fraction_bits: int
    bias: int
    specials: Specials = Specials.IEEE
    native: struct.Struct | None = None
    is_signed: bool = True

    @cached_property
    def width(self) -> int:
        return 1 + self.exponent_bits + self.fraction_bits

    @property
    def precision(self) -> int:
        """The bits of the significand, counting the leading one."""
        return self.fraction_bits + 1

    @cached_property
    def sign_bit(self) -> int:
        return 1 << (self.width - 1)

    @cached_property
    def largest(self) -> int:
        """The bits of the largest finite number."""
        reserved = {Specials.IEEE: 1 << self.fraction_bits, Specials.ALL_ONES_IS_NAN: 1}.get(self.specials, 0)
        return self.sign_bit - 1 - reserved

    @cached_property
    def nan(self) -> int:
        """The bits of a quiet NaN, or of zero in a format without one."""
        return {
            Specials.IEEE: (self.largest + 1) | (1 << self.fraction_bits >> 1),
            Specials.ALL_ONES_IS_NAN: self.largest + 1,
            Specials.NEGATIVE_ZERO_IS_NAN: self.sign_bit,
            Specials.NONE: 0,
        }[self.specials]

    def is_finite(self, bits: int) -> bool:
        if self.specials is Specials.NEGATIVE_ZERO_IS_NAN:
            return bits != self.sign_bit
        return bits & ~self.sign_bit <= self.largest

    def encode(self, value: float | Fraction) -> int:
        """The bits of the nearest number, with ties to even. Too large a value gives infinity if the format has it,
        else NaN if it has that, else the largest number."""
        if not isinstance(value, float):
            return self._signed(self._round(abs(value.numerator), value.denominator), value < 0)
        if self.native and abs(value) <= self._largest_value:
            return int.from_bytes(self.native.pack(value))
        negative = math.copysign(1, value) < 0
        if math.isnan(value):
            return self._signed(self.nan, negative)
        return self._signed(
            self._overflow if math.isinf(value) else self._round(*abs(value).as_integer_ratio()), negative
        )

    def decode(self, bits: int) -> float:
        """The value, rounded to a Python float if the format is wider."""
        if self.native:
            value: float = self.native.unpack(bits.to_bytes(self.native.size))[0]
            return value
        sign, magnitude = -1.0 if bits & self.sign_bit else 1.0, bits & ~self.sign_bit
        if not self.is_finite(bits):
            infinite = self.specials is Specials.IEEE and magnitude == self._overflow
            return math.copysign(math.inf if infinite else math.nan, sign)
        try:
            return sign * float(self.exact(magnitude))
        except OverflowError:
            return sign * math.inf

    def exact(self, bits: int) -> Fraction:
        """The value of a finite number."""
        significand, exponent = self._split(bits & ~self.sign_bit)
        return (-significand if bits & self.sign_bit else significand) * Fraction(2) ** exponent

    def print(self, bits: int) -> str:
        """Six digits if they identify the number, else all that the format needs, else the bits in hexadecimal."""
        text = self._print_decimal(bits) if self.is_finite(bits) else None
        # MLIR reads a decimal literal as an f64 first, which would lose the last bits of a wider format.
        if text is None or (self.width > 64 and self.encode(float(text)) != bits):
            return f"0x{bits:X}"
        return text

    def _print_decimal(self, bits: int) -> str | None:
        sign, magnitude = "-" if bits & self.sign_bit else "", bits & ~self.sign_bit
        significand, exponent = self._split(magnitude)
        if not significand:
            return f"{sign}0.000000e+00"
        digits, power = _decimal(significand, exponent, 6)
        if self._round(int(digits) * 10 ** max(power, 0), 10 ** max(-power, 0)) == magnitude:
            return f"{sign}{digits[0]}.{digits[1:]:0<6}e{power + len(digits) - 1:+03}"
        text = _print_in_full(significand, exponent, 2 + self.precision * 59 // 196)
        return text and sign + text

    @cached_property
    def _largest_value(self) -> float:
        return self.decode(self.largest)

    @cached_property
    def _overflow(self) -> int:
        return {Specials.IEEE: self.largest + 1, Specials.NONE: self.largest}.get(self.specials, self.nan)

    def _signed(self, magnitude: int, negative: bool) -> int:
        has_negative = magnitude or self.specials is not Specials.NEGATIVE_ZERO_IS_NAN
        return magnitude | self.sign_bit if negative and has_negative else magnitude

    def _split(self, magnitude: int) -> tuple[int, int]:
        """A significand and the power of two that scales it."""
        biased, fraction = divmod(magnitude, 1 << self.fraction_bits)
        return fraction | (bool(biased) << self.fraction_bits), max(biased, 1) - self.bias - self.fraction_bits

    def _round(self, numerator: int, denominator: int) -> int:
        if not numerator:
            return 0
        exponent = max(_floor_log2(numerator, denominator), 1 - self.bias)
        significand = _round_scaled(numerator, denominator, self.fraction_bits - exponent)
        # The leading one, and a carry out of the fraction, both add to the exponent field.
        magnitude = ((exponent + self.bias - 1) << self.fraction_bits) + significand
        return magnitude if magnitude <= self.largest else self._overflow


class _PowerOfTwoFormat(FloatFormat):
    """f8E8M0FNU: an exponent alone, with no sign and no zero."""

    width = 8
    sign_bit = 1 << 8

    def _signed(self, magnitude: int, negative: bool) -> int:
        return magnitude

    def _split(self, magnitude: int) -> tuple[int, int]:
        return 1, magnitude - self.bias

    def _round(self, numerator: int, denominator: int) -> int:
        if not numerator:
            return 0
        exponent = _floor_log2(numerator, denominator)
        exponent += _round_scaled(numerator, denominator, -exponent) - 1
        return min(max(exponent + self.bias, 0), self.nan)


_X87_ONE = 1 << 63


class _X87Format(FloatFormat):
    """f80, which stores the leading one of its significand."""

    width = 80
    largest = 0x7FFE_FFFF_FFFF_FFFF_FFFF
    nan = 0x7FFF_C000_0000_0000_0000
    _overflow = 0x7FFF_8000_0000_0000_0000

    def is_finite(self, bits: int) -> bool:
        biased = (bits & ~self.sign_bit) >> 64
        return biased != 0x7FFF and (not biased or bool(bits & _X87_ONE))

    def _split(self, magnitude: int) -> tuple[int, int]:
        biased, significand = divmod(magnitude, 1 << 64)
        return significand, max(biased, 1) - self.bias - self.fraction_bits

    def _round(self, numerator: int, denominator: int) -> int:
        biased, fraction = divmod(_X87_WITH_HIDDEN_ONE._round(numerator, denominator), _X87_ONE)
        return biased << 64 | (_X87_ONE if biased else 0) | fraction


def _floor_log2(numerator: int, denominator: int) -> int:
    estimate = numerator.bit_length() - denominator.bit_length()
    return estimate - (numerator << max(-estimate, 0) < denominator << max(estimate, 0))


def _round_scaled(numerator: int, denominator: int, shift: int) -> int:
    """The integer nearest to the ratio times `2**shift`, with ties to even."""
    denominator <<= max(-shift, 0)
    quotient, remainder = divmod(numerator << max(shift, 0), denominator)
    return quotient + (2 * remainder + (quotient & 1) > denominator)


def _decimal(significand: int, exponent: int, precision: int) -> tuple[str, int]:
    """At most `precision` digits, and the power of ten that scales them.

    LLVM cuts the number to about that length before it rounds half up, so its last digit is not always the nearest.
    """
    zeros = (significand & -significand).bit_length() - 1
    significand, exponent = significand >> zeros, exponent + zeros
    number, power = (significand << exponent, 0) if exponent >= 0 else (significand * 5**-exponent, exponent)
    cut = max(number.bit_length() - (precision * 196 + 58) // 59, 0) * 59 // 196
    digits = str(number // 10**cut)
    power += cut + max(len(digits) - precision, 0)
    digits = str(int(digits[:precision]) + (digits[precision : precision + 1] >= "5"))
    significant = digits.rstrip("0")
    return significant, power + len(digits) - len(significant)


def _print_in_full(significand: int, exponent: int, precision: int) -> str | None:
    """None where LLVM's spelling has no point, and so would be read as an integer."""
    digits, power = _decimal(significand, exponent, precision)
    whole = len(digits) + power
    if power > 3 or whole > precision or whole < -2:
        return f"{digits[0]}.{digits[1:] or 0}E{whole - 1:+}"
    if power >= 0:
        return None
    return f"{digits[:whole]}.{digits[whole:]}" if whole > 0 else f"0.{'0' * -whole}{digits}"


_X87_WITH_HIDDEN_ONE = FloatFormat(15, 63, 16383)

FLOAT_FORMATS: dict[str, FloatFormat] = {
    "f4E2M1FN": FloatFormat(2, 1, 1, Specials.NONE),
    "f6E2M3FN": FloatFormat(2, 3, 1, Specials.NONE),
    "f6E3M2FN": FloatFormat(3, 2, 3, Specials.NONE),
    "f8E3M4": FloatFormat(3, 4, 3),
    "f8E4M3": FloatFormat(4, 3, 7),
    "f8E4M3FN": FloatFormat(4, 3, 7, Specials.ALL_ONES_IS_NAN),
    "f8E4M3FNUZ": FloatFormat(4, 3, 8, Specials.NEGATIVE_ZERO_IS_NAN),
    "f8E4M3B11FNUZ": FloatFormat(4, 3, 11, Specials.NEGATIVE_ZERO_IS_NAN),
    "f8E5M2": FloatFormat(5, 2, 15),
    "f8E5M2FNUZ": FloatFormat(5, 2, 16, Specials.NEGATIVE_ZERO_IS_NAN),
    "f8E8M0FNU": _PowerOfTwoFormat(8, 0, 127, Specials.ALL_ONES_IS_NAN, is_signed=False),
    "bf16": FloatFormat(8, 7, 127),
    "f16": FloatFormat(5, 10, 15, native=struct.Struct(">e")),
    "tf32": FloatFormat(8, 10, 127),
    "f32": FloatFormat(8, 23, 127, native=struct.Struct(">f")),
    "f64": FloatFormat(11, 52, 1023, native=struct.Struct(">d")),
    "f80": _X87Format(15, 63, 16383),
    "f128": FloatFormat(15, 112, 16383),
}
