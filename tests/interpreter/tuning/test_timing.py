"""The objective of time, in the worker's process."""

import fcntl
import pickle

import pytest

from interpreter.tuning import machine_lock, stopwatch
from interpreter.tuning.problem import PackedModule, PackedPlugin, Problem
from interpreter.tuning.serving import Server
from interpreter.tuning.trials import Objective
from payload_ir import parse
from payload_ir.native import Timing
from tests.support.tuning import MISCHIEF, PAYLOAD, mischievous_script, script


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.setattr(machine_lock, "_STEM", str(tmp_path / "timing"))
    monkeypatch.setattr("payload_ir.execution.equivalence.runners.PATIENCE", 0.05)

    def serve(payload, text):
        packed = (PackedModule.of(parse(each, plugins=[MISCHIEF])) for each in (payload, text))
        limits = {"threads": 1, "timeout": 600, "time_limit": None, "max_steps": None, "max_memory": None}
        problem = Problem(*packed, [], [PackedPlugin.of(MISCHIEF)], None, {}, "f", Objective.TIME, None, 0, **limits)
        server = Server(tmp_path)
        assert server.answer("prepare", pickle.dumps(problem)) is None
        return server

    return serve


def test_a_candidate_too_large_for_the_machine_is_checked_compiled(serve, tmp_path):
    large = PAYLOAD.replace("<8x", "<200000x").replace("constant 8", "constant 200000")
    server = serve(large, mischievous_script(tmp_path, ["nothing", "subtract"]))
    answers = [server.answer("measure", {"deed": deed}) for deed in ("nothing", "subtract")]
    assert [answer.status for answer in answers] == ["ok", "wrong"]
    assert answers[0].value > 0 and answers[0].cpu == stopwatch.cpu_name()


def test_leaders_take_turns_on_a_machine_that_is_locked(serve, tmp_path, monkeypatch):
    def time_interleaved(rivals, *_):
        with (tmp_path / "timing.lock").open() as lock, pytest.raises(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        return [Timing([len(rivals), 7.0]) for _ in rivals]

    monkeypatch.setattr(stopwatch, "time_interleaved", time_interleaved)
    server = serve(PAYLOAD, mischievous_script(tmp_path, [1, 2, 3]))
    assert [trial.value for trial in server.answer("time_in_turns", [{"deed": it} for it in (1, 2, 3)])] == [3, 3, 3]


@pytest.mark.parametrize(
    "passes",
    [
        ["buffer-results-to-out-params"],
        ["convert-linalg-to-loops", "convert-scf-to-cf", "convert-to-llvm", "reconcile-unrealized-casts"],
    ],
)
def test_a_script_may_change_the_type_of_the_function(passes, serve):
    payload = """func.func private @f(%a: tensor<4xf32>) -> tensor<4xf32> {
      %empty = tensor.empty() : tensor<4xf32>
      %r = linalg.square ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
      return %r : tensor<4xf32>
    }"""
    steps = [
        "%m0 = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root"
        " {bufferize_function_boundaries = true} : (!op) -> !op",
        *(
            f'%m{at + 1} = transform.apply_registered_pass "{it}" to %m{at} : (!op) -> !op'
            for at, it in enumerate(passes)
        ),
    ]
    answer = serve(payload, script("\n".join(steps))).answer("measure", {})
    assert answer.status == "ok", answer.reason


def test_elided_weights_are_made_up(serve):
    payload = """func.func @f(%a: tensor<2xf32>) -> tensor<2xf32> {
      %weights = arith.constant dense_resource<__elided__> : tensor<2xf32>
      %r = arith.addf %a, %weights : tensor<2xf32>
      return %r : tensor<2xf32>
    }"""
    answer = serve(payload, script("")).answer("measure", {})
    assert answer.status == "ok", answer.reason
