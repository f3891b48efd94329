"""Messages about IR, and the exceptions that carry them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

from payload_ir.ir.location import UNKNOWN, Location


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    REMARK = "remark"
    NOTE = "note"


@dataclass
class Diagnostic:
    severity: Severity
    message: str
    location: Location = UNKNOWN
    notes: list[Diagnostic] = field(default_factory=list)
    help: list[str] = field(default_factory=list)
    """Advice on what to do next. `--verify-diagnostics` ignores it."""

    def note(self, message: str, location: Location | None = None) -> Self:
        self.notes.append(Diagnostic(Severity.NOTE, message, location or self.location))
        return self

    def advise(self, advice: str | None) -> Self:
        if advice:
            self.help.append(advice)
        return self

    @property
    def is_failure(self) -> bool:
        return self.severity is Severity.ERROR

    @property
    def headline(self) -> str:
        return f"{self.location}: {self.severity}: {self.message}"

    def __str__(self) -> str:
        return "\n".join([self.headline, *map(str, self.notes), *(f"help: {advice}" for advice in self.help)])


class HarmlessError(Diagnostic):
    """What mlir-opt prints as an error although its run goes on, and succeeds."""

    @property
    def is_failure(self) -> bool:
        return False


class DiagnosticError(Exception):
    """Something is wrong with the input, as opposed to a bug in this program."""

    def __init__(self, message: str, location: Location = UNKNOWN) -> None:
        self.diagnostics = [Diagnostic(Severity.ERROR, message, location)]

    @classmethod
    def of(cls, diagnostics: Iterable[Diagnostic]) -> Self:
        error = cls.__new__(cls)
        error.diagnostics = list(diagnostics)
        return error

    def note(self, message: str, location: Location | None = None) -> Self:
        self.diagnostics[-1].note(message, location)
        return self

    def advise(self, advice: str | None) -> Self:
        self.diagnostics[-1].advise(advice)
        return self

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.diagnostics,)


class Refusal(DiagnosticError):
    """A transform declines, with the reason, because it could not keep the program's meaning."""


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    """Advice that names the known word closest to a misspelt one, if any is close."""
    from difflib import get_close_matches

    close = get_close_matches(word, sorted(known), n=1, cutoff=0.85)
    return f"did you mean '{close[0]}'?" if close else None


def describe_bug(error: Exception) -> str:
    """One line for an exception that no input should cause, with the place that raised it."""
    from traceback import extract_tb

    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg} ({error.filename}, line {error.lineno})"
    frame = extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})"
