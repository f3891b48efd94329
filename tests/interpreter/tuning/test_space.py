"""Which candidates there are, and in which order they are proposed."""

from math import log2

import optuna
import pytest

from interpreter.core.scripts import Script
from interpreter.tuning.importance import importances
from interpreter.tuning.sampling import Sampler
from interpreter.tuning.space import Space
from interpreter.tuning.trials import Objective, Status, Trial
from payload_ir import DiagnosticError, parse
from tests.support.tuning import script

optuna.logging.set_verbosity(optuna.logging.ERROR)
pytestmark = pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")

NESTED = """
%a = transform.tune.knob<"a"> options = [1, 2, 3] -> !any
transform.tune.alternatives<"way"> {
  transform.yield
}, {
  %b = transform.tune.knob<"b"> options = [2, 4] -> !any
  transform.smt.constrain_params(%a, %b) : (!any, !any) -> () {
  ^bb0(%x: !smt.int, %y: !smt.int):
    %less = smt.int.cmp lt %x, %y
    smt.assert %less
  }
  transform.yield
}"""
FEASIBLE = [{"a": a, "way": 0} for a in (1, 2, 3)] + [
    {"a": a, "way": 1, "b": b} for a, b in [(1, 2), (1, 4), (2, 4), (3, 4)]
]
GRID = "\n".join(f'%{name} = transform.tune.knob<"{name}"> options = [1, 2, 4, 8, 16, 32] -> !any' for name in "xyz")


def space_of(body, **fixed):
    return Space(Script(parse(script(body))), None, fixed)


def as_set(candidates):
    return {frozenset(candidate.items()) for candidate in candidates}


def searched(space, seed, count, cost):
    sampler, trials = Sampler(space, seed, []), []
    for _ in range(count):
        candidate = sampler.propose()
        trials.append(Trial(candidate, Status.OK, cost(**candidate)))
        sampler.learn(trials[-1])
    return trials


def bowl(x, y, z):
    return abs(log2(x) - 3) * 10 + abs(log2(y) - 1)


def test_a_knob_inside_an_alternative_counts_only_there():
    assert as_set(space_of(NESTED).candidates(only_feasible=True)) == as_set(FEASIBLE)


def test_a_knob_that_is_chosen_by_hand_or_in_the_script_is_not_searched():
    space = space_of(NESTED.replace('<"way">', '<"way"> selected_region = 1'), a="1")
    assert list(space.candidates(only_feasible=False)) == [{"b": 2}, {"b": 4}]


def test_knobs_of_one_name_share_their_choice():
    body = "\n".join(f'%{value} = transform.tune.knob<"a"> options = [1, 2] -> !any' for value in "pq")
    assert list(space_of(body).candidates(only_feasible=False)) == [{"a": 1}, {"a": 2}]


@pytest.mark.parametrize(
    ("body", "message"),
    [("", "leaves no choice open"), ('%a = transform.tune.knob<"a"> options = "any" -> !any', "lists no options")],
)
def test_there_must_be_something_to_search(body, message):
    with pytest.raises(DiagnosticError, match=message):
        space_of(body)


@pytest.mark.parametrize("seed", range(3))
def test_each_candidate_comes_once_and_those_that_break_a_constraint_last(seed):
    proposed = [trial.knobs for trial in searched(space_of(NESTED), seed, 9, lambda a, **_: a)]
    assert as_set(proposed[:7]) == as_set(FEASIBLE)
    assert as_set(proposed[7:]) == as_set({"a": a, "way": 1, "b": 2} for a in (2, 3))


def test_the_seed_decides_the_order():
    first, again, other = (searched(space_of(GRID), seed, 12, bowl) for seed in (1, 1, 2))
    assert first == again != other


def test_the_sampler_learns_what_matters():
    space = space_of(GRID)
    searches = [searched(space, seed, 30, bowl) for seed in range(4)]
    late = [trial.knobs["x"] for trials in searches for trial in trials[15:]]
    assert late.count(8) > 2 * len(late) / 6
    for trials in searches:
        shares = importances(trials, Objective.ALLOCATIONS)
        assert list(shares) == ["x", "y", "z"] and shares["x"] > 0.9 and shares["z"] < 0.001


def test_a_knob_is_not_credited_with_the_effect_of_its_alternative():
    trials = [Trial(candidate, Status.OK, 1 + candidate["way"]) for candidate in FEASIBLE]
    trials.append(Trial({"way": 2, "never_works": 1}, Status.WRONG))
    assert importances(trials, Objective.TIME) == pytest.approx({"way": 1, "a": 0, "b": 0, "never_works": 0}, abs=0.01)


def test_a_script_whose_choices_are_all_made_says_so():
    with pytest.raises(DiagnosticError, match="selected in the script, or by --knob"):
        space_of(NESTED, a=1, way=0)


def test_the_lint_tries_the_first_candidate_that_meets_the_constraints(run, tmp_path):
    (tmp_path / "script.mlir").write_text(script(NESTED))
    words = "examples/scratch.mlir", "--transform", tmp_path / "script.mlir", "--knob", "way=1", "--knob", "a=2"
    status, _, errors = run(*words, "--lint")
    assert status == 0 and "the script was tried with b=4" in errors


def test_the_advice_for_an_open_knob_can_be_pasted_into_a_shell(run, tmp_path):
    (tmp_path / "script.mlir").write_text(script('%a = transform.tune.knob<"tile size"> options = [1] -> !any'))
    assert "--knob 'tile size=VALUE'" in run(tmp_path / "script.mlir")[2]
