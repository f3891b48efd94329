"""--run and --check on the command line."""

import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from interpreter import check_script
from interpreter.progress import Progress
from payload_ir import parse

PLUGIN = Path(__file__).with_name("faulty_ops.py")

SUM = """
func.func @f(%a: tensor<?xf32>, %small: f32) -> (tensor<?xf32>, f32) {
  vector.print %small : f32
  %scale = arith.constant 1.0e-3 : f32
  %tiny = arith.mulf %small, %scale : f32
  %near = arith.addf %small, %tiny : f32
  %square = arith.mulf %a, %a : tensor<?xf32>
  return %square, %near : tensor<?xf32>, f32
}
"""


@pytest.fixture
def run(run, monkeypatch, tmp_path):
    def run_on(payload, *words):
        monkeypatch.chdir(tmp_path)
        Path("in.mlir").write_text(payload)
        return run("in.mlir", *words)

    return run_on


def test_run_prints_the_output_and_then_the_results(run, tmp_path):
    np.savez(tmp_path / "in.npz", arg1=0, arg0=[1, 2.5])
    assert run(SUM, "--run", "f", "--inputs", "in.npz") == (0, "0\n[1.0, 6.25]\n0.0\n", "")


def test_generated_arguments_follow_the_seed_and_not_the_passes(run):
    plain = run(SUM, "--run", "f", "--seed", 3)
    assert plain == run(SUM, "--run", "f", "--seed", 3, "--canonicalize") != run(SUM, "--run", "f", "--seed", 4)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ([[1.0]], "@f takes 2 arguments, but 1 were given"),
        ([[[1.0]], 1.0], "argument #0 is a 'tensor<?xf32>', but was given the shape 1x1"),
        ([["text"], 1.0], "but was given elements of type <U4"),
        ([np.array([None]), 1.0], "cannot read 'in.npz' as a .npz file"),
    ],
)
def test_unfit_inputs(run, tmp_path, arrays, message):
    np.savez(tmp_path / "in.npz", *arrays)
    status, output, errors = run(SUM, "--run", "f", "--inputs", "in.npz")
    assert (status, output) == (1, "")
    assert message in errors


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--run", "g"], 1, "there is no function @g"),
        (["--run", "f", "--inputs", "in.mlir"], 1, "as a .npz file"),
        (["--run", "f", "--inputs", "missing.npz"], 1, "cannot read 'missing.npz'"),
        (["--run", "f", "--max-steps", "2"], 1, "more than 2 steps"),
        (["--inputs", "in.npz"], 2, "--inputs has no effect without --run"),
        (["--check", "--check-trials", "0"], 2, "must be at least 1"),
        (["--check", "--check-tolerance", "nan"], 2, "must be at least 0"),
    ],
)
def test_mistakes(run, words, status, message):
    actual, _, errors = run(SUM, *words)
    assert actual == status
    assert message in errors


def test_a_fault_fails_the_run_and_keeps_what_was_printed(run):
    payload = """func.func @f() {
      vector.print str "so far\\n"
      %b = memref.alloca() : memref<f32>
      memref.dealloc %b : memref<f32>
      return }"""
    status, output, errors = run(payload, "--run", "f")
    assert (status, output) == (1, "so far\n")
    assert "in.mlir:4:7: error: invalid free" in errors
    assert "in.mlir:3:12: note: allocated here" in errors


@pytest.mark.parametrize(
    "passes",
    [["--cse", "--faulty-subtract", "--canonicalize"], ["--pass-pipeline=any(func.func(faulty-subtract,cse))"]],
)
def test_a_pass_is_blamed_by_name(run, tmp_path, passes):
    status, _, errors = run(SUM, "--plugin", PLUGIN, *passes, "--check", "-o", "out.mlir")
    assert (status, (tmp_path / "out.mlir").exists()) == (1, False)
    assert errors.startswith("in.mlir:8:3: error: the pass 'faulty-subtract' changes what @f does: result #1 is")
    assert "note: with the arguments #0 = " in errors
    assert "checked 1 of 1 function: 1 failed" in errors


def test_the_tolerance_is_adjustable_and_stated(run):
    status, output, errors = run(SUM, "--plugin", PLUGIN, "--faulty-subtract", "--check", "--check-tolerance", 0.01)
    assert (status, "arith.subf" in output) == (0, True)
    assert "1 passed (seed 0, float tolerance 0.01)" in errors


def test_json_diagnostics_stay_one_object_a_line(run):
    payload = SUM + 'func.func @g() {\n"my.op"() : () -> ()\nreturn }'
    status, _, errors = run(payload, "--check", "--allow-unregistered-dialect", "--diagnostics-format=json")
    warning, summary = map(json.loads, errors.splitlines())
    assert status == 0
    assert warning["message"].startswith("@g is not checked: cannot run 'my.op'")
    assert summary["message"].startswith("checked 1 of 2 functions: 1 passed, 1 not checked")


NOT_A_NUMBER = """func.func @f(%x: f32) -> f32 {
  %nan = arith.constant 0x7FC00000 : f32
  %r = arith.addf %x, %nan : f32
  return %r : f32
}"""


@pytest.mark.parametrize(
    ("words", "status", "severity"),
    [(["--check"], 0, "warning"), (["--check-strict"], 1, "error"), (["--options", "strict.json"], 1, "error")],
)
def test_a_function_that_is_not_checked_fails_only_a_strict_check(run, tmp_path, words, status, severity):
    (tmp_path / "strict.json").write_text('{"check_strict": true}')
    actual, output, errors = run(NOT_A_NUMBER, "--cse", *words)
    assert (actual, bool(output)) == (status, not status)
    assert f"in.mlir:1:1: {severity}: @f is not checked: its results tell nothing" in errors


def test_a_strict_check_needs_a_function(run):
    assert [run(payload, "--check-strict")[0] for payload in (SUM, "module {}")] == [0, 1]


def test_a_strict_check_from_python():
    script = """module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) { transform.yield }
    }"""
    reports = [check_script(parse(NOT_A_NUMBER), script, strict=strict) for strict in (False, True)]
    assert [(report.passed, report.failed) for report in reports] == [(False, False), (False, True)]


def test_the_heavy_libraries_load_only_on_demand():
    code = """import sys, interpreter, interpreter.cli, payload_ir
assert not {"numpy", "pydantic"} & set(sys.modules)
payload_ir.execute
assert "numpy" in sys.modules and "pydantic" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("is_terminal", "written"), [(True, "\ra[2Jb\x1b[K\r\x1b[K"), (False, "")])
def test_progress_shows_only_on_a_terminal(is_terminal, written):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    with Progress(stream, delay=0) as progress:
        progress.show("a\x1b[2Jb")
    assert stream.getvalue() == written
