"""The search: tries candidates until the budget or the space is used up, and then chooses among the leaders."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, Any

from interpreter.progress import Progress
from interpreter.tuning import machine_lock
from interpreter.tuning.cluster import WorkerDied, Workers
from interpreter.tuning.sampling import Sampler
from interpreter.tuning.space import Space
from interpreter.tuning.trials import Candidate, Objective, Rejection, Trial, print_candidate, ranked
from payload_ir import DiagnosticError

if TYPE_CHECKING:
    from interpreter.tuning.study import StudyFile

_LEADERS, _ROWS = 5, 10
_LEAST_LAG = 6
_BAR_WIDTH = 20


class Search:
    def __init__(
        self, space: Space, objective: Objective, budget: int, seed: int, study: StudyFile | None, progress: Progress
    ) -> None:
        self._objective, self._study, self._progress = objective, study, progress
        earlier = study.earlier if study else []
        self._sampler = Sampler(space, seed, earlier)
        self._trials = dict(enumerate(earlier))
        self._total = max(len(earlier), sum(1 for _ in islice(space.candidates(only_feasible=False), budget)))

    @property
    def trials(self) -> list[Trial]:
        """In the order in which they were proposed."""
        return [self._trials[number] for number in sorted(self._trials)]

    def explore(self, workers: Workers) -> None:
        """The sampler hears of a trial a fixed number of proposals later, however soon it ends.

        So which worker is quicker has no bearing on what is tried.
        """
        running: dict[int, Candidate] = {}
        learnt = proposed = len(self._trials)
        lag = max(_LEAST_LAG, 2 * len(workers))
        while len(self._trials) < self._total:
            self._show("waiting for a worker" if not workers else self._best_so_far())
            while proposed < self._total and workers.has_idle and (proposed - learnt < lag or learnt in self._trials):
                with machine_lock.working():
                    if proposed - learnt >= lag:
                        self._sampler.learn(self._trials[learnt])
                        learnt += 1
                    running[proposed] = self._sampler.propose()
                workers.submit(proposed, "measure", running[proposed])
                proposed += 1
            for number, answer in workers.answers():
                candidate = running.pop(number)
                self._record(number, answer.as_trial(candidate) if isinstance(answer, Rejection) else answer)
            lag = max(lag, 2 * len(workers))

    def _record(self, number: int, trial: Trial) -> None:
        self._trials[number] = trial
        if self._study:
            with machine_lock.working():
                self._study.add(trial)

    def choose_leaders(self, workers: Workers) -> list[Trial]:
        """The winner comes first. One that fails a closer look makes way for the next."""
        while leaders := self._timed_again(workers) if self._objective is Objective.TIME else self._best(_ROWS):
            for place, leader in enumerate(leaders):
                if (failure := self._ask(workers, "vet", leader.knobs, "checking the winner")) is None:
                    return leaders[place:]
                self._overrule(failure.as_trial(leader.knobs))
        return []

    def _best(self, count: int) -> list[Trial]:
        return ranked(self.trials)[:count]

    def _timed_again(self, workers: Workers) -> list[Trial]:
        """By one worker, in turns. If that fails, each alone shows whose fault it is."""
        activity = "timing the leaders again"
        while leaders := [trial.knobs for trial in self._best(_LEADERS)]:
            if not isinstance(answer := self._ask(workers, "time_in_turns", leaders, activity), Rejection):
                return ranked(answer)
            alone = [(leader, self._ask(workers, "time_in_turns", [leader], activity)) for leader in leaders]
            if not (failed := [it.as_trial(leader) for leader, it in alone if isinstance(it, Rejection)]):
                raise DiagnosticError(f"cannot time the leaders again: {answer.reason}")
            for trial in failed:
                self._overrule(trial)
        return []

    def _overrule(self, failed: Trial) -> None:
        self._trials = {number: failed if it.knobs == failed.knobs else it for number, it in self._trials.items()}
        if self._study:
            self._study.overrule(failed)

    def _ask(self, workers: Workers, request: str, argument: object, activity: str) -> Any:
        """A worker's death is not held against a leader the first time."""
        for _ in range(2):
            answers: list[Any] = []
            while not answers:
                self._show(activity)
                if workers.are_all_idle:
                    workers.submit(0, request, argument)
                answers = [answer for _, answer in workers.answers()]
            if not isinstance(answers[0], WorkerDied):
                break
        return answers[0]

    def _best_so_far(self) -> str:
        for best in ranked(self._trials.values()):
            return f"best {self._objective.print(best.value or 0)}: {print_candidate(best.knobs)}"
        return "none works so far" if self._trials else "starting"

    def _show(self, text: str) -> None:
        bar = "#" * (_BAR_WIDTH * len(self._trials) // self._total)
        self._progress.show(f"[{bar:-<{_BAR_WIDTH}}] {len(self._trials)}/{self._total} {text}")
