"""What can go wrong in a run: the program is at fault, or the machine can't go on."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from payload_ir.ir.diagnostics import Diagnostic, DiagnosticError, Severity
from payload_ir.ir.location import Location


class FaultKind(StrEnum):
    LEAK = "leak"
    DOUBLE_FREE = "double free"
    USE_AFTER_FREE = "use after free"
    INVALID_FREE = "invalid free"
    OUT_OF_BOUNDS = "out-of-bounds access"
    UNINITIALIZED = "uninitialized value"
    POISON = "poison value"
    OVERLAP = "overlap of live buffers"
    RACE = "race"
    WRITE_TO_CONSTANT = "write to constant"
    SHAPE_MISMATCH = "shape mismatch"
    UNDEFINED = "undefined behaviour"
    ASSERTION = "failed assertion"
    DIFFERENCE = "different behaviour"
    """Not of one run, but between two."""


class Site(NamedTuple):
    """A payload line that has a part in a fault, such as "allocated here"."""

    role: str
    location: Location


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    message: str
    location: Location
    sites: tuple[Site, ...] = ()

    @property
    def summary(self) -> str:
        return f"{self.kind}: {self.message}"

    def as_diagnostic(self, severity: Severity = Severity.ERROR) -> Diagnostic:
        notes = [Diagnostic(Severity.NOTE, *site) for site in self.sites]
        return Diagnostic(severity, self.summary, self.location, notes)

    def __str__(self) -> str:
        return str(self.as_diagnostic())


class Trap(Exception):
    """A fault of the op that is running, after which the run can't go on."""

    def __init__(self, kind: FaultKind, message: str, *sites: Site) -> None:
        self.kind, self.message, self.sites = kind, message, sites

    def at(self, location: Location) -> Fault:
        return Fault(self.kind, self.message, location, self.sites)


class Unsupported(Exception):
    """The op that is running needs something that the machine lacks. The argument says what."""


class BoundReached(Exception):
    """The run needs more steps or memory than it may take. The argument says which."""


class ExecutionError(DiagnosticError):
    """A function could not be run to its end, through no fault of its own."""
