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
}


def program(body):
    return payload_ir.parse(f"func.func @f(%out: {M}, %tag: {M}, %i: index, %c: i1) {{\n{body}\nreturn\n}}")


@pytest.mark.parametrize("name", USES)
@pytest.mark.parametrize(
    "passes", [["buffer-deallocation", "optimize-allocation-liveness"], ["ownership-based-buffer-deallocation"]]
)
def test_the_free_follows_the_last_use(name, passes):
    body, use = USES[name]
    before, _, rest = str(after(program(f"{SOURCE}\n{body}"), *passes)).partition(use)
    assert "dealloc" in rest
    assert all("%alloc" in line.partition("retain")[2] for line in before.splitlines() if ".dealloc" in line)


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
