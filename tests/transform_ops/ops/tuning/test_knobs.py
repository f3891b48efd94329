"""`knobs=` in Python, and the syntax of the ops next to mlir-opt's."""

import subprocess
from pathlib import Path

import pytest

import interpreter
import payload_ir
from tests.support.markers import needs_mlir_opt
from tests.support.mlir_runner import OPT

HERE = Path(__file__).parent
PAYLOAD = """
func.func @f(%t: tensor<16xf32>, %x: f32) -> tensor<16xf32> {
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<16xf32>) -> tensor<16xf32>
  return %r : tensor<16xf32>
}"""
SCRIPT = """
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %size = transform.tune.knob<"size"> options = [2, 4] -> !transform.param<i64>
    %tile, %loop = transform.structured.tile_using_for %fill tile_sizes [%size]
        : (!op, !transform.param<i64>) -> (!op, !op)
    transform.yield
  }
}"""


@pytest.mark.parametrize("value", [4, "4", "4 : i64"])
def test_apply_takes_an_option_or_its_text(value):
    module = payload_ir.parse(PAYLOAD)
    interpreter.apply(module, SCRIPT, knobs={"size": value})
    assert "tensor<4xf32>" in str(module)


@pytest.mark.parametrize("knobs", [None, {"size": 3}, {"size": True}, {"size": ""}])
def test_without_an_option_nothing_changes(knobs):
    module = payload_ir.parse(PAYLOAD)
    with pytest.raises(interpreter.TransformError, match="its options are 2, 4"):
        interpreter.apply(module, SCRIPT, knobs=knobs)
    assert str(module) == str(payload_ir.parse(PAYLOAD))


def test_a_script_is_checked_under_its_choices():
    report = interpreter.check_script(payload_ir.parse(PAYLOAD), SCRIPT, knobs={"size": 2})
    assert [function.status for function in report.functions] == ["passed"]


def test_a_session_writes_the_choice_into_its_script():
    session = interpreter.Session(payload_ir.parse(PAYLOAD), knobs={"size": 4})
    size = session.tune.knob(name="size", options=[2, 4])
    assert [str(value) for value in size.payload] == ["4 : i64"]
    assert 'knob<"size"> = 4 : i64 from options = [2, 4]' in str(session.script)


@needs_mlir_opt
@pytest.mark.parametrize("name", ["choices.mlir", "constraints.mlir"])
def test_the_ops_print_as_in_mlir_opt(name):
    text = (HERE / name).read_text().partition("// -----")[0]
    theirs = subprocess.run([OPT], input=text, capture_output=True, text=True, check=True).stdout
    generic = subprocess.run([OPT, "--mlir-print-op-generic"], input=text, capture_output=True, text=True, check=True)
    assert str(payload_ir.parse(text)).strip() == str(payload_ir.parse(generic.stdout)).strip() == theirs.strip()
