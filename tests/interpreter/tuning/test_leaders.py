"""How the winner is chosen among the leaders, with workers whose answers the test makes up."""

import pytest

from interpreter.core.scripts import Script
from interpreter.progress import Progress
from interpreter.tuning.cluster import WorkerDied
from interpreter.tuning.search import Search
from interpreter.tuning.space import Space
from interpreter.tuning.trials import Objective, Rejection, Status, Trial
from payload_ir import parse
from tests.support.tuning import script

pytestmark = pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")


class OneWorker:
    """At first a candidate takes as many seconds as its number says. Timed again, the order is the reverse."""

    has_idle = are_all_idle = property(lambda self: not self._answers)

    def __init__(self, crashing=None, wrong=None, dying=()):
        self._answers, self._crashing, self._wrong, self._dying = [], crashing, wrong, set(dying)

    def __len__(self):
        return 1

    def submit(self, ticket, request, argument):
        answer = WorkerDied(Status.CRASHED, "died") if request in self._dying else getattr(self, request)(argument)
        self._dying.discard(request)
        self._answers.append((ticket, answer))

    def answers(self):
        while self._answers:
            yield self._answers.pop()

    def measure(self, candidate):
        return Trial(candidate, Status.OK, candidate["n"])

    def time_in_turns(self, leaders):
        if {"n": self._crashing} in leaders:
            return Rejection(Status.CRASHED, "only now")
        return [Trial(leader, Status.OK, 1 / leader["n"]) for leader in leaders]

    def vet(self, winner):
        return Rejection(Status.WRONG, "elsewhere") if winner == {"n": self._wrong} else None


@pytest.mark.parametrize(
    ("faults", "leaders", "rejected"),
    [
        ({}, [5, 4, 3, 2, 1], {}),
        ({"dying": ["time_in_turns", "vet"]}, [5, 4, 3, 2, 1], {}),
        ({"crashing": 2}, [6, 5, 4, 3, 1], {2: "only now"}),
        ({"wrong": 5}, [4, 3, 2, 1], {5: "elsewhere"}),
    ],
)
def test_the_second_timing_decides_among_those_that_hold_up(faults, leaders, rejected):
    knob = script('%n = transform.tune.knob<"n"> options = [1, 2, 3, 4, 5, 6, 7] -> !any')
    search = Search(Space(Script(parse(knob)), None, {}), Objective.TIME, 40, 0, None, Progress())
    search.explore(worker := OneWorker(**faults))
    assert [leader.knobs["n"] for leader in search.choose_leaders(worker)] == leaders
    assert {trial.knobs["n"]: trial.reason for trial in search.trials if trial.reason} == rejected
