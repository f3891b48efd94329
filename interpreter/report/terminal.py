"""`--print-steps` and `--timing`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from interpreter.report.trace import Run, Step

Styled = tuple[str, str]
"""A line, and the parameters of the escape sequence that colours it."""

_PLAIN, _BOLD, _DIM, _RED, _GREEN, _CYAN = "", "1", "2", "31", "32", "36"
_OUTCOME_STYLES = {"applied": _BOLD, "silenced": "1;33", "failed": "1;31", "rolled back": "1;35"}
_CONTEXT = 2
_SLOWEST = 20


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def step_diffs(run: Run) -> Iterator[Styled]:
    """Each step, and then its changes. What a step changes between those inside it comes between them."""
    changed: dict[int | None, list[int]] = defaultdict(list)
    for position, line in enumerate(run.lines):
        changed[line.since].append(position)
        changed[line.until].append(position)
    starting = {step.start: number for number, step in enumerate(run.steps)}
    running: list[int] = []
    announced = None
    for moment in range(1, run.last_moment + 1):
        if moment in changed:
            if running and running[-1] != announced:
                yield f"{'  ' * (len(running) - 1)}[{running[-1] + 1}] {run.steps[running[-1]].name}, continued", _BOLD
            yield from _hunks(run, changed[moment], moment)
        if moment in starting:
            yield from _heading(run.steps[announced := starting[moment]], announced, "  " * len(running))
            running.append(announced)
        elif running:
            running.pop()


def _heading(step: Step, number: int, indent: str) -> Iterator[Styled]:
    yield f"{indent}[{number + 1}] {step.text}", _OUTCOME_STYLES[step.outcome]
    where = f"{step.location.file}:{step.location.line}: " if step.location else ""
    reason = f": {step.failure[0].message}" if step.failure else ""
    outcome = f"{step.outcome} and undone" if step.undone and step.failure else step.outcome
    yield f"{indent}    {where}{outcome} ({_duration(step.seconds)}){reason}", _DIM


def _hunks(run: Run, positions: Sequence[int], moment: int) -> Iterator[Styled]:
    def is_visible(position: int) -> bool:
        return run.lines[position].holds_at(moment) or run.lines[position].until == moment

    def nearest(candidates: Iterable[int], count: int) -> list[int]:
        return list(islice(filter(is_visible, candidates), count))

    shown = set(positions)
    for position in positions:
        shown.update(nearest(range(position - 1, -1, -1), _CONTEXT))
        shown.update(nearest(range(position + 1, len(run.lines)), _CONTEXT))
    expected: list[int] = []
    for position in sorted(shown):
        line = run.lines[position]
        if [position] != expected:
            first_change = next(each for each in positions if each >= position)
            function = run.ops[run.lines[first_change].op].function
            yield f"@@ in @{function}" if function else "@@", _CYAN
        sign, style = ("+", _GREEN) if line.since == moment else ("-", _RED) if line.until == moment else (" ", _PLAIN)
        yield sign + line.text, style
        expected = nearest(range(position + 1, len(run.lines)), 1)


@dataclass
class _Total:
    label: str
    seconds: float = 0
    count: int = 0


def timing_table(steps: Sequence[Step], phases: dict[str, float]) -> Iterator[Styled]:
    """Steps are added up by their place in the script. Each counts without the steps inside it."""
    own = [step.seconds for step in steps]
    for step in steps:
        if step.parent is not None:
            own[step.parent] -= step.seconds
    totals = {name: _Total(name, seconds, 1) for name, seconds in phases.items()}
    for step, seconds in zip(steps, own, strict=True):
        label = f"{step.name}  {step.location.file}:{step.location.line}" if step.location else step.text
        total = totals.setdefault(label, _Total(label))
        total.seconds, total.count = total.seconds + max(seconds, 0), total.count + 1
    rows = sorted(totals.values(), key=lambda total: -total.seconds)
    if rest := rows[_SLOWEST:]:
        rows[_SLOWEST:] = [_Total(f"{len(rest)} others", sum(t.seconds for t in rest), sum(t.count for t in rest))]
    whole = sum(row.seconds for row in rows)
    yield f"{'time':>10} {'share':>6} {'runs':>6}  where", _BOLD
    for row in rows:
        yield f"{_duration(row.seconds):>10} {row.seconds / (whole or 1):>6.1%} {row.count:>6}  {row.label}", _PLAIN
    yield f"{_duration(whole):>10} {'':>13}  total", _BOLD
