"""Which candidate to try next. Optuna's TPE sampler favours the options that have done well."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random

import optuna
from optuna.distributions import CategoricalDistribution
from optuna.samplers import TPESampler
from optuna.trial import FrozenTrial, TrialState, create_trial

from interpreter.tuning.space import Space
from interpreter.tuning.trials import Candidate, Status, Trial
from transform_ops.ops.tune import Plain

_RANDOM_TRIALS = 5
"""More are random in fact, since results reach the sampler late."""
_STEPS = 100


class Sampler:
    """Proposes no candidate twice, and one that breaks a constraint only when no other is left."""

    def __init__(self, space: Space, seed: int, earlier: Sequence[Trial]) -> None:
        self._space = space
        self._random = Random(f"{seed} after {len(earlier)}")
        tpe = TPESampler(
            seed=self._random.getrandbits(32), n_startup_trials=_RANDOM_TRIALS, multivariate=True, group=True
        )
        self._study = optuna.create_study(sampler=tpe)
        self._proposed = {frozenset(trial.knobs.items()) for trial in earlier}
        self._in_order = chain(space.candidates(only_feasible=True), space.candidates(only_feasible=False))
        for trial in earlier:
            self.learn(trial)

    def learn(self, trial: Trial) -> None:
        """TPE ignores failed trials, but keeps away from pruned ones."""
        self._study.add_trial(as_optuna_trial(trial, self._space, if_failed=TrialState.PRUNED))

    def propose(self) -> Candidate:
        asked = self._study.ask()
        try:
            for candidate in chain(self._around_favourite(asked), self._in_order):
                if candidate is not None and (key := frozenset(candidate.items())) not in self._proposed:
                    self._proposed.add(key)
                    return candidate
        finally:
            self._study.tell(asked, state=TrialState.FAIL)  # `learn` tells what was really tried
        raise AssertionError("the search asks for no more candidates than the space holds")

    def _around_favourite(self, asked: optuna.Trial) -> Iterator[Candidate | None]:
        """TPE's favourite, which it may well have had before, and then a random walk over neighbouring options."""
        places: dict[str, int] = {}
        reached: list[str] = []

        def pick(name: str, options: Sequence[Plain]) -> Plain:
            if name not in places:
                favourite = asked.suggest_categorical(name, list(self._space.options[name]))
                places[name] = options.index(favourite) if favourite in options else 0
            reached.append(name)
            places[name] = min(max(places[name], 0), len(options) - 1)
            return options[places[name]]

        for _ in range(_STEPS):
            reached.clear()
            yield self._space.draw(pick)
            if not reached:  # a constraint fails before any choice
                return
            places[self._random.choice(reached)] += self._random.choice((-1, 1))


def _distribution(space: Space, name: str) -> CategoricalDistribution:
    return CategoricalDistribution(list(space.options[name]))


def as_optuna_trial(trial: Trial, space: Space, if_failed: TrialState = TrialState.FAIL) -> FrozenTrial:
    return create_trial(
        state=TrialState.COMPLETE if trial.status is Status.OK else if_failed,
        value=trial.value,
        params=dict(trial.knobs),
        distributions={name: _distribution(space, name) for name in trial.knobs},
        user_attrs={"status": trial.status.value, "reason": trial.reason, "location": trial.location, "cpu": trial.cpu},
    )


def from_optuna_trial(trial: FrozenTrial) -> Trial:
    notes = trial.user_attrs
    return Trial(trial.params, Status(notes["status"]), trial.value, notes["reason"], notes["location"], notes["cpu"])
