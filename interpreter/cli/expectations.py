"""Compares diagnostics with `expected-error @below {{...}}` comments."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from payload_ir.ir.diagnostics import Diagnostic, DiagnosticError, Severity
from payload_ir.ir.location import FileLocation, Source

_COMMENT = re.compile(
    r"expected-(error|note|remark|warning)(-re)?[ \t]*(?:@([+-]\d{1,9}|above|below|unknown))?[ \t]*\{\{(.*)\}\}\s*$"
)

_NOTES_OF_MLIR = re.compile(
    "handle to invalidated ops|invalidated handle$|invalidated by this transform op|(ancestor|nested) payload op$"
    "|(allocated|freed|previously defined|prior use|see existing symbol definition) here$|operation on recursion stack"
    "|required by region isolation constraints|replacement is required because this handle must be updated"
)
"""mlir-opt gives these wherever we do. Any other note may be one that only we add, so no comment has to expect it."""


class _Expectation(NamedTuple):
    severity: str
    text: str
    pattern: re.Pattern[str]
    line: int | None
    comment: FileLocation

    def is_met_by(self, diagnostic: Diagnostic) -> bool:
        place = diagnostic.location.position
        here = (
            place is None if self.line is None else place and (place.file, place.line) == (self.comment.file, self.line)
        )
        return bool(here and diagnostic.severity == self.severity and self.pattern.search(diagnostic.message))


def unmet_expectations(
    sources: Iterable[Source], diagnostics: Iterable[Diagnostic], *, only_expected: bool = False
) -> list[Diagnostic]:
    """An error for each diagnostic that no comment expects, and for each comment that nothing meets."""
    expectations = [expectation for source in sources for expectation in _expectations(source)]
    unmet, errors = dict.fromkeys(expectations), []
    for actual in (part for diagnostic in diagnostics for part in (diagnostic, *diagnostic.notes)):
        met = [expectation for expectation in expectations if expectation.is_met_by(actual)]
        if not met and (actual.severity is not Severity.NOTE or _NOTES_OF_MLIR.match(actual.message)):
            errors.append(
                Diagnostic(Severity.ERROR, f"unexpected {actual.severity}: {actual.message}", actual.location)
            )
        elif first := next((expectation for expectation in met if expectation in unmet), None):
            del unmet[first]
    missing = (
        Diagnostic(Severity.ERROR, f'expected {e.severity} "{e.text}" was not produced', e.comment) for e in unmet
    )
    return list(missing) if only_expected else [*errors, *missing]


def _expectations(source: Source) -> Iterator[_Expectation]:
    comments = [_COMMENT.search(line) for line in source.text.split("\n")]
    for index, comment in enumerate(comments):
        if comment is None:
            continue
        severity, is_regex, target, text = comment.groups()
        place = FileLocation(source, index + source.first_line, comment.start() + 1)
        line: int | None
        if target in ("above", "below"):
            lines = range(index, -1, -1) if target == "above" else range(index, len(comments))
            line = next((other for other in lines if comments[other] is None), index) + source.first_line
        else:
            line = None if target == "unknown" else place.line + int(target or 0)
        yield _Expectation(
            severity, text, _pattern(text, place) if is_regex else re.compile(re.escape(text)), line, place
        )


def _pattern(text: str, place: FileLocation) -> re.Pattern[str]:
    """Only what stands in further double braces is a regular expression."""
    pieces = re.split(r"\{\{(.*?)\}\}", text)
    try:
        return re.compile("".join(f"(?:{piece})" if i % 2 else re.escape(piece) for i, piece in enumerate(pieces)))
    except re.error as problem:
        raise DiagnosticError(f"invalid regex: {problem.msg}", place) from None
