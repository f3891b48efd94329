"""Searches on the cluster that the command starts itself."""

import io
import json
import shutil
import sys

import numpy as np
import optuna
import psutil
import pytest

import interpreter
from benchmarks import tuning as workload
from interpreter.tuning.search import Search
from payload_ir import parse
from tests.support.tuning import MISCHIEF, PAYLOAD, logged, mischievous_script, write_problem

MEMORY = ["--tune-objective", "peak-memory", "--tune-workers", "1"]


class Terminal(io.StringIO):
    def isatty(self):
        return True


def outcomes(result):
    return {trial.knobs["deed"]: (trial.status, trial.reason) for trial in result.trials}


def test_only_a_candidate_that_is_right_wins(tmp_path, monkeypatch):
    deeds = [64, 16, "subtract", "break-other", "refuse", "crash", "loop"]
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr("interpreter.progress._REDRAW_SECONDS", 0)
    module, script, study = parse(PAYLOAD), mischievous_script(tmp_path, deeds), tmp_path / "what? 100%.db"
    options = {"objective": "peak-memory", "plugins": [MISCHIEF], "workers": 1, "max_steps": 1000, "study": study}
    result = interpreter.tune(module, script, "f", **options)

    assert [(trial.knobs, trial.value) for trial in result.leaders] == [({"deed": 16}, 16), ({"deed": 64}, 64)]
    assert "memref<16xi8>" in str(result.module) and str(module) == str(parse(PAYLOAD))
    found = outcomes(result)
    assert len(result.trials) == len(found) == len(deeds)
    assert found["refuse"] == ("refused", "not <b>today</b>")
    assert found["crash"] == ("crashed", "its process died of SIGTERM")
    assert found["subtract"][0] == found["break-other"][0] == "wrong"
    assert "@f" in found["subtract"][1] and "@other" in found["break-other"][1]
    assert found["loop"][0] == "wrong"
    assert "6/7 best 0 B: deed=break-other" in sys.stderr.getvalue() or "6/7 best 16 B" in sys.stderr.getvalue()

    (tmp_path / "log").unlink()
    assert outcomes(interpreter.tune(module, script, "f", **options)) == found
    assert [deed for deed, _ in logged(tmp_path)] == ["16"]  # only the winner is looked at again


def test_the_command_tunes_buffers_without_a_compiler_and_on_loopback(run, tmp_path, monkeypatch):
    (tmp_path / "llvmlite.py").write_text("raise ImportError('no compiler here')")
    monkeypatch.syspath_prepend(tmp_path)  # which the workers' processes inherit
    (payload := tmp_path / "payload.mlir").write_text(workload.payload(8) + workload.SCRIPT)
    listening, explore, process = [], Search.explore, psutil.Process()

    def sockets():
        return {each.laddr for each in process.net_connections() if each.status == psutil.CONN_LISTEN}

    monkeypatch.setattr(Search, "explore", lambda *given: (listening.extend(sockets() - before), explore(*given)))
    before, children = sockets(), process.children()
    files = ["--tune-output", tmp_path / "best.mlir", "--tune-study", tmp_path / "study.db"]
    status, out, err = run(payload, "--tune", "f", *MEMORY, "--knob", "rows=4", "--knob", "columns=8", *files)

    assert status == 0, err
    assert err.splitlines() == [
        "tuned @f for peak-memory in 2 trials: 2 ok",
        "  peak-memory  fuse",
        "        128 B     1",
        "        256 B     0",
        "   importance  100%",
    ]
    assert "memref.alloc() {alignment = 64 : i64} : memref<4x8xf32>" in out
    assert run(tmp_path / "best.mlir")[1].partition("module attributes")[0] == out.partition("module attributes")[0]
    assert listening and {address.ip for address in listening} == {"127.0.0.1"}
    assert (sockets(), process.children()) == (before, children)
    stored = optuna.load_study(study_name="transform-opt", storage=f"sqlite:///{tmp_path / 'study.db'}")
    assert (stored.best_params, stored.best_value) == ({"fuse": 1}, 128)

    payload.write_text(workload.payload(16) + workload.SCRIPT)
    status, out, err = run(payload, "--tune", "f", *MEMORY, "--knob", "rows=4", "--knob", "columns=8", *files)
    assert (status, out) == (1, "") and "was made with another payload" in err


COPYING = """
func.func @f(%a: memref<?xf32>, %b: memref<?xf32>) {
  memref.copy %a, %b : memref<?xf32> to memref<?xf32>
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %unused = transform.tune.knob<"unused"> options = [1] -> !transform.any_param
    transform.yield
  }
}"""


def test_dynamic_sizes_come_from_the_inputs():
    inputs = [np.ones(100, np.float32)] * 2
    result = interpreter.tune(parse(COPYING), None, "f", objective="copied-bytes", inputs=inputs)
    assert (result.best.value, result.diagnostics) == (400, [])


def test_without_inputs_dynamic_sizes_get_a_warning():
    result = interpreter.tune(parse(COPYING), None, "f", objective="allocations")
    assert result.best.value == 0
    assert [each.message for each in result.diagnostics] == ["@f takes dynamic sizes, and was tuned on small ones"]


def test_if_none_works_the_error_gives_the_commonest_reasons(run, tmp_path):
    words = write_problem(tmp_path, ["refuse", "subtract", "hang"])
    (tmp_path / "best.mlir").write_text("mine")
    flags = ["--tune-timeout", "6", "--tune-output", tmp_path / "best.mlir", "--diagnostics-format", "json"]
    status, out, err = run(*words, *MEMORY, *flags)
    (error,) = map(json.loads, err.splitlines())
    assert (status, out, error["message"]) == (1, "", "none of the 3 candidates works")
    refused, slow, wrong = sorted(note["message"] for note in error["notes"])
    assert refused == f"1 refused (deed=refuse): {tmp_path}/script.mlir:7:5: not <b>today</b>"
    assert slow == "1 too slow (deed=hang): it was not built and checked within the timeout of 6 s"
    assert wrong.startswith("1 wrong (deed=subtract)")
    assert (tmp_path / "best.mlir").read_text() == "mine"


@pytest.mark.parametrize("missing", ["optuna", "distributed"])
def test_without_the_extra_the_error_is_one_line(missing, run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, missing, None)
    status, out, err = run(*write_problem(tmp_path, [1]))
    assert (status, out) == (1, "")
    assert err == 'transform-opt: error: tuning needs Optuna and Dask: pip install "transform-opt[tune]"\n'


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--lint"], 2, "--tune can't go with --lint"),
        (["--cse"], 2, "can't go with pass flags"),
        (["--tune-output", "script.mlir"], 2, "which this command already uses"),
        (["--tune-output", "nowhere/best.mlir"], 2, "its folder does not exist"),
        (["--tune-trials", "0"], 2, "--tune-trials"),
        (["--tune", "g"], 1, "@g"),
        (["--tune-study", "notes.txt"], 1, "cannot use 'notes.txt' as a study"),
        (["--inputs", "none.npz", *MEMORY], 1, "takes 1 argument"),
    ],
)
def test_bad_usage(flags, status, message, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("not a database")
    np.savez("none.npz")
    given, out, err = run(*write_problem(tmp_path, [1]), *flags)
    assert (given, out) == (status, "") and message in err and "internal error" not in err
    assert (tmp_path / "notes.txt").read_text() == "not a database"


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_report_plots_the_search_and_each_knob(run, tmp_path):
    from playwright.sync_api import sync_playwright

    assert run(*write_problem(tmp_path, [8, 32, "refuse"]), *MEMORY, "--report", tmp_path / "report.html")[0] == 0
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        search, knob = page.locator("#tuning figure").all()
        assert "deed" in knob.locator("figcaption").inner_text()
        for plot in search, knob:
            heights = [plot.locator(f"circle.{kind}").bounding_box()["y"] for kind in ("works", "winner", "rejected")]
            assert heights == sorted(heights)
        assert "not <b>today</b>" in page.locator("#tuning li").inner_text()
        page.locator("#tuning summary").click()
        assert not search.is_visible() and "misbehave" in page.locator("#steps").inner_text()
