import re
import subprocess

import pytest

from tests.support.markers import needs_mlir_opt
from tests.support.mlir_runner import OPT

PAYLOAD = """
memref.global constant @table : memref<4xi32> = dense<[5, 6, 7, 8]>
func.func @f(%a: index) -> (index, tensor<4xi32>, tensor<4xi32>, tensor<2xi8>) {
  %0 = affine.apply affine_map<(d0) -> (d0 + 1)>(%a)
  %1 = affine.apply affine_map<(d0) -> (d0 + 1)>(%a)
  %c = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %d = arith.constant dense<1> : tensor<4xi32>
  %r = arith.constant dense_resource<blob> : tensor<2xi8>
  return %1, %c, %d, %r : index, tensor<4xi32>, tensor<4xi32>, tensor<2xi8>
}
func.func private @g() attributes {s = sparse<[[0], [1], [2]], [1, 2, 3]> : tensor<5xi32>}
{-# dialect_resources: { builtin: { blob: "0x010000000102" } } #-}
"""
FUNCTION = "func.func @f(%m: memref<4xf32, affine_map<(d0) -> (d0 * 2)>>) { return }"
PARTS = "module @a {}\n// CUT HERE\nmodule @b {}\n"
SCRIPT = """module attributes {transform.with_named_sequence} {
  func.func @f() { return }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.apply_registered_pass "cse" to %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}"""


@pytest.fixture
def run_on(run, tmp_path):
    def run_on(text, *flags):
        (tmp_path / "in.mlir").write_text(text)
        return run(tmp_path / "in.mlir", *flags)

    return run_on


@needs_mlir_opt
@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (PAYLOAD, "-cse -symbol-dce -mlir-print-ir-before=cse,symbol-dce -mlir-print-ir-after=cse"),
        (PAYLOAD, "-cse -mlir-print-ir-before-all -mlir-print-local-scope=True -mlir-print-op-generic=False"),
        (PAYLOAD, "-p builtin.module(func.func(cse,cse)) -mlir-print-ir-after-all -mlir-print-ir-after-change"),
        (PAYLOAD, "-cse -mlir-print-ir-after-change -verify-roundtrip"),
        (PAYLOAD, "-mlir-elide-elementsattrs-if-larger=0x3"),
        (PAYLOAD, "-mlir-elide-elementsattrs-if-larger 4 -mlir-print-op-generic"),
        (PAYLOAD, "-mlir-elide-resource-strings-if-larger=15"),
        (PAYLOAD, "-mlir-elide-resource-strings-if-larger=16"),
        (FUNCTION, "-no-implicit-module -p=func.func(cse) -mlir-print-ir-after-all"),
        (FUNCTION, "-canonicalize=max-iterations=0x10 -canonicalize=top-down=False"),
        (PARTS.replace("CUT HERE", "-----"), "-split-input-file -no-implicit-module -output-split-marker="),
        (PARTS.replace("// CUT HERE", "CUT"), "-split-input-file=CUT -output-split-marker //next"),
        (SCRIPT, "-transform-interpreter -mlir-print-ir-after-all"),
        (SCRIPT, "-transform-interpreter -test-transform-dialect-erase-schedule"),
    ],
    ids=lambda value: value if value.startswith("-") else "",
)
def test_both_streams_are_those_of_mlir_opt(run_on, text, flags):
    flags = [*flags.split(), "-mlir-disable-threading"]
    theirs = subprocess.run([OPT, *flags], input=text, capture_output=True, text=True, check=True, timeout=60)
    assert run_on(text, *flags) == (0, theirs.stdout, theirs.stderr)


def test_a_pass_that_fails_is_dumped_as_failed(run_on):
    status, _, errors = run_on(FUNCTION, "--transform-interpreter", "--mlir-print-ir-after-all")
    assert status == 1
    assert errors.startswith("// -----// IR Dump After InterpreterPass Failed (transform-interpreter) //----- //\n")


def test_a_misspelt_pass_to_dump_is_a_usage_error(run_on):
    status, _, errors = run_on(FUNCTION, "--cse", "--mlir-print-ir-after=canonicalise")
    assert status == 2
    assert "did you mean 'canonicalize'?" in errors


def test_timing_has_a_row_for_each_pass(run_on):
    _, _, errors = run_on(PAYLOAD, "-p", "builtin.module(func.func(cse), symbol-dce)", "--mlir-timing")
    rows = re.findall(r"\d\.\d{4} \( *[\d.]+%\)  (.*)", errors)
    assert rows == ["Parser", "'func.func' Pipeline", "  CSE", "SymbolDCE", "Output", "Rest", "Total"]


@pytest.mark.parametrize(("text", "count"), [(PAYLOAD, 3), ("", 0)], ids=["three", "none"])
def test_without_an_implicit_module_there_is_one_op(run_on, text, count):
    status, _, errors = run_on(text, "--no-implicit-module")
    assert status == 1
    assert f"source must contain a single top-level operation, found: {count}" in errors


def test_a_round_trip_lets_a_custom_syntax_leave_out_defaults_and_locations(run_on):
    text = """func.func @f(%n: index, %h: !transform.any_op) {
      scf.for %i = %n to %n step %n {
        %r:4 = transform.structured.split_reduction %h {insert_split_dimension = 0}
          : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
      }
      return
    }"""
    assert run_on(text, "--verify-roundtrip", "--cse") == run_on(text, "--cse")


def test_a_round_trip_finds_a_syntax_that_loses_something(run_on, monkeypatch):
    monkeypatch.setattr("payload_ir.syntax.printer.Printer.attr_dict", lambda *_, **__: "")
    status, _, errors = run_on("module attributes {test.lost} {}", "--verify-roundtrip")
    assert status == 1
    assert "roundTrip testing failed: the custom form does not read back" in errors


def test_only_the_notes_that_mlir_opt_gives_must_be_expected():
    from interpreter.cli.expectations import unmet_expectations
    from payload_ir import DiagnosticError
    from payload_ir.ir.location import Source

    source = Source("a.mlir", "op // expected-error {{wrong}}")
    error = DiagnosticError("wrong", source.locate(0)).note("a cause that we add")
    assert unmet_expectations([source], error.diagnostics) == []
    (unmet,) = unmet_expectations([source], error.note("see existing symbol definition here").diagnostics)
    assert unmet.message == "unexpected note: see existing symbol definition here"
