"""The matrices of Winograd's F(m, r), by the Cook-Toom construction.

m outputs of a filter g with r taps on the inputs d are `scale * At @ ((G @ g) * (Bt @ d))`. G and A evaluate
polynomials at m + r - 1 points, of which the last is infinity, and B interpolates their product by Lagrange's formula.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from math import prod
from typing import NamedTuple

Matrix = Sequence[Sequence[Fraction]]


class WinogradMatrices(NamedTuple):
    filter: Matrix
    """G."""
    input: Matrix
    """Bt."""
    output: Matrix
    """At."""
    scale: int


class _Choice(NamedTuple):
    """What the construction leaves open. These are mlir-opt's, so that tensors transformed by either tool agree."""

    points: str
    input_factors: str
    """For each point, a power of two that keeps the entries of Bt small; likewise for At. G makes up for both."""
    output_factors: str
    scale: int


_CHOICES = {
    (2, 3): _Choice("0 -1 1", "1 1 1 1", "1 1 1 1", 1),
    (4, 3): _Choice("0 -1 1 -2 2", "1/16 1/16 1/16 1/8 1/8 1/16", "1/8 1/4 1/4 1/8 1/8 1/2", 32),
    (2, 5): _Choice("0 -1 1 -1/2 2", "1/8 1/8 1/8 1/8 1/4 1/8", "1/2 1 1 2 1 1/2", 16),
}


@cache
def winograd_matrices(m: int, r: int) -> WinogradMatrices:
    choice = _CHOICES[m, r]
    points, input_factors, output_factors = ([*map(Fraction, text.split())] for text in choice[:3])
    others = [[other for other in points if other != point] for point in points]
    denominators = [Fraction(prod(point - x for x in rest)) for point, rest in zip(points, others, strict=True)]
    factors = zip([*denominators, Fraction(1)], input_factors, output_factors, strict=True)
    interpolation = [*([*_with_roots(rest), Fraction(0)] for rest in others), _with_roots(points)]
    return WinogradMatrices(
        filter=_scaled(_evaluation(points, r), [Fraction(1, choice.scale) / (n * b * a) for n, b, a in factors]),
        input=_scaled(interpolation, input_factors),
        output=transposed(_scaled(_evaluation(points, m), output_factors)),
        scale=choice.scale,
    )


def transposed(matrix: Matrix) -> Matrix:
    return list(zip(*matrix, strict=True))


def _evaluation(points: Sequence[Fraction], count: int) -> Matrix:
    """Takes `count` coefficients to the values at the points. The value at infinity is the leading coefficient."""
    at_infinity = [Fraction(power == count - 1) for power in range(count)]
    return [*([point**power for power in range(count)] for point in points), at_infinity]


def _with_roots(roots: Iterable[Fraction]) -> list[Fraction]:
    """The coefficients of the product of all `x - root`, lowest first."""
    coefficients, zero = [Fraction(1)], Fraction(0)
    for root in roots:
        coefficients = [
            low - root * same for low, same in zip([zero, *coefficients], [*coefficients, zero], strict=True)
        ]
    return coefficients


def _scaled(matrix: Matrix, factors: Sequence[Fraction]) -> Matrix:
    return [[factor * entry for entry in row] for row, factor in zip(matrix, factors, strict=True)]
