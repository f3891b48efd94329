"""What a check found, as data."""

from __future__ import annotations

from collections import Counter
from typing import Literal

from pydantic import Field

from interpreter.records import DiagnosticRecord, Place, Record
from payload_ir.execution.machine.faults import FaultKind

Status = Literal["passed", "failed", "not checked"]


class MemoryRecord(Record):
    """Of one run. Tensors count for nothing until they are bufferized."""

    allocations: int
    frees: int
    copies: int
    copied_bytes: int
    peak_bytes: int
    """The most heap memory that was live at once."""


class FunctionReport(Record):
    name: str
    location: Place | None
    status: Status
    trials: int
    """On how many inputs the two versions were compared."""
    reason: str | None = None
    """Why it was not checked."""
    before: MemoryRecord | None = None
    after: MemoryRecord | None = None
    """Both are from the first trial. Compiled code has none."""
    ran_as: Literal["machine", "compiled"] | None = None
    """How the transformed function ran. None if it did not, or if the report is older than this field."""


class StepRecord(Record):
    name: str
    """Of a transform op, or of a pass."""
    location: Place | None


class SiteRecord(Record):
    role: str
    """Such as "allocated here"."""
    location: Place | None


class Finding(Record):
    """The first difference or new fault in one function."""

    function: str
    kind: FaultKind
    message: str
    step: StepRecord | None
    """The step that caused it. None if the payload was changed without the rewriter."""
    location: Place | None
    """The payload line where it shows."""
    sites: list[SiteRecord]
    inputs: list[str]
    """The arguments that show it, abridged."""
    diagnostic: DiagnosticRecord
    """All of this, as the command line reports it."""


class CheckReport(Record):
    seed: int
    tolerance: float | None
    """None where it was chosen for each float type."""
    strict: bool = False
    """Whether a function that is not checked fails the check."""
    functions: list[FunctionReport] = Field(default_factory=list)
    findings: list[Finding] = Field(default_factory=list)

    @property
    def passed(self) -> bool:
        """Whether there are functions, and every one was checked and passed."""
        return {function.status for function in self.functions} == {"passed"}

    @property
    def failed(self) -> bool:
        """Whether the command line would exit with 1."""
        return not self.passed if self.strict else bool(self.findings)

    def summary(self) -> str:
        counts = Counter(function.status for function in self.functions)
        outcomes = ", ".join(f"{counts[it]} {it}" for it in ("passed", "failed", "not checked") if counts[it])
        tolerance = "1e-4 for f32 and 1e-9 for f64" if self.tolerance is None else f"{self.tolerance:g}"
        total = len(self.functions)
        lines = [
            f"checked {total - counts['not checked']} of {total} function{'s' * (total != 1)}"
            f"{outcomes and ': '}{outcomes} (seed {self.seed}, float tolerance {tolerance})"
        ]
        if compiled := [f"@{function.name}" for function in self.functions if function.ran_as == "compiled"]:
            others = sum(function.ran_as == "machine" for function in self.functions)
            rest = f"; the other{f' {others}' * (others > 1)} on the reference machine" if others else ""
            lines.append(f"  {', '.join(compiled)} ran as compiled code{rest}")
        elif any(function.ran_as for function in self.functions):
            lines.append("  all ran on the reference machine")
        if pairs := [(function.before, function.after) for function in self.functions if function.after]:
            figures = []
            for label, name, combine in _FIGURES:
                before, after = (
                    combine([getattr(record, name) for record in side]) for side in zip(*pairs, strict=True)
                )
                figures.append(f"{label} {before:,} -> {after:,}")
            lines.append(f"  {', '.join(figures)}")
        return "\n".join(lines)


_FIGURES = (
    ("allocations", "allocations", sum),
    ("copies", "copies", sum),
    ("copied bytes", "copied_bytes", sum),
    ("peak bytes", "peak_bytes", max),
)
