"""The record of a run, which `--trace` writes and the page is drawn from.

Time is counted in moments. The input is moment 0, and each start and each end of a step is the next one.
Records refer to steps, ops and handles by their position in the run's lists.
"""

from __future__ import annotations

from typing import Literal

from pydantic import Field, SerializationInfo, field_serializer

from interpreter.check.report import CheckReport
from interpreter.records import DiagnosticRecord, Place, Record


class Span(Record):
    """Something that holds from one moment to just before another."""

    since: int
    until: int | None = None
    """Absent if it still holds at the end."""

    def holds_at(self, moment: int) -> bool:
        return self.since <= moment and (self.until is None or moment < self.until)


class Line(Span):
    """A line of the payload. A value keeps one name for the whole run, so a line lasts until its own op changes."""

    op: int
    text: str


class PayloadOp(Record):
    name: str
    location: Place | None = None
    function: str | None = None
    """The symbol in which it first appeared."""
    created_by: int | None = None
    """A step. Absent for an op of the input."""
    made_for: int | None = None
    """The op that was being rewritten or cloned, or else beside which this one was put."""
    is_clone: bool | None = None
    """Whether it is a clone of the op that it was made for."""
    replaces: list[int] = Field(default_factory=list)
    """The ops that were erased in its favour, and that no rollback brought back."""
    shown_by: int | None = None
    """For an op without a line of its own, such as an implicit terminator: the op whose text stands for it."""
    is_loop: bool = False


class UndoneReplacement(Span):
    """One op stood in the place of another, until a rollback."""

    old: int
    new: int


class Buffer(Record):
    op: int
    """The op that allocates it, or the call that returns it."""
    name: str
    type: str
    storage: Literal["heap", "stack"]


class Release(Span):
    """An op at which a function may give a buffer up."""

    op: int
    buffer: int
    kind: Literal["free", "return"]


class Target(Record):
    """One entry of a handle. An entry whose op has been erased no longer counts."""

    op: int | None = None
    """The op, or the one that defines the value. Absent for a parameter."""
    text: str | None = None
    """The name of the value, or the parameter. Absent for an op."""


class Retargeting(Record):
    """A handle follows its payload to a replacement."""

    moment: int
    position: int
    target: Target


class Staleness(Span):
    step: int
    """The step that consumed the handle, or one that overlaps it."""
    operand: int
    consumed: Target | None = None
    """What the step consumed. Absent if that was an empty handle."""
    lost: Target | None = None
    """The entry of this handle that went with it."""


class HandleRecord(Span):
    """One assignment to a handle. The argument of a loop has one for each iteration."""

    name: str
    kind: Literal["ops", "values", "parameters"]
    step: int | None = None
    """The step that has it as a result."""
    targets: list[Target]
    retargetings: list[Retargeting] = Field(default_factory=list)
    stale: list[Staleness] = Field(default_factory=list)


class Operand(Record):
    handle: int
    consumed: bool


class Remark(Record):
    diagnostic: DiagnosticRecord
    about: list[int] = Field(default_factory=list)
    """The ops whose existence it explains."""


class ArenaRange(Record):
    """The bytes that a memory plan gives to one buffer, or to a few that take turns at its slots."""

    op: int | None = None
    """The allocation that a view replaced. Absent if the same step had made it."""
    type: str
    offset: int
    size: int
    slots: int
    alive: list[tuple[int, int]]
    """Each from one time to just before another. Here, time counts the function's planned allocations."""
    at_peak: bool


class Arena(Record):
    name: str
    kind: Literal["heap", "stack", "global", "argument"]
    size: int
    lower_bound: int
    """The most bytes that are alive at once."""
    ranges: list[ArenaRange]


class Rollback(Record):
    moment: int
    """The first at which the payload is as it was."""
    cause: int | None = None
    """The step whose failure led to it."""


class Step(Record):
    """One application of a transform op, or of a pass. It changed what differs between `start` and `end`."""

    name: str
    text: str
    location: Place | None = None
    parent: int | None = None
    block: int | None = None
    """The one of its parent's `blocks` that it ran in."""
    blocks: list[str] = Field(default_factory=list)
    """What it ran, in order, such as "iteration 2", "region 1" or "@matcher". An op's only body is left out."""
    start: int
    end: int
    seconds: float = 0
    """With the steps inside it, and without the time taken to record it."""
    outcome: Literal["applied", "silenced", "failed", "rolled back"] = "applied"
    undone: Rollback | None = None
    """Present if a rollback took back what it had done, whether it had succeeded or not."""
    findings: list[int] = Field(default_factory=list)
    """Those of the check that blame it."""
    operands: list[Operand] = Field(default_factory=list)
    remarks: list[Remark] = Field(default_factory=list)
    arenas: list[Arena] = Field(default_factory=list)
    """Those that it planned."""
    failure: list[DiagnosticRecord] = Field(default_factory=list)


class Run(Record):
    """What happened to one payload."""

    title: str
    failed: bool
    diagnostics: list[DiagnosticRecord]
    """What the command printed."""
    last_moment: int
    steps: list[Step]
    """In the order in which they started."""
    ops: list[PayloadOp]
    undone_replacements: list[UndoneReplacement] = Field(default_factory=list)
    lines: list[Line]
    """Every line that the payload ever had. Those that hold at a moment are, in this order, its text at that moment."""
    handles: list[HandleRecord]
    buffers: list[Buffer]
    releases: list[Release]
    excerpts: dict[str, dict[int, str]]
    """The source lines that locations point at, by file and line."""
    check: CheckReport | None = None

    @field_serializer("check")
    def _with_its_nulls(self, check: CheckReport | None, info: SerializationInfo) -> dict[str, object] | None:
        """Its schema requires them, while the rest of the trace leaves them out."""
        return check.model_dump(mode="json", exclude_unset=info.exclude_unset) if check else None


class Trace(Record):
    """The file that `--trace` writes."""

    version: Literal[1]
    runs: list[Run]
    """One, or one for each part of a split input."""

    def to_json(self) -> str:
        return self.model_dump_json(exclude_none=True)
