"""Who owns the buffers that a kernel returns."""

import gc
import weakref

import numpy as np
import pytest

from payload_ir import DiagnosticError, jit
from tests.support.allocators import CountingAllocator
from tests.support.functions import module_of

M, T = "memref<4xi32>", "tensor<4xi32>"
HALF = "memref<2xi32, strided<[2], offset: 1>>"
ODD = f"memref.subview %m[1] [2] [2] : {M} to {HALF}"


def test_a_buffer_is_freed_with_the_last_array_over_it():
    module = module_of(
        f"(%x: i32) -> ({M}, {HALF}, memref<*xi32>)",
        f"""%m = memref.alloc() {{alignment = 64}} : {M}
        %scratch = memref.alloc() : {M}
        linalg.fill ins(%x : i32) outs(%scratch : {M})
        memref.copy %scratch, %m : {M} to {M}
        %odd = {ODD}
        %u = memref.cast %m : {M} to memref<*xi32>
        return %m, %odd, %u : {M}, {HALF}, memref<*xi32>""",
    )
    whole, odd, unranked = jit(module, "f", allocator=(allocator := CountingAllocator()))(3)
    odd[:] = 9
    assert whole.tolist() == unranked.tolist() == [3, 9, 3, 9]
    part = whole[1:]
    del whole, odd, unranked
    assert (len(allocator.live), part.tolist()) == (1, [9, 3, 9])
    del part
    assert not allocator.live


def test_a_returned_argument_is_not_copied():
    module = module_of(f"(%m: {M}) -> ({M}, {HALF})", f"%odd = {ODD}\nreturn %m, %odd : {M}, {HALF}")
    kernel, given = jit(module, "f"), np.arange(4, dtype=np.int32)
    same, odd = kernel(given)
    assert same is given
    assert np.shares_memory(odd, given)
    given.flags.writeable = False
    assert not kernel(given)[1].flags.writeable
    alive = weakref.ref(given)
    del given, same
    assert alive() is not None
    assert odd.tolist() == [1, 3]


def test_tensors_share_memory_with_nothing():
    module = module_of(
        f"(%t: {T}) -> ({T}, {T}, {T}, {T})",
        f"""%constant = arith.constant dense<[1, 2, 3, 4]> : {T}
        %new = arith.addi %t, %constant : {T}
        return %t, %constant, %new, %new : {T}, {T}, {T}, {T}""",
    )
    kernel, given = jit(module, "f", allocator=(allocator := CountingAllocator())), np.ones(4, np.int32)
    for _ in range(2):
        for result, first in zip(kernel(given), (1, 1, 2, 2), strict=True):
            assert result[0] == first
            result[0] = -1
    del result
    assert not allocator.live


def test_a_global_belongs_to_its_kernel():
    module = module_of(
        f"() -> {M}", f"%m = memref.get_global @g : {M}\nreturn %m : {M}", f"memref.global @g : {M} = dense<5>"
    )
    kernel, other = jit(module, "f"), jit(module, "f")
    (view := kernel())[0] = 1
    assert (kernel()[0], other()[0]) == (1, 5)
    alive = weakref.ref(kernel)
    del kernel
    gc.collect()
    assert view.tolist() == [1, 5, 5, 5]
    del view
    assert alive() is None


def test_buffers_are_left_as_written_on_request():
    module = module_of("()", f"%m = memref.alloc() : {M}\nreturn")
    jit(module, "f", allocator=(allocator := CountingAllocator()), free_buffers=False)()
    assert len(allocator.live) == 1


def test_a_stack_buffer_cannot_be_returned():
    with pytest.raises(DiagnosticError, match="may return a stack buffer"):
        jit(module_of(f"() -> {M}", f"%m = memref.alloca() : {M}\nreturn %m : {M}"), "f")


def test_unranked_results_keep_what_is_known_of_their_memory():
    unranked = "memref<*xi32>"
    around = f"""memref.global constant @g : {M} = dense<[1, 2, 3, 4]>
    func.func @same(%u: {unranked}) -> {unranked} {{ return %u : {unranked} }}"""
    body = f"""%back = call @same(%u) : ({unranked}) -> {unranked}
    %m = memref.cast %back : {unranked} to {M}
    memref.store %x, %m[%c0] : {M}
    %g = memref.get_global @g : {M}
    %r = memref.cast %g : {M} to {unranked}
    return %r : {unranked}"""
    kernel = jit(module_of(f"(%u: {unranked}, %x: i32) -> {unranked}", body, around), "f")
    constant = kernel(given := np.zeros(4, np.int32), 7)
    constant[0] = 9
    assert (given[0], kernel(given, 7)[0]) == (7, 1)
    given.flags.writeable = False
    with pytest.raises(DiagnosticError, match="read-only"):
        kernel(given, 7)
