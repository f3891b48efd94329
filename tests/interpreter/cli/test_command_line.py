import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
SCRATCH, SCRIPT, STALE = (EXAMPLES / f"{name}.mlir" for name in ("scratch", "hoist-and-free", "stale-handle"))


def test_without_a_script_the_input_is_printed_back(run):
    status, output, errors = run(SCRATCH)
    assert (status, errors) == (0, "")
    assert output.startswith("module {\n  func.func @square_rows(")


def test_an_error_shows_its_line_a_caret_and_help(run):
    status, output, errors = run(SCRATCH, "--transform", STALE)
    headline, line, caret, *_, advice = errors.splitlines()
    assert (status, output) == (1, "")
    assert headline.startswith(f"{STALE}:7:5: error: op uses a handle invalidated")
    assert (line.strip()[:20], caret) == ("transform.apply_licm", "    ^")
    assert advice.startswith("help: match again inside a result of")


def test_the_output_file_changes_only_on_success(run, tmp_path):
    (target := tmp_path / "out.mlir").write_text("precious")
    target.chmod(0o640)
    assert run(SCRATCH, "--transform", STALE, "-o", target)[0] == 1
    assert target.read_text() == "precious"
    assert run(SCRATCH, f"-transform={SCRIPT}", "-o", target) == (0, "", "")
    assert "memref.dealloc" in target.read_text()
    assert (target.stat().st_mode & 0o777, os.listdir(tmp_path)) == (0o640, ["out.mlir"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--canonicalise"], "did you mean 'canonicalize'?"),
        (["--canonicalize=top-dwn=1"], "did you mean 'top-down'?"),
        (["--canonicalize=max-iterations=many"], "invalid value 'many'"),
        (["--pass-pipeline=cse"], "write builtin.module(cse)"),
        (["--pass-pipeline=builtin.module(cse"], "cannot read the pass pipeline"),
        (["--cse", "--transform", SCRIPT], "the script would be ignored"),
        (["--plugin", "absent.py"], "cannot load the plugin"),
        (["second.mlir"], "unrecognized arguments"),
    ],
)
def test_usage_errors_exit_with_2(run, words, message):
    status, _, errors = run(SCRATCH, *words)
    assert status == 2
    assert message in errors


@pytest.mark.parametrize(
    "words", [["absent.mlir"], [SCRATCH, "--transform", "absent.mlir"], [SCRATCH, "-o", "absent/out"]]
)
def test_a_missing_file_exits_with_1(run, words):
    status, _, errors = run(*words)
    assert status == 1
    assert "'absent" in errors


def test_pass_flags_run_exactly_those_passes(run, tmp_path):
    (both := tmp_path / "both.mlir").write_text(SCRATCH.read_text() + SCRIPT.read_text())
    assert "memref.dealloc" in run(both)[1]
    assert "memref.dealloc " not in run(both, "-cse")[1]
    assert run(both, "--pass-pipeline=builtin.module(func.func(cse), transform-interpreter)")[1] == run(both)[1]


def test_json_options_and_diagnostics(run, tmp_path):
    (options := tmp_path / "run.json").write_text(json.dumps({"transform": str(STALE), "diagnostics_format": "json"}))
    status, _, errors = run(SCRATCH, "--options", options)
    assert (status, json.loads(errors)["location"]) == (1, {"file": str(STALE), "line": 7, "column": 5})
    assert run(SCRATCH, "--options", options, "--transform", SCRIPT)[0] == 0
    options.write_text('{\n  "transfrom": "x"}')
    assert f"{options}:2:3: error: invalid run options: transfrom" in run(SCRATCH, "--options", options)[2]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{\n  "check": true,\n}', "run.json:3:1: error: invalid run options: Invalid JSON: trailing comma\n"),
        ("", "run.json:1:1: error: invalid run options: Invalid JSON: EOF"),
        ('{"tune-trials": 4}', "did you mean 'tune_trials'?"),
    ],
)
def test_faulty_options_are_placed_and_named(run, tmp_path, text, expected):
    (options := tmp_path / "run.json").write_text(text)
    assert expected in run(SCRATCH, "--options", options)[2]


def test_passes_among_the_options_may_keep_their_dashes(run, tmp_path):
    (options := tmp_path / "run.json").write_text('{"passes": ["--buffer-deallocation"]}')
    assert "memref.dealloc" in run(SCRATCH, "--options", options)[1]


def test_verify_diagnostics_reports_both_kinds_of_surprise(run, tmp_path):
    (case := tmp_path / "case.mlir").write_text("// expected-error @below {{other}}\noops\n")
    status, _, errors = run(case, "--verify-diagnostics")
    assert status == 1
    assert "unexpected error: custom op 'oops' is unknown" in errors
    assert 'expected error "other" was not produced' in errors


def test_libraries_complete_declarations(run, tmp_path):
    handle = "!transform.any_op"
    header = "module attributes {transform.with_named_sequence} { transform.named_sequence"
    (tmp_path / "library").mkdir()
    (tmp_path / "library/mark.mlir").write_text(
        f"{header} @mark(%h: {handle} {{transform.readonly}}) {{"
        f'transform.annotate %h "my.mark" : {handle} transform.yield }} }}'
    )
    (script := tmp_path / "script.mlir").write_text(
        f"{header} private @mark({handle} {{transform.readonly}}) transform.named_sequence @start(%h: {handle}) {{"
        f"transform.include @mark failures(propagate) (%h) : ({handle}) -> () transform.yield }} }}"
    )
    words = [SCRATCH, "--transform", script, "--transform-entry-point", "start"]
    assert "unresolved external symbol @mark" in run(*words)[2]
    assert "attributes {my.mark}" in run(*words, "--transform-library", tmp_path / "library")[1]


def test_a_plain_run_imports_no_heavy_package():
    code = "import sys; from interpreter.cli import main; main(); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", code, "-", "--transform", SCRIPT],
        input=SCRATCH.read_text(),
        capture_output=True,
        text=True,
    )
    assert "memref.dealloc" in done.stdout
    assert not {"numpy", "networkx", "pydantic"} & set(done.stderr.split())
