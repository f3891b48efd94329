"""What crosses the command's edge as JSON. docs/schemas holds the schemas of these models."""

from __future__ import annotations

import re
from typing import Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from payload_ir import Diagnostic, DiagnosticError, Severity
from payload_ir.ir.diagnostics import did_you_mean
from payload_ir.ir.location import FileLocation, Location, Source


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Place(Record):
    file: str
    line: int
    column: int

    @classmethod
    def of(cls, location: Location) -> Self | None:
        place = location.position
        return None if place is None else cls(file=as_text(place.file), line=place.line, column=place.column)


class DiagnosticRecord(Record):
    """One line of `--diagnostics-format json`."""

    severity: Severity
    message: str
    location: Place | None = None
    notes: list[DiagnosticRecord] = Field(default_factory=list)
    help: list[str] = Field(default_factory=list)

    @classmethod
    def of(cls, diagnostic: Diagnostic) -> Self:
        return cls(
            severity=diagnostic.severity,
            message=as_text(diagnostic.message),
            location=Place.of(diagnostic.location),
            notes=[cls.of(note) for note in diagnostic.notes],
            help=[as_text(advice) for advice in diagnostic.help],
        )


def as_text(text: str) -> str:
    """JSON has no place for the bytes that an MLIR string may hold."""
    return text.encode(errors="replace").decode()


class RunOptions(Record):
    """The file that `--options` reads. Each field is the flag of that name; the command line takes precedence."""

    transform: str | None = None
    transform_entry_point: str | None = None
    transform_library: list[str] = Field(default_factory=list)
    knob: list[str] = Field(default_factory=list)
    plugin: list[str] = Field(default_factory=list)
    passes: list[str] = Field(default_factory=list)
    """Pass flags without their dashes, such as "canonicalize=top-down=false"."""
    check: bool = False
    check_strict: bool = False
    check_trials: PositiveInt | None = None
    check_tolerance: NonNegativeFloat | None = None
    run: str | None = None
    inputs: str | None = None
    seed: NonNegativeInt | None = None
    max_steps: PositiveInt | None = None
    max_memory: PositiveInt | None = None
    native: bool = False
    benchmark: str | None = None
    emit: Literal["llvm-ir", "asm", "object"] | None = None
    threads: PositiveInt | None = None
    time_limit: PositiveFloat | None = None
    tune: str | None = None
    tune_trials: PositiveInt | None = None
    tune_objective: Literal["time", "peak-memory", "allocations", "copied-bytes"] | None = None
    tune_output: str | None = None
    tune_study: str | None = None
    tune_scheduler: str | None = None
    tune_workers: PositiveInt | None = None
    tune_timeout: PositiveFloat | None = None
    report: str | None = None
    trace: str | None = None
    print_steps: bool = False
    timing: bool = False
    lint: bool = False
    explain_copies: bool = False
    explain_memory: bool = False
    allow_unregistered_dialect: bool = False
    mlir_print_op_generic: bool = False
    mlir_print_local_scope: bool = False
    mlir_print_debuginfo: bool = False
    split_input_file: bool = False
    verify_diagnostics: bool = False
    diagnostics_format: Literal["text", "json"] = "text"

    @classmethod
    def read(cls, source: Source) -> Self:
        try:
            return cls.model_validate_json(source.text, strict=True)
        except ValidationError as invalid:
            problem = invalid.errors()[0]
        field = str(problem["loc"][0]) if problem["loc"] else ""
        place = source.locate(max(source.text.find(f'"{field}"'), 0))
        if syntax := re.fullmatch(r"(.*) at line (\d+) column (\d+)", message := problem["msg"]):
            message, place = syntax[1], FileLocation(source, int(syntax[2]), max(int(syntax[3]), 1))
        meant = did_you_mean(field.lstrip("-").replace("-", "_"), cls.model_fields)
        error = DiagnosticError(f"invalid run options: {field and f'{field}: '}{message}", place)
        raise error.advise(None if field in cls.model_fields else meant)
