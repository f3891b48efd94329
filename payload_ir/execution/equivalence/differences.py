"""Whether a second run did what the first did. Where the first left a number undefined, any number will do."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, zip_longest

import numpy as np

from payload_ir.execution.machine.buffers import print_shape
from payload_ir.execution.machine.cells import Array, cells_of_scalars, decode
from payload_ir.execution.machine.outcome import Contents
from payload_ir.execution.machine.printing import Incidental, Printed, Token
from payload_ir.ir.types import FloatType


def default_tolerance(number: FloatType) -> float:
    """1e-9 for f64 and 1e-4 for f32. A narrower float gets 8 units in its last place, up to a quarter."""
    precision = number.format.precision
    return 1e-9 if precision > 24 else min(max(1e-4, 2.0 ** (4 - precision)), 0.25)


def _agree(expected: Contents, actual: Contents, tolerance: float | None) -> Array:
    old, new, number = expected.cells["bits"], actual.cells["bits"], expected.number
    same = np.asarray(old == new)
    if isinstance(number, FloatType) and not same.all():
        with np.errstate(all="ignore"):
            wanted, got = decode(old, number).astype(float), decode(new, number).astype(float)
            allowed = (default_tolerance(number) if tolerance is None else tolerance) * np.maximum(1, np.abs(wanted))
            same = same | (np.isfinite(wanted) & (np.abs(got - wanted) <= allowed)) | np.isnan(wanted) & np.isnan(got)
    return np.asarray((expected.cells["flaw"] != 0) | (same & (actual.cells["flaw"] == 0)))


def contents_difference(subject: str, expected: Contents, actual: Contents, tolerance: float | None) -> str | None:
    if expected.number is not actual.number:
        return f"{subject} holds '{actual.number}', but held '{expected.number}'"
    if expected.cells.shape != actual.cells.shape:
        return f"{subject} is {print_shape(actual.cells.shape)}, but was {print_shape(expected.cells.shape)}"
    wrong = np.argwhere(~_agree(expected, actual, tolerance))
    if not len(wrong):
        return None
    at = tuple(wrong[0].tolist())
    old, new = (
        "undefined" if it.cells["flaw"][at] else str(decode(it.cells["bits"][(*at, ...)], it.number))
        for it in (expected, actual)
    )
    extent = f" ({len(wrong)} of {expected.cells.size} elements differ)" if at else ""
    return f"{subject}{f' at {list(at)}' if at else ''} is {new}, but was {old}{extent}"


def _pieces(tokens: Sequence[Token]) -> list[Token]:
    """With adjacent texts joined."""
    pieces: list[Token] = []
    essential = (token for token in tokens if token and not isinstance(token, Incidental))
    for is_text, run in groupby(essential, key=lambda token: isinstance(token, str)):
        group = list(run)
        pieces += ["".join(map(str, group))] if is_text else group
    return pieces


def output_difference(
    expected: Sequence[Token], actual: Sequence[Token], tolerance: float | None
) -> tuple[str, Printed | None] | None:
    """What differs first, and the number that was printed there."""
    line = 1
    for old, new in zip_longest(_pieces(expected), _pieces(actual)):
        if not _prints_alike(old, new, tolerance):
            was, now = ("nothing" if it is None else repr(str(it)[:40]) for it in (old, new))
            message = f"line {line} of the output has {now}, but had {was}"
            return message, new if isinstance(new, Printed) else None
        line += old.count("\n") if isinstance(old, str) else 0
    return None


def _prints_alike(old: Token | None, new: Token | None, tolerance: float | None) -> bool:
    if not isinstance(old, Printed) or not isinstance(new, Printed):
        return old == new
    if old.type is not new.type:
        return str(old) == str(new)
    if old.scalar == new.scalar:
        return True
    expected, actual = (Contents(it.type, cells_of_scalars(it.type, [it.scalar])) for it in (old, new))
    return bool(_agree(expected, actual, tolerance).all())
