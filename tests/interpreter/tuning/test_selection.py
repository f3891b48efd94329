"""The script that a search writes."""

import subprocess
from pathlib import Path

from interpreter import apply
from interpreter.tuning.selection import selected_script
from payload_ir import load, parse
from payload_ir.plugins import registry_with
from tests.support.markers import needs_mlir_opt
from tests.support.mlir_runner import OPT
from tests.support.tuning import script

PAYLOAD = Path(__file__).parents[3] / "examples/tuning/product.mlir"
LIBRARY = """
!size = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @size() -> !size {
    %a = transform.tune.knob<"a"> options = [8, 16] -> !size
    %twice = transform.smt.constrain_params(%a) : (!size) -> !size {
    ^bb0(%x: !smt.int):
      %sum = smt.int.add %x, %x
      smt.yield %sum : !smt.int
    }
    transform.yield %twice : !size
  }
}"""
SCRIPT = script("""
%size = transform.include @size failures(propagate) () : () -> !transform.param<i64>
%matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
transform.tune.alternatives<"way"> {
  %unreached = transform.tune.knob<"unreached"> options = [1, 2] -> !any
  transform.yield
}, {
  %tile, %loop = transform.structured.tile_using_for %matmul tile_sizes [%size]
      : (!op, !transform.param<i64>) -> (!op, !op)
  transform.yield
}""").replace("  transform.named", "transform.named_sequence @size() -> !transform.param<i64>\ntransform.named")


def selected(warnings):
    knobs = {"a": 16, "way": 1}
    return selected_script(load(PAYLOAD), parse(SCRIPT), [parse(LIBRARY)], None, knobs, registry_with([]), warnings)


def test_it_needs_neither_knobs_nor_the_library_that_held_them():
    warnings, module = [], load(PAYLOAD)
    text, transformed = map(str, selected(warnings.append))
    apply(module, text)
    assert str(module) == transformed and "tensor<32x256xf32>" in transformed
    assert warnings == []


@needs_mlir_opt
def test_mlir_opt_runs_it_as_it_is(tmp_path):
    (tmp_path / "best.mlir").write_text(str(selected(print)[0]))
    preload = f"--transform-preload-library=transform-library-paths={tmp_path / 'best.mlir'}"
    done = subprocess.run([OPT, PAYLOAD, preload, "--transform-interpreter"], capture_output=True, text=True)
    assert "tensor<32x256xf32>" in done.stdout, done.stderr
