"""What a search minimizes, and what it learns of each candidate."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import StrEnum
from math import log
from typing import NamedTuple

from transform_ops.ops.tune import Plain, print_option

Candidate = Mapping[str, Plain]
"""An option for each open knob that the script reaches with these options."""


def print_candidate(candidate: Candidate) -> str:
    return " ".join(f"{name}={print_option(value)}" for name, value in candidate.items())


class Objective(StrEnum):
    TIME = "time"
    PEAK_MEMORY = "peak-memory"
    ALLOCATIONS = "allocations"
    COPIED_BYTES = "copied-bytes"

    def scaled(self, value: float) -> float:
        """Times are compared by their ratios, and counts by their differences."""
        return log(value) if self is Objective.TIME else value

    def print(self, value: float) -> str:
        if self is Objective.TIME:
            from payload_ir.native.timing import print_seconds

            return print_seconds(value)
        return f"{value:,.0f}" if self is Objective.ALLOCATIONS else f"{value:,.0f} B"


class Status(StrEnum):
    OK = "ok"
    REFUSED = "refused"
    """By the script, one of its constraints, or the compiler."""
    WRONG = "wrong"
    UNCHECKED = "unchecked"
    """It could not be compared with the original."""
    CRASHED = "crashed"
    TOO_SLOW = "too slow"


class Trial(NamedTuple):
    knobs: Candidate
    status: Status
    value: float | None = None
    """In seconds, bytes or allocations. Only a candidate that works has one."""
    reason: str = ""
    """Why it does not work."""
    location: str = ""
    """The place in the script or the payload that the reason is about."""
    cpu: str = ""
    """The kind of CPU on which it was timed."""


def ranked(trials: Iterable[Trial]) -> list[Trial]:
    """Those that work, the best first. Of equals, the earlier one leads."""
    return sorted((trial for trial in trials if trial.status is Status.OK), key=lambda trial: trial.value or 0)


class Rejection(Exception):
    """A candidate does not work."""

    def __init__(self, status: Status, reason: str, location: str = "") -> None:
        super().__init__(status, reason, location)
        self.status, self.reason, self.location = status, reason, location

    def as_trial(self, candidate: Candidate) -> Trial:
        return Trial(candidate, self.status, reason=self.reason, location=self.location)
