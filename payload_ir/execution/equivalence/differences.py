"""Lays what a second run left and printed beside what the first did."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby, zip_longest
from typing import NamedTuple

import numpy as np

from payload_ir.execution.equivalence.arrays import (
    default_tolerance,
    describe_elements,
    describe_shapes,
    wrong_elements,
)
from payload_ir.execution.machine.cells import Array, CellType, cells_of_scalars, float_type_of
from payload_ir.execution.machine.faults import Fault, FaultKind
from payload_ir.execution.machine.outcome import Contents
from payload_ir.execution.machine.printing import Incidental, Printed, Token
from payload_ir.ir.location import Location


class Unlike(Exception):
    """The runs differ in more than numbers: in a type, a shape or a text."""

    def __init__(self, message: str, location: Location) -> None:
        self.fault = Fault(FaultKind.DIFFERENCE, message, location)


class Output(NamedTuple):
    """Numbers of one type from both runs: a result, a buffer, or all that one op printed."""

    number: CellType
    expected: Array
    actual: Array
    fault_at: Callable[[Array], Fault]
    """Takes which elements are wrong."""

    def wrong(self, tolerance: float | None, reference: Array | None = None, noise: float = 0.0) -> Array:
        if tolerance is None and (part := float_type_of(self.number)):
            tolerance = default_tolerance(part.format.precision)
        return wrong_elements(self.expected, self.actual, tolerance, reference, noise)


def paired_contents(subject: str, expected: Contents, actual: Contents, location: Location) -> Output:
    if expected.number is not actual.number:
        raise Unlike(f"{subject} holds '{actual.number}', but held '{expected.number}'", location)
    old, new = expected.as_array(), actual.as_array()
    if old.shape != new.shape:
        raise Unlike(describe_shapes(subject, old, new), location)

    def fault_at(wrong: Array) -> Fault:
        return Fault(FaultKind.DIFFERENCE, describe_elements(subject, old, new, wrong), location)

    return Output(expected.number, old, new, fault_at)


class _Place(NamedTuple):
    line: int
    old: Printed
    new: Printed


def paired_prints(expected: Sequence[Token], actual: Sequence[Token], end: Location) -> Iterator[Output]:
    places: dict[tuple[Location, CellType], list[_Place]] = {}
    line = 1
    for old, new in zip_longest(_pieces(expected), _pieces(actual)):
        if isinstance(old, Printed) and isinstance(new, Printed) and old.type is new.type:
            places.setdefault((old.location, old.type), []).append(_Place(line, old, new))
        elif type(old) is not type(new) or str(old) != str(new):
            raise Unlike(_describe_print(line, old, new), new.location if isinstance(new, Printed) else end)
        line += old.count("\n") if isinstance(old, str) else 0
    for (_, number), group in places.items():
        sides = ([place.old.scalar for place in group], [place.new.scalar for place in group])
        was, now = (Contents(number, cells_of_scalars(number, scalars)).as_array() for scalars in sides)
        yield Output(number, was, now, partial(_first_misprint, group))


def _first_misprint(places: Sequence[_Place], wrong: Array) -> Fault:
    place = places[int(np.argmax(wrong))]
    return Fault(FaultKind.DIFFERENCE, _describe_print(*place), place.new.location)


def _describe_print(line: int, old: Token | None, new: Token | None) -> str:
    was, now = ("nothing" if it is None else repr(str(it)[:40]) for it in (old, new))
    return f"line {line} of the output has {now}, but had {was}"


def _pieces(tokens: Sequence[Token]) -> list[Token]:
    """With adjacent texts joined."""
    pieces: list[Token] = []
    essential = (token for token in tokens if token and not isinstance(token, Incidental))
    for is_text, run in groupby(essential, key=lambda token: isinstance(token, str)):
        group = list(run)
        pieces += ["".join(map(str, group))] if is_text else group
    return pieces
