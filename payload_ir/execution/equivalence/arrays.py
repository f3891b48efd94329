"""Whether two sets of results agree. They are plain arrays, so they may come from compiled code as well."""

from __future__ import annotations

from collections.abc import Sequence

import ml_dtypes
import numpy as np

from payload_ir.execution.machine.buffers import print_shape
from payload_ir.execution.machine.cells import Array

NOISE_MARGIN = 8
"""Another order of the same operations may be off by this many times the original's largest rounding error."""


def default_tolerance(precision: int) -> float:
    """By the bits of the significand: 1e-9 for f64, 1e-4 for f32, and below that 8 units in the last place."""
    return 1e-9 if precision > 24 else min(max(1e-4, 2.0 ** (4 - precision)), 0.25)


def is_float(array: Array) -> bool:
    """Whether it holds real or complex floats."""
    return array.dtype.kind not in "biuO"


def widened(array: Array) -> Array:
    """Real or complex numbers, in doubles."""
    return array.astype(complex if np.iscomplexobj(array) else float)


def doubles(array: Array) -> Array:
    """Like `widened`, with a NaN for each undefined element."""
    return np.where(np.ma.getmaskarray(array), np.nan, widened(np.ma.getdata(array)))


def largest_finite(numbers: Array) -> float:
    return float(np.max(np.abs(numbers), where=np.isfinite(numbers), initial=0))


def differing(expected: Array, actual: Array, allowed: Array | float = 0.0) -> Array:
    """Where floats are further apart than allowed, and integers unequal. Masked elements are undefined: any number
    may take the place of one, but none may take the place of a number."""
    old, new = np.ma.getdata(expected), np.ma.getdata(actual)
    with np.errstate(all="ignore"):
        same = np.asarray(old == new)
        if is_float(old) and not same.all():
            old, new = widened(old), widened(new)
            same = same | (np.isfinite(old) & (np.abs(new - old) <= allowed)) | (np.isnan(old) & np.isnan(new))
    return np.asarray(~np.ma.getmaskarray(expected) & (~same | np.ma.getmaskarray(actual)))


def wrong_elements(
    expected: Array, actual: Array, tolerance: float | None = None, reference: Array | None = None, noise: float = 0.0
) -> Array:
    """A float is right within `tolerance * max(1, abs(expected))`, or if it is about as near to the reference as
    the expected ones are. `noise` is a rounding error to assume, should those be nearer than that."""
    if not is_float(expected):
        return differing(expected, actual)
    limits = ml_dtypes.finfo(expected.real.dtype)  # type: ignore[no-untyped-call]
    tolerance = default_tolerance(limits.nmant + 1) if tolerance is None else tolerance
    with np.errstate(all="ignore"):
        wrong = differing(expected, actual, tolerance * np.maximum(1, np.abs(doubles(expected))))
        if reference is None or not wrong.any():
            return wrong
        exact, new = doubles(reference), doubles(actual)
        is_near = np.abs(new - exact) <= NOISE_MARGIN * max(noise, largest_finite(doubles(expected) - exact))
        if largest_finite(exact) > float(limits.max) / NOISE_MARGIN:  # the order decides which sums overflow
            is_near |= ~np.isfinite(new - doubles(expected)) & np.isfinite(exact) & ~np.ma.getmaskarray(actual)
    return np.asarray(wrong & ~is_near)


def describe_elements(subject: str, expected: Array, actual: Array, wrong: Array) -> str:
    at = tuple(np.argwhere(wrong)[0].tolist())
    old, new = ("undefined" if np.ma.getmaskarray(it)[at] else str(np.ma.getdata(it)[at]) for it in (expected, actual))
    extent = f" ({np.count_nonzero(wrong)} of {expected.size} elements differ)" if at else ""
    return f"{subject}{f' at {list(at)}' if at else ''} is {new}, but was {old}{extent}"


def describe_shapes(subject: str, expected: Array, actual: Array) -> str:
    return f"{subject} is {print_shape(actual.shape)}, but was {print_shape(expected.shape)}"


def results_difference(
    expected: Sequence[Array],
    actual: Sequence[Array],
    *,
    tolerance: float | None = None,
    reference: Sequence[Array] | None = None,
) -> str | None:
    """The first difference in words, or None. Masked elements of `expected` may be anything.

    `reference` is what the original gives in higher precision, as from `execute_in_doubles`. It tells how much
    rounding explains, so that sums may be regrouped.
    """
    if len(expected) != len(actual):
        return f"there are {len(actual)} results, but there were {len(expected)}"
    for at, (old, new) in enumerate(zip(map(np.asanyarray, expected), map(np.asanyarray, actual), strict=True)):
        if old.shape != new.shape:
            return describe_shapes(f"result #{at}", old, new)
        if (wrong := wrong_elements(old, new, tolerance, reference[at] if reference else None)).any():
            return describe_elements(f"result #{at}", old, new, wrong)
    return None
