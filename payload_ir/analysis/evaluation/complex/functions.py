"""Complex functions in real arithmetic, without branches.

Squares that would overflow or vanish are avoided. Zeros keep their signs, which pick the side of a branch cut.
"""

from __future__ import annotations

from math import inf
from typing import NamedTuple

from payload_ir.analysis.evaluation.complex.reals import Real
from payload_ir.dialects import arith, math


class Complex(NamedTuple):
    re: Real
    im: Real


def _choose(condition: Real, if_true: tuple[Real | float, Real | float], if_false: Complex) -> Complex:
    return Complex(*map(condition.choose, if_true, if_false))


def _size(x: Real) -> Real:
    return x.apply(math.AbsF)


def _signed(size: Real | float, sign: Real) -> Real:
    return sign.like(size).apply(math.CopySign, sign)


def _is_infinite(x: Real) -> Real:
    return _size(x).equals(inf)


def _is_zero(z: Complex) -> Real:
    return z.re.equals(0) & z.im.equals(0)


def _is_finite(z: Complex) -> Real:
    return (_size(z.re) < inf) & (_size(z.im) < inf)


def _scaled(x: Real, factor: Real) -> Real:
    """A zero stays one, even where the factor has overflowed."""
    return x.equals(0).choose(x * _signed(1, factor), x * factor)


# Arithmetic


def add(z: Complex, w: Complex) -> Complex:
    return Complex(z.re + w.re, z.im + w.im)


def subtract(z: Complex, w: Complex) -> Complex:
    return Complex(z.re - w.re, z.im - w.im)


def multiply(z: Complex, w: Complex) -> Complex:
    return Complex(z.re * w.re - z.im * w.im, z.im * w.re + z.re * w.im)


def conjugate(z: Complex) -> Complex:
    return Complex(z.re, -z.im)


def divide_plainly(z: Complex, w: Complex) -> Complex:
    """Short, but the divisor's square may overflow or vanish."""
    norm = w.re * w.re + w.im * w.im
    return Complex((z.re * w.re + z.im * w.im) / norm, (z.im * w.re - z.re * w.im) / norm)


def divide(z: Complex, w: Complex) -> Complex:
    """Smith's method, which scales by the larger part of the divisor. Zeros and infinities come out as in C."""
    is_steep = _size(w.re) < _size(w.im)
    (a, b), (c, d) = (_choose(is_steep, (each.im, -each.re), each) for each in (z, w))
    ratio = d / c
    scale = c + d * ratio
    quotient = Complex((a + b * ratio) / scale, (b - a * ratio) / scale)

    huge, z_is_infinite, w_is_infinite = _signed(inf, w.re), _has_infinity(z), _has_infinity(w)
    turned = multiply(_choose(z_is_infinite, _direction(z), z), conjugate(_choose(w_is_infinite, _direction(w), w)))
    limit = _choose(z_is_infinite & _is_finite(w), (turned.re * inf, turned.im * inf), quotient)
    limit = _choose(w_is_infinite & _is_finite(z), (turned.re * 0, turned.im * 0), limit)
    limit = _choose(_is_zero(w), (huge * z.re, huge * z.im), limit)
    is_lost = quotient.re.compare("uno", quotient.re) & quotient.im.compare("uno", quotient.im)
    return _choose(is_lost, limit, quotient)


def _has_infinity(z: Complex) -> Real:
    return _is_infinite(z.re) | _is_infinite(z.im)


def _direction(z: Complex) -> Complex:
    """Of a number with an infinite part: that becomes ±1, and any other ±0."""
    return Complex(*(_signed(_is_infinite(part).choose(1, part.like(0)), part) for part in z))


# Polar form


def absolute(z: Complex) -> Real:
    x, y = map(_size, z)
    large = x.apply(arith.MaximumF, y)
    ratio = x.apply(arith.MinimumF, y) / large
    length = large * (ratio * ratio + 1).apply(math.Sqrt)
    return (x.equals(inf) | y.equals(inf)).choose(inf, large.equals(0).choose(large, length))


def angle(z: Complex) -> Real:
    return z.im.apply(math.Atan2, z.re)


def sign(z: Complex) -> Complex:
    length = absolute(z)
    return _choose(length.equals(0), z, Complex(z.re / length, z.im / length))


# Powers and logarithms


def sqrt(z: Complex) -> Complex:
    """The larger part comes from a sum without cancellation, and the smaller from that by a division."""
    large = (_size(z.re) * 0.5 + absolute(z) * 0.5).apply(math.Sqrt)
    small = large.equals(0).choose(large, _size(z.im) / large * 0.5)
    re, im = _choose(z.re < 0, (small, large), Complex(large, small))
    return _choose(_is_infinite(z.im), (inf, z.im), Complex(re, _signed(im, z.im)))


def rsqrt(z: Complex) -> Complex:
    return divide(Complex(z.re.like(1), z.re.like(0)), sqrt(z))


def exp(z: Complex) -> Complex:
    """Where the length alone overflows, its root is applied twice."""
    length, root = z.re.apply(math.Exp), (z.re * 0.5).apply(math.Exp)
    overflows = length.equals(inf)
    re, im = (overflows.choose(root * part * root, length * part) for part in map(z.im.apply, (math.Cos, math.Sin)))
    return Complex(re, z.im.equals(0).choose(z.im, im))


def expm1(z: Complex) -> Complex:
    power, half_sine = exp(z), (z.im * 0.5).apply(math.Sin)
    near_zero = z.re.apply(math.ExpM1) * z.im.apply(math.Cos) - half_sine * half_sine * 2
    return Complex((z.re < 1).choose(near_zero, power.re - 1), power.im)


def log(z: Complex) -> Complex:
    return Complex(absolute(z).apply(math.Log), angle(z))


def log1p(z: Complex) -> Complex:
    plain = log(Complex(z.re + 1, z.im))
    near_zero = (z.re * (z.re + 2) + z.im * z.im).apply(math.Log1p) * 0.5
    return Complex(((_size(z.re) < 0.5) & (_size(z.im) < 0.5)).choose(near_zero, plain.re), plain.im)


def power(z: Complex, w: Complex) -> Complex:
    vanishes = _is_zero(z) & w.re.compare("ogt", 0)
    return _choose(_is_zero(w), (1, 0), _choose(vanishes, (0, 0), exp(multiply(w, log(z)))))


def integer_power(z: Complex, exponent: Real) -> Complex:
    return power(z, Complex(exponent.apply(arith.SIToFP, type=z.re.value.type), z.re.like(0)))


# Trigonometry


def _times_i(z: Complex) -> Complex:
    return Complex(-z.im, z.re)


def _over_i(z: Complex) -> Complex:
    return Complex(z.im, -z.re)


def sin(z: Complex) -> Complex:
    return Complex(_scaled(z.re.apply(math.Sin), z.im.apply(math.Cosh)), z.re.apply(math.Cos) * z.im.apply(math.Sinh))


def cos(z: Complex) -> Complex:
    return Complex(z.re.apply(math.Cos) * z.im.apply(math.Cosh), -_scaled(z.re.apply(math.Sin), z.im.apply(math.Sinh)))


def tanh(z: Complex) -> Complex:
    sinh, cosine = z.re.apply(math.Sinh), z.im.apply(math.Cos)
    product, norm = sinh * z.re.apply(math.Cosh), sinh * sinh + cosine * cosine
    return Complex(_is_infinite(product).choose(_signed(1, z.re), product / norm), z.im.apply(math.Sin) * cosine / norm)


def tan(z: Complex) -> Complex:
    return _over_i(tanh(_times_i(z)))


def atan2(y: Complex, x: Complex) -> Complex:
    """-i log((x + iy) / sqrt(x² + y²))"""
    return _over_i(log(divide(add(x, _times_i(y)), sqrt(add(multiply(x, x), multiply(y, y))))))
