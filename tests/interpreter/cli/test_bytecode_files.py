import io
import sys

import pytest

PAYLOAD = "func.func @f(%a: i32) -> i32 {\n  %0 = arith.addi %a, %a : i32\n  return %a : i32\n}"
SCRIPT = """module attributes {transform.with_named_sequence} {
  transform.named_sequence private @clean(!transform.any_op {transform.readonly})
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.include @clean failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}"""
LIBRARY = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @clean(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_dce to %f : !transform.any_op
    transform.debug.emit_remark_at %f, "cleaned" : !transform.any_op
    transform.yield
  }
}"""


@pytest.fixture
def compiled(run, tmp_path):
    def compiled(name, text):
        source, binary = tmp_path / f"{name}.mlir", tmp_path / f"{name}.mlirbc"
        source.write_text(text)
        assert run(source, "-p", "builtin.module()", "--emit-bytecode", "-o", binary)[0] == 0
        assert binary.read_bytes().startswith(b"ML\xefR")
        return binary

    return compiled


def test_payload_script_and_library(run, compiled, monkeypatch):
    payload, script, library = compiled("in", PAYLOAD), compiled("script", SCRIPT), compiled("library", LIBRARY)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(payload.read_bytes())))
    status, output, errors = run("-", "--transform", script, "--transform-library", library)
    assert (status, "addi" in output, "func.func @f" in output) == (0, False, True)
    assert "in.mlir:1:1: remark: cleaned" in errors


def test_a_module_that_was_implicit_when_written_is_the_files_own(run, compiled):
    assert run(compiled("in", PAYLOAD), "--no-implicit-module")[1].startswith("module {")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--emit-bytecode", "--split-input-file"], "writes one file"),
        (["--emit-bytecode", "--lint"], "choose one"),
        (["--emit-bytecode-version=4"], "no effect without --emit-bytecode"),
        (["--emit-bytecode", "--emit-bytecode-version=7"], "invalid choice"),
    ],
)
def test_flags_that_do_not_go_with_it(run, flags, cause):
    status, _, errors = run("unread.mlir", *flags)
    assert status == 2
    assert cause in errors
