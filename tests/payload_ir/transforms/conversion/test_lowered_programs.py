"""Lowered programs print, under mlir-runner, what they print on the reference machine."""

import pytest

from payload_ir import parse
from payload_ir.ir.diagnostics import Refusal
from payload_ir.rewriting import Rewriter
from payload_ir.transforms.conversion.pipeline import lower_to_llvm
from tests.generators.leaky_programs import leaky_program
from tests.support.functions import CONSTANTS
from tests.support.lowering import RUNTIME, assert_prints_alike, lowered_output, printing
from tests.support.markers import needs_mlir_runner
from tests.support.passes import after

ANY = "memref<?x?xi64, strided<[?, ?], offset: ?>>"
LIBRARY = f"""{RUNTIME}
memref.global "private" @numbers : memref<3x4xi64> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
func.func private @show(%m: {ANY}) {{
  {CONSTANTS}
  %rows = memref.dim %m, %c0 : {ANY}
  %columns = memref.dim %m, %c1 : {ANY}
  affine.for %i = 0 to %rows {{
    affine.for %j = 0 to %columns {{
      %element = memref.load %m[%i, %j] : {ANY}
      {printing("%element", "i64")}
    }}
  }}
  return
}}
func.func private @forget(%m: memref<3x4xi64>) -> (index, memref<*xi64>) {{
  %u = memref.cast %m : memref<3x4xi64> to memref<*xi64>
  %rank = memref.rank %u : memref<*xi64>
  return %rank, %u : index, memref<*xi64>
}}
"""


def show(value, type):
    return f"{value}_any = memref.cast {value} : {type} to {ANY}\nfunc.call @show({value}_any) : ({ANY}) -> ()"


def program(body):
    start = f"{CONSTANTS}\n%m = memref.get_global @numbers : memref<3x4xi64>"
    return parse(f"{LIBRARY}\nfunc.func @main() {{\n{start}\n{body}\nreturn }}")


PROGRAMS = {
    "backwards": f"""
        %back = arith.subi %c0, %c1 : index
        %v = memref.subview %m[2, 3] [3, 2] [%back, %back]
          : memref<3x4xi64> to memref<3x2xi64, strided<[?, ?], offset: 11>>
        {show("%v", "memref<3x2xi64, strided<[?, ?], offset: 11>>")}""",
    "strided allocation": f"""
        %v = memref.alloc(%c3)[%c2, %c3] : memref<?x4xi64, strided<[1, ?], offset: ?>>
        memref.copy %m, %v : memref<3x4xi64> to memref<?x4xi64, strided<[1, ?], offset: ?>>
        %t = memref.transpose %v (i, j) -> (j, i)
          : memref<?x4xi64, strided<[1, ?], offset: ?>> to memref<4x?xi64, strided<[?, 1], offset: ?>>
        {show("%t", "memref<4x?xi64, strided<[?, 1], offset: ?>>")}
        memref.dealloc %v : memref<?x4xi64, strided<[1, ?], offset: ?>>""",
    "unranked": f"""
        %rank, %u = call @forget(%m) : (memref<3x4xi64>) -> (index, memref<*xi64>)
        {printing("%rank", "index")}
        %copy = bufferization.clone %u : memref<*xi64> to memref<*xi64>
        %far = memref.memory_space_cast %copy : memref<*xi64> to memref<*xi64, 1>
        %near = memref.memory_space_cast %far : memref<*xi64, 1> to memref<*xi64>
        {show("%near", "memref<*xi64>")}
        memref.dealloc %far : memref<*xi64, 1>""",
    "reshapes": f"""
        %shape = memref.alloca() : memref<2xi32>
        %two = arith.constant 2 : i32
        %six = arith.constant 6 : i32
        memref.store %six, %shape[%c0] : memref<2xi32>
        memref.store %two, %shape[%c1] : memref<2xi32>
        %r = memref.reshape %m(%shape) : (memref<3x4xi64>, memref<2xi32>) -> memref<?x?xi64>
        %bytes = memref.alloc() {{alignment = 64}} : memref<128xi8>
        %known = memref.assume_alignment %bytes, 64 : memref<128xi8>
        %shift = arith.constant 16 : index
        %rows = memref.dim %r, %c0 : memref<?x?xi64>
        %v = memref.view %known[%shift][%rows, %c2] : memref<128xi8> to memref<?x?xi64>
        memref.copy %r, %v : memref<?x?xi64> to memref<?x?xi64>
        {show("%v", "memref<?x?xi64>")}
        memref.dealloc %bytes : memref<128xi8>""",
    "atomics": f"""
        %cell = memref.alloca() : memref<f32>
        %x = arith.constant 1.5 : f32
        memref.store %x, %cell[] : memref<f32>
        %old = memref.atomic_rmw mulf %x, %cell[] : (f32, memref<f32>) -> f32
        %then = memref.atomic_rmw addf %x, %cell[] : (f32, memref<f32>) -> f32
        %last = memref.generic_atomic_rmw %cell[] : memref<f32> {{
        ^bb0(%now: f32):
          %next = arith.subf %old, %now : f32
          memref.atomic_yield %next : f32
        }}
        %end = memref.load %cell[] : memref<f32>
        {printing("%then", "f32")}
        {printing("%last", "f32")}
        {printing("%end", "f32")}""",
    "dma": f"""
        %tag = memref.alloca() : memref<1xi32>
        %fast = memref.alloc() : memref<2x2xi64, 1>
        memref.dma_start %m[%c1, %c1], %fast[%c0, %c0], %c4, %tag[%c0], %c4, %c2
          : memref<3x4xi64>, memref<2x2xi64, 1>, memref<1xi32>
        memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
        memref.dma_start %fast[%c0, %c0], %m[%c0, %c2], %c4, %tag[%c0], %c4, %c2
          : memref<2x2xi64, 1>, memref<3x4xi64>, memref<1xi32>
        memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
        {show("%m", "memref<3x4xi64>")}
        memref.dealloc %fast : memref<2x2xi64, 1>""",
    "a selector beyond 32 bits": f"""
        %large = arith.constant 4294967298 : index
        %r = scf.index_switch %large -> index case 2 {{ scf.yield %c1 : index }} default {{ scf.yield %c3 : index }}
        {printing("%r", "index")}""",
    "reductions and assertions": f"""
        %zero = arith.constant 0 : i64
        %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %c4) step (%c2, %c1) init(%zero) -> i64 {{
          %element = memref.load %m[%i, %j] : memref<3x4xi64>
          %is_positive = arith.cmpi sgt, %element, %zero : i64
          cf.assert %is_positive, "not positive"
          scf.reduce(%element : i64) {{
          ^bb0(%x: i64, %y: i64):
            %both = arith.addi %x, %y : i64
            scf.reduce.return %both : i64
          }}
        }}
        {printing("%sum", "i64")}""",
    "softmax in place": f"""
        %f = memref.alloca() : memref<3x4xf64>
        linalg.copy ins(%m : memref<3x4xi64>) outs(%f : memref<3x4xf64>)
        linalg.softmax dimension(0) ins(%f : memref<3x4xf64>) outs(%f : memref<3x4xf64>)
        %share = memref.load %f[%c1, %c2] : memref<3x4xf64>
        {printing("%share", "f64")}""",
}


@needs_mlir_runner
@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    assert_prints_alike(program(PROGRAMS[name]))


@needs_mlir_runner
@pytest.mark.parametrize("seed", range(8))
def test_random_control_flow_and_buffers(seed):
    printer = f"func.func @main() {{\n%hash = call @run() : () -> i64\n{printing('%hash', 'i64')}\nreturn }}"
    module = parse(RUNTIME + leaky_program(seed).replace("@main", "@run") + printer)
    assert_prints_alike(after(module, "buffer-deallocation") if seed % 2 else module)


@needs_mlir_runner
def test_a_long_loop_does_not_exhaust_the_stack():
    module = program(f"""
        %many = arith.constant 2000000 : index
        %sum = scf.for %i = %c0 to %many step %c1 iter_args(%so_far = %c0) -> index {{
          %fixed = memref.alloca() : memref<4xindex>
          memref.store %so_far, %fixed[%c1] : memref<4xindex>
          %unranked = memref.cast %fixed : memref<4xindex> to memref<*xindex>
          %size = memref.dim %unranked, %c0 : memref<*xindex>
          %next = arith.addi %so_far, %size : index
          scf.yield %next : index
        }}
        scf.for %i = %c0 to %many step %c1 {{
          %sized = memref.alloca(%c4) : memref<?xindex>
          memref.store %i, %sized[%c1] : memref<?xindex>
        }}
        {printing("%sum", "index")}""")
    assert lowered_output(module) == "8000000\n"


def test_an_allocation_is_at_least_as_aligned_as_its_elements():
    module = after(program("%v = memref.alloc() {alignment = 8} : memref<2xvector<16xf32>>"), "test-lower-to-llvm")
    assert "llvm.mlir.constant(64 : index)" in str(module)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("func.func @f() { %t = tensor.empty() : tensor<2xf32> return }", "'tensor.empty', which works on tensors"),
        ("func.func @f(%x: f8E5M2) { %y = arith.addf %x, %x : f8E5M2 return }", "'arith.addf'.*does not compute"),
        ('func.func @f() { "my.op"() : () -> () return }', "'my.op'"),
        (
            "func.func private @malloc(f32) func.func @f() { %m = memref.alloc() : memref<f32> return }",
            "'memref.alloc'.*that name is taken",
        ),
    ],
)
def test_a_refusal_names_the_op_and_changes_nothing(text, reason):
    module = parse(text, allow_unregistered=True)
    before = str(module)
    with pytest.raises(Refusal, match=reason):
        lower_to_llvm(Rewriter(), module)
    assert str(module) == before


def test_a_bare_pointer_cannot_return_an_aligned_buffer():
    module = parse(
        "func.func @f() -> memref<f32> { %m = memref.alloc() {alignment = 64} : memref<f32> return %m : memref<f32> }"
    )
    for each in (module, after(module, "finalize-memref-to-llvm")):
        with pytest.raises(Refusal, match="bare pointer"):
            after(each, "convert-func-to-llvm", **{"use-bare-ptr-memref-call-conv": "true"})


def test_a_pass_does_not_replace_the_function_that_it_runs_on():
    with pytest.raises(Refusal, match="run it on the module"):
        lower_to_llvm(Rewriter(), parse("func.func @f() { return }").contents.first)
