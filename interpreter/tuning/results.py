"""What a search has found."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from interpreter.tuning.trials import Candidate, Objective, Status, Trial, print_candidate
from payload_ir import Diagnostic, Module
from transform_ops.ops.tune import print_option

_REASONS = 3


@dataclass
class TuningResult:
    """Its `str` is the table that the command prints."""

    function: str
    objective: Objective
    trials: list[Trial]
    """All, in the order in which they were proposed."""
    leaders: list[Trial]
    """The best ones, best first. Their times are those of the second, interleaved timing."""
    importances: dict[str, float]
    """Each knob's share, the largest first."""
    script: str = field(repr=False)
    """With the best choices selected."""
    module: Module = field(repr=False)
    """A copy of the payload, under the best choices."""
    diagnostics: list[Diagnostic]
    """The warnings of the search."""

    @property
    def best(self) -> Trial:
        return self.leaders[0]

    @property
    def knobs(self) -> Candidate:
        """The best choices, as `apply` takes them."""
        return self.best.knobs

    @property
    def summary(self) -> str:
        counts = Counter(trial.status for trial in self.trials)
        outcomes = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
        trials = f"{len(self.trials)} trial{'s' * (len(self.trials) != 1)}"
        return f"tuned @{self.function} for {self.objective} in {trials}: {outcomes}"

    @property
    def table(self) -> list[list[str]]:
        """Of the best candidates, with a row of titles. A knob that a candidate does not reach has a dash."""
        names = list(dict.fromkeys(name for trial in self.trials for name in trial.knobs))
        rows = [
            [self.objective.print(trial.value or 0), *(print_option(trial.knobs.get(name, "-")) for name in names)]
            for trial in self.leaders
        ]
        return [[self.objective.value, *names], *rows, ["importance", *(f"{self.importances[it]:.0%}" for it in names)]]

    def __str__(self) -> str:
        table = self.table
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        rows = ("  ".join(["", *map(str.rjust, row, widths)]) for row in table)
        return "\n".join([self.summary, *rows, *commonest_reasons(self.trials)])


def commonest_reasons(trials: Iterable[Trial], most: int | None = _REASONS) -> list[str]:
    """A line for each. Reasons that differ only in their numbers count as one."""
    groups: dict[tuple[Status, str], list[Trial]] = defaultdict(list)
    for trial in trials:
        if trial.status is not Status.OK:
            groups[trial.status, trial.location + "".join(filter(str.isalpha, trial.reason))].append(trial)
    return [_describe(group) for group in sorted(groups.values(), key=len, reverse=True)[:most]]


def _describe(group: Sequence[Trial]) -> str:
    first = group[0]
    example = f"{'such as ' * (len(group) > 1)}{print_candidate(first.knobs)}"
    return ": ".join(filter(None, [f"{len(group)} {first.status} ({example})", first.location, first.reason]))
