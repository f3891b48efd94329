"""Buffers stay alive for ops that use them without naming them."""

import pytest

import payload_ir
from payload_ir.ir.diagnostics import Refusal
from tests.support.passes import after

M = "memref<4xi32>"
SOURCE = f"%source = memref.alloc() : {M}"
START = f"memref.dma_start %source[%i], %out[%i], %i, %tag[%i] : {M}, {M}, {M}"
WAIT = f"memref.dma_wait %tag[%i], %i : {M}"
CAST = f"%raw = builtin.unrealized_conversion_cast %source : {M} to i64"
LOAD = f"%back = builtin.unrealized_conversion_cast %raw : i64 to {M}\n%x = memref.load %back[%i] : {M}"
ADDRESS = f"%raw = memref.extract_aligned_pointer_as_index %source : {M} -> index"
READ = """%bits = arith.index_cast %raw : index to i64
%pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
%x = llvm.load %pointer : !llvm.ptr -> i32"""
PASSED = LOAD.replace("%raw", "%passed")
LATER = "cf.br ^next\n^next:"
USES = {
    "wait": (f"{START}\n{WAIT}", "dma_wait"),
    "wait in a later block": (f"{START}\n{LATER}\n{WAIT}", "dma_wait"),
    "wait in a branch": (f"scf.if %c {{\n{START}\n}}\nscf.if %c {{\n{WAIT}\n}}", "dma_wait"),
    "affine": (
        f"affine.dma_start %source[0], %out[0], %tag[0], %i : {M}, {M}, {M}\naffine.dma_wait %tag[0], %i : {M}",
        "dma_wait",
    ),
    "cast": (f"{CAST}\n{LOAD}\nvector.print %x : i32", "memref.load"),
    "cast in a later block": (f"{CAST}\n{LATER}\n{LOAD}\nvector.print %x : i32", "memref.load"),
    "address in a later block": (f"{ADDRESS}\n{LATER}\n{READ}", "llvm.load"),
    "block argument": (f"{CAST}\ncf.br ^next(%raw : i64)\n^next(%passed: i64):\n{PASSED}", "memref.load"),
    "select": (f"{CAST}\n%passed = arith.select %c, %raw, %raw : i64\n{LATER}\n{PASSED}", "memref.load"),
    "call": (f"{CAST}\n%passed = call @same(%raw) : (i64) -> i64\n{LATER}\n{PASSED}", "memref.load"),
    "result of a loop": (
        f"{CAST}\n%passed = scf.for %j = %i to %i step %i iter_args(%it = %raw) -> i64 {{\nscf.yield %it : i64\n}}\n"
        f"{LATER}\n{PASSED}",
        "memref.load",
    ),
}
OUTLIVING = {
    "yield": f"%passed = scf.execute_region -> i64 {{\n{SOURCE}\n{CAST}\nscf.yield %raw : i64\n}}\n{PASSED}",
    "next iteration": f"""%none = arith.constant 0 : i64
        scf.for %j = %i to %i step %i iter_args(%passed = %none) -> i64 {{
          {SOURCE}\n{PASSED}\n{CAST}
          scf.yield %raw : i64
        }}""",
    "join": f"""%none = arith.constant 0 : i64
        cf.cond_br %c, ^make, ^join(%none : i64)
        ^make:\n{SOURCE}\n{CAST}
        cf.br ^join(%raw : i64)
        ^join(%passed: i64):\n{PASSED}""",
    "return": f"""%passed = call @new() : () -> i64\n{PASSED}\nreturn\n}}
        func.func private @new() -> i64 {{\n{SOURCE}\n{CAST}\nreturn %raw : i64\n}}
        func.func @nothing() {{""",
}


def program(body):
    same = "func.func private @same(%x: i64) -> i64 {\nreturn %x : i64\n}"
    return payload_ir.parse(f"{same}\nfunc.func @f(%out: {M}, %tag: {M}, %i: index, %c: i1) {{\n{body}\nreturn\n}}")


@pytest.mark.parametrize("name", USES)
@pytest.mark.parametrize(
    "passes", [["buffer-deallocation", "optimize-allocation-liveness"], ["ownership-based-buffer-deallocation"]]
)
def test_the_free_follows_the_last_use(name, passes):
    body, use = USES[name]
    before, _, rest = str(after(program(f"{SOURCE}\n{body}"), *passes)).partition(use)
    assert "dealloc" in rest
    assert all("%alloc" in line.partition("retain")[2] for line in before.splitlines() if ".dealloc" in line)


@pytest.mark.parametrize("name", OUTLIVING)
@pytest.mark.parametrize("deallocation", ["buffer-deallocation", "ownership-based-buffer-deallocation"])
def test_a_cast_that_outlives_the_scope_of_its_buffer_is_refused(name, deallocation):
    with pytest.raises(Refusal, match="may outlive the buffer's scope"):
        after(program(OUTLIVING[name]), deallocation)


def test_a_buffer_that_a_later_iteration_waits_for_is_neither_freed_nor_shared():
    module = program(f"scf.for %j = %i to %i step %i {{\n{WAIT}\n{SOURCE}\n{START}\n}}")
    assert str(after(module, "buffer-loop-hoisting")) == str(module)
    with pytest.raises(Refusal, match="DMA may be in flight"):
        after(module, "buffer-deallocation")


def test_a_tensor_that_a_callee_makes_of_a_buffer_keeps_it_alive():
    module = payload_ir.parse(f"""
        func.func private @wrap(%buffer: {M}) -> tensor<4xi32> {{
          %tensor = bufferization.to_tensor %buffer restrict : {M} to tensor<4xi32>
          return %tensor : tensor<4xi32>
        }}
        func.func @f(%i: index) -> i32 {{
          {SOURCE}
          %tensor = call @wrap(%source) : ({M}) -> tensor<4xi32>
          %x = tensor.extract %tensor[%i] : tensor<4xi32>
          return %x : i32
        }}""")
    before, _, rest = str(after(module, "buffer-deallocation")).partition("tensor.extract")
    assert ("dealloc" in before, "dealloc" in rest) == (False, True)


def test_a_result_that_is_cast_back_from_an_argument_gets_no_out_parameter():
    module = payload_ir.parse(f"""
        func.func private @f(%source: {M}) -> {M} {{
          {CAST}
          cf.br ^next(%raw : i64)
        ^next(%passed: i64):
          %back = builtin.unrealized_conversion_cast %passed : i64 to {M}
          return %back : {M}
        }}""")
    with pytest.raises(Refusal, match="may alias argument #0"):
        after(module, "buffer-results-to-out-params")
