"""Tells rounding from a mistake, by running both versions of a function again in doubles.

Regrouped sums then agree to many more digits, while a wrong element or a dropped term is as wrong as before.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from payload_ir.execution.equivalence.arrays import default_tolerance, differing, doubles, largest_finite
from payload_ir.execution.equivalence.differences import Output
from payload_ir.execution.machine.cells import Array, float_type_of
from payload_ir.ir.types import f32

_CLOSE = default_tolerance(f32.format.precision)
_NOISE_OF_DOUBLES = 1e-10
_ENOUGH_SAMPLES = 32


def suspect_elements(output: Output, tolerance: float = _CLOSE, floor: float = 0.0) -> Array:
    """The elements that differ enough to justify a run in doubles.

    Unlike the default tolerance, the allowed difference shrinks when all results are small.
    """
    if not float_type_of(output.number) or not differing(output.expected, output.actual).any():
        return differing(output.expected, output.actual)
    sizes = np.abs(doubles(output.expected))
    allowed = tolerance * np.maximum(sizes, min(1, largest_finite(sizes)))
    return differing(output.expected, output.actual, allowed + floor)


def needs_second_look(outputs: Sequence[Output]) -> bool:
    return any(suspect_elements(output).any() for output in outputs)


def not_explained_by_rounding(output: Output, in_doubles: Output) -> Array:
    """The elements that differ in doubles too, or that have lost much more precision than the original's have."""
    wrong = differing(output.expected, output.actual) & suspect_elements(in_doubles, floor=_NOISE_OF_DOUBLES)
    if (part := float_type_of(output.number)) is None:
        return np.asarray(wrong)
    exact = doubles(in_doubles.expected)
    # A few numbers say little about the original's rounding errors, which may have cancelled by luck.
    ulps = 1 / 4 if np.unique(exact).size >= _ENOUGH_SAMPLES else 16
    noise = ulps * 2.0 ** (1 - part.format.precision) * max(1, largest_finite(exact))
    # In a product with a zero factor, the order decides whether the others overflow before they meet it.
    met_zero_late = (exact == 0) & np.isnan(np.ma.getdata(output.actual)) & ~np.ma.getmaskarray(output.actual)
    return np.asarray(wrong | (output.wrong(None, exact, noise) & ~met_zero_late))
