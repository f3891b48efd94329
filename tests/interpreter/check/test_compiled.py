"""The check of functions that are too slow for the machine, or are lowered."""

import sys

import pytest

import interpreter
import payload_ir
from interpreter.check.checker import Checker
from interpreter.check.report import CheckReport
from payload_ir.dialects import arith, memref
from payload_ir.execution.equivalence import runners
from payload_ir.execution.equivalence.settings import Settings
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.types import f32, index
from payload_ir.rewriting import Rewriter

BUFFERS = """
func.func @f(%in: memref<16xf32>, %out: memref<16xf32>) {
  %first = arith.constant 0 : index
  %one = arith.constant 1 : index
  %end = arith.constant 16 : index
  %two = arith.constant 2.0 : f32
  %scratch = memref.alloc() {alignment = 64} : memref<16xf32>
  scf.for %i = %first to %end step %one {
    %x = memref.load %in[%i] : memref<16xf32>
    %y = arith.mulf %x, %two : f32
    memref.store %y, %scratch[%i] : memref<16xf32>
  }
  memref.copy %scratch, %out : memref<16xf32> to memref<16xf32>
  memref.dealloc %scratch : memref<16xf32>
  return
}"""

MATMUL = """
func.func @f(%a: tensor<8x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = linalg.matmul ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}"""


def script(steps):
    return payload_ir.parse(f"""
    !op = !transform.any_op
    module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !op {{transform.consumed}}) {{
        {steps}
        transform.yield
      }}
    }}""")


BUFFERIZE = """%buffers = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
    {bufferize_function_boundaries = true} : (!op) -> !op
"""
LOWER = '%lowered = transform.apply_registered_pass "test-lower-to-llvm" to %buffers : (!op) -> !op\n'


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(runners, "PATIENCE", -1)


def check(text, edit=lambda rewriter, module: None):
    module, rewriter = payload_ir.parse(text), Rewriter()
    checker = Checker(module, rewriter, Settings(trials=2))
    edit(rewriter, module)
    return checker.run()


def setting(position, value):
    return lambda rewriter, module: rewriter.update(module.walk(arith.Constant)[position], value=value)


def free_twice(rewriter, module):
    (free,) = module.walk(memref.Dealloc)
    rewriter.before(free).clone(free)


def free_early(rewriter, module):
    rewriter.before(module.walk(memref.Copy)[0]).move(module.walk(memref.Dealloc)[0])


@pytest.mark.parametrize(
    ("edit", "kind"),
    [
        (setting(3, FloatAttr.of(3.0, f32)), "different behaviour"),
        (setting(2, IntegerAttr(15, index)), "different behaviour"),
        (setting(2, IntegerAttr(17, index)), "out-of-bounds access"),
        (setting(0, IntegerAttr(-1, index)), "out-of-bounds access"),
        (lambda rewriter, module: rewriter.erase(module.walk(memref.Dealloc)[0]), "leak"),
        (free_twice, "double free"),
        (free_early, "use after free"),
    ],
)
def test_faults_of_compiled_code(impatient, edit, kind):
    report = check(BUFFERS, edit)
    assert [finding.kind for finding in report.findings] == [kind]
    assert report.functions[0].ran_as == "compiled"


def test_what_a_compiled_original_leaves_uninitialized_may_change(impatient):
    report = check(BUFFERS.replace("constant 16", "constant 15"), setting(2, IntegerAttr(16, index)))
    assert report.passed
    assert "@f ran as compiled code" in report.summary()


def test_the_step_is_blamed(impatient):
    steps = """
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_for %matmul tile_sizes [3] : (!op) -> (!op, !op)
    %generic = transform.structured.generalize %tile : (!op) -> !op
    %bounds = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
    %ones = transform.structured.replace %bounds { arith.constant 1 : index } : (!op) -> !op
    """
    report = interpreter.check_script(payload_ir.parse(MATMUL), script(steps + BUFFERIZE + LOWER), trials=1)
    assert report.findings[0].step.name == "transform.structured.replace"


def test_a_script_that_lowers_to_llvm():
    report = interpreter.check_script(payload_ir.parse(MATMUL), script(BUFFERIZE + LOWER))
    assert report.passed
    assert report.functions[0].ran_as == "compiled"


def test_without_the_extra_the_machine_gives_up_in_time(impatient, monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    assert check(BUFFERS).functions[0].ran_as == "machine"
    monkeypatch.setattr(runners, "LAST_RESORT", -1)
    assert 'pip install "transform-opt[native]"' in check(BUFFERS).functions[0].reason


def test_a_function_that_prints_stays_on_the_machine(impatient):
    report = check(BUFFERS.replace("  return", "vector.print %two : f32\nreturn"))
    assert report.passed
    assert report.functions[0].ran_as == "machine"


def test_elided_weights_are_filled():
    weights = "%a = arith.constant dense_resource<__elided__> : tensor<8x8xf32>\n  %r ="
    text = MATMUL.replace("%a: tensor<8x8xf32>, ", "").replace("%r =", weights)
    assert interpreter.check_script(payload_ir.parse(text), script(BUFFERIZE)).passed


def test_a_report_from_before_there_was_a_way_to_tell():
    function = {"name": "f", "location": None, "status": "passed", "trials": 1}
    assert " ran " not in CheckReport(seed=0, tolerance=None, functions=[function]).summary()


@pytest.mark.parametrize("type", ["complex<f32>", "complex<f64>"])
def test_complex_numbers_are_compared_after_lowering(type):
    scalar = f"func.func @g(%z: {type}) -> {type} {{ %r = complex.exp %z : {type} return %r : {type} }}"
    report = interpreter.check_script(
        payload_ir.parse(MATMUL.replace("f32", type) + scalar), script(BUFFERIZE + LOWER), trials=1
    )
    assert [(function.status, function.ran_as) for function in report.functions] == [("passed", "compiled")] * 2
