"""Parallel loops, and callers on several threads."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from payload_ir import jit
from payload_ir.native import AssertionFailed, run_in_child
from tests.support.functions import module_of

CUBE = "memref<?x?x?xi64>"
VISIT = f"""%old = memref.load %m[%i, %j, %k] : {CUBE}
    %new = arith.addi %old, %x : i64
    memref.store %new, %m[%i, %j, %k] : {CUBE}"""
SIZES = "".join(f"%n{at} = memref.dim %m, %c{at} : {CUBE}\n" for at in range(3))
LOOPS = {
    "forall": "scf.forall (%i, %j, %k) = (1, 0, %c2) to (%n0, %n1, %n2) step (2, 1, %c3)",
    "parallel": "scf.parallel (%i, %j, %k) = (%c1, %c0, %c2) to (%n0, %n1, %n2) step (%c2, %c1, %c3)",
    "affine": "affine.parallel (%i, %j, %k) = (1, 0, 2) to (symbol(%n0), symbol(%n1), symbol(%n2)) step (2, 1, 3)",
}

WAIT_FOR_TWO = """%one = arith.constant 1 : i64
    %two = arith.constant 2 : i64
    %zero = arith.constant 0 : i64
    %arrived = memref.atomic_rmw addi %one, %m[] : (i64, memref<i64>) -> i64
    scf.while : () -> () {
      %count = memref.atomic_rmw addi %zero, %m[] : (i64, memref<i64>) -> i64
      %waits = arith.cmpi slt, %count, %two : i64
      scf.condition(%waits)
    } do { scf.yield }"""
"""It ends only if two threads are in it at once."""


@pytest.mark.parametrize("kind", LOOPS)
def test_each_iteration_runs_once(kind):
    kernel = jit(module_of(f"(%m: {CUBE}, %x: i64)", f"{SIZES}{LOOPS[kind]} {{\n{VISIT}\n}}\nreturn"), "f", threads=3)

    def agrees(shape):
        actual, expected = np.zeros((2, *shape), np.int64)
        kernel(actual, 5)
        expected[1::2, :, 2::3] = 5
        return np.array_equal(actual, expected)

    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(agrees, [(0, 3, 3), (1, 1, 1), (2, 1, 3), (4, 0, 9), (9, 7, 20), (30, 11, 41)] * 5))


def test_iterations_run_at_once_also_after_a_fork():
    kernel = jit(module_of("(%m: memref<i64>)", f"scf.forall (%i) in (2) {{ {WAIT_FOR_TWO} }}\nreturn"), "f", threads=2)

    def meet(limited):
        with limited():
            kernel(count := np.zeros((), np.int64))
        return int(count)

    assert run_in_child(lambda limited: (meet(limited), run_in_child(meet, 20).result()), 20).result() == (2, 2)


def test_a_call_releases_the_gil():
    kernel = jit(module_of("(%m: memref<i64>)", f"{WAIT_FOR_TWO}\nreturn"), "f")

    def meet(limited):
        with limited():
            threading.Thread(target=kernel, args=[count := np.zeros((), np.int64)]).start()
            kernel(count)
        return int(count)

    assert run_in_child(meet, 20).result() == 2


def test_an_assertion_fails_on_any_thread():
    body = """scf.forall (%i) in (64) {
      %fine = arith.cmpi ne, %i, %bad : index
      cf.assert %fine, "met it"
    }
    return"""
    kernel = jit(module_of("(%bad: index)", body), "f", threads=4)
    for bad in range(0, 64, 3):
        with pytest.raises(AssertionFailed, match="met it"):
            kernel(bad)
        assert kernel(64) is None


def test_loops_that_reduce_or_print_keep_their_order(capsys):
    body = """scf.forall (%i) in (200) { vector.print %i : index }
    %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
      scf.reduce(%i : index) {
      ^bb0(%a: index, %b: index):
        %r = arith.addi %a, %b : index
        scf.reduce.return %r : index
      }
    }
    return %sum : index"""
    assert jit(module_of("(%n: index) -> index", body), "f", threads=4)(100) == 4950
    assert capsys.readouterr().out.split() == list(map(str, range(200)))


def test_kernels_are_compiled_on_several_threads():
    def constant(number):
        return jit(module_of("() -> index", f"return %c{number} : index"), "f")()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(constant, range(5))) == list(range(5))
