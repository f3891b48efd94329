import sys

import pytest

from interpreter.cli import main
from interpreter.report.trace import Trace


@pytest.fixture
def command(monkeypatch, capfd):
    def command(*words):
        monkeypatch.setattr(sys, "argv", ["transform-opt", *map(str, words)])
        return main(), *capfd.readouterr()

    return command


@pytest.fixture
def files(tmp_path):
    """Writes a payload and the body of a script, and gives the arguments that apply one to the other."""

    def files(payload, script=None):
        (tmp_path / "payload.mlir").write_text(payload)
        if script is None:
            return [tmp_path / "payload.mlir"]
        (tmp_path / "script.mlir").write_text(
            "!op = !transform.any_op\nmodule attributes {transform.with_named_sequence} {\n"
            f"transform.named_sequence @__transform_main(%root: !op) {{\n{script}\ntransform.yield\n}}}}"
        )
        return [tmp_path / "payload.mlir", "--transform", tmp_path / "script.mlir"]

    return files


@pytest.fixture
def record(command, tmp_path):
    def record(*words):
        command(*words, "--trace", tmp_path / "trace.json")
        (run,) = Trace.model_validate_json((tmp_path / "trace.json").read_text()).runs
        return run

    return record
