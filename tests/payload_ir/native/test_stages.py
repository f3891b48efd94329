"""A module may come at any stage, and with things in it that are not to be compiled."""

import numpy as np
import pytest

from payload_ir import DiagnosticError, jit, parse
from payload_ir.native import ArgumentError, emit
from payload_ir.rewriting.pipelines import compile_flag
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.registry import active_registry

SCALED = """
func.func @f(%a: tensor<?x3xf32>, %x: f32, %n: index) -> (tensor<?x3xf32>, index) {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %a, %c0 : tensor<?x3xf32>
  %e = tensor.empty(%rows) : tensor<?x3xf32>
  %r = linalg.map ins(%a : tensor<?x3xf32>) outs(%e : tensor<?x3xf32>) (%in: f32, %out: f32) {
    %y = arith.mulf %in, %x : f32
    linalg.yield %y : f32
  }
  %sum = arith.addi %rows, %n : index
  return %r, %sum : tensor<?x3xf32>, index
}"""
BUFFERIZE = "one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
TO_BRANCHES = [BUFFERIZE, "convert-linalg-to-loops", "convert-scf-to-cf"]


def after(text, *flags):
    module = parse(text)
    for flag in flags:
        compile_flag(flag, active_registry())(Rewriter(), module)
    return parse(str(module))


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["one-shot-bufferize"],
        ["one-shot-bufferize=bufferize-function-boundaries", "buffer-deallocation-pipeline"],
        TO_BRANCHES,
        [*TO_BRANCHES, "convert-arith-to-llvm", "finalize-memref-to-llvm"],
        [*TO_BRANCHES, "convert-func-to-llvm"],
        [BUFFERIZE, "llvm-request-c-wrappers", "test-lower-to-llvm", "canonicalize", "cse"],
    ],
    ids=lambda flags: " ".join(flags)[-40:],
)
def test_every_stage_computes_the_same(flags):
    kernel, given = jit(after(SCALED, *flags), "f"), np.arange(6, dtype=np.float32).reshape(2, 3)
    given.flags.writeable = False
    scaled, number = kernel(given, 2, 5)
    assert (scaled.dtype, scaled.tolist(), number) == (np.float32, (2 * given).tolist(), 7)
    with pytest.raises(ArgumentError, match=r"argument #0 .* dtype float64"):
        kernel(given.astype(float), 2, 5)


def test_a_lowered_function_with_bare_pointers():
    kernel = jit(
        parse("""llvm.func @f(%from: !llvm.ptr, %to: !llvm.ptr, %at: i64) {
          %place = llvm.getelementptr %to[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i32
          %x = llvm.load %from : !llvm.ptr -> i32
          llvm.store %x, %place : i32, !llvm.ptr
          llvm.return
        }"""),
        "f",
    )
    source, target = np.frombuffer(b"\7\0\0\0", np.int32), np.zeros(3, np.int32)
    kernel(source, target, 2)
    assert target.tolist() == [0, 0, 7]
    with pytest.raises(ArgumentError, match=r"argument #1 .* read-only"):
        kernel(target, source, 0)
    with pytest.raises(ArgumentError, match="do not fill the parameters"):
        kernel(source, target)


def test_scripts_and_unrelated_functions_are_ignored():
    text = """
    module @inner {
      func.func private @missing()
      func.func @other() { "unknown.op"() : () -> () call @missing() : () -> () return }
      func.func private @f() -> i32 { %x = arith.constant 4 : i32 return %x : i32 }
    }
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op) { transform.yield }
    }"""
    assert jit(parse(text, allow_unregistered=True), "inner::f")() == 4


def test_the_equal_ops_of_a_long_function_are_compiled_once():
    m = "memref<3xi32>"
    steps = [f"linalg.{name} ins(%a, %b : {m}, {m}) outs(%b : {m})" for name in ("add", "add", "max") * 30]
    module = parse(f"func.func @f(%a: {m}, %b: {m}) {{ {' '.join(steps)} return }}")
    assert emit(module, "llvm-ir").count(b"\ndefine ") == 3
    jit(module, "f")(np.frombuffer(np.arange(3, dtype=np.int32).tobytes(), np.int32), sums := np.zeros(3, np.int32))
    assert sums.tolist() == [0, 60, 120]


@pytest.mark.parametrize("allocation", ["memref.alloca()", "memref.alloc()", "memref.get_global @g"])
def test_buffers_in_other_memory_spaces(allocation):
    text = f"""
    memref.global "private" @g : memref<300xi32, 3> = dense<{list(range(300))}>
    func.func @f(%m: memref<300xi32, 1>, %i: index) -> i32 {{
      %buffer = {allocation} : memref<300xi32, 3>
      memref.copy %m, %buffer : memref<300xi32, 1> to memref<300xi32, 3>
      %r = memref.load %buffer[%i] : memref<300xi32, 3>
      return %r : i32
    }}"""
    assert jit(parse(text), "f")(np.arange(300, dtype=np.int32) * 2, 21) == 42


def test_the_symbols_of_a_layout_map_are_not_taken_for_strides():
    type = "memref<4xf32, affine_map<(i)[s] -> (i * s * 2)>>"
    module = parse(f"func.func @f(%s: index) -> {type} {{ %m = memref.alloc()[%s] : {type} return %m : {type} }}")
    with pytest.raises(DiagnosticError, match="symbols of its layout map"):
        jit(module, "f")
