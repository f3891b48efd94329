"""What compiled code can call, and how it fails."""

import math
import re
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from payload_ir import DiagnosticError, execute, jit, load, parse
from payload_ir.native import AssertionFailed, NotInstalled
from tests.support.functions import module_of


@pytest.mark.parametrize("name", ["program", "runtime"])
def test_it_prints_what_the_machine_prints(name, capsys):
    module = load(Path(__file__).parents[1] / f"execution/{name}.mlir")
    jit(module, "main")()
    printed, expected = (
        re.sub("0x\\w+", "", text) for text in (capsys.readouterr().out, execute(module, "main").printed)
    )
    assert printed == expected


def test_printf_keeps_its_place_in_the_output(capsys):
    text = r"""
    llvm.mlir.global private constant @format("%d and %.1f\n\00")
    llvm.func @printf(!llvm.ptr, ...) -> i32
    func.func @f(%i: i32, %x: f64) {
      vector.print %i : i32
      %format = llvm.mlir.addressof @format : !llvm.ptr
      %n = llvm.call @printf(%format, %i, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64) -> i32
      vector.print %n : i32
      return
    }"""
    jit(parse(text), "f")(3, 0.5)
    assert capsys.readouterr().out == "3\n3 and 0.5\n10\n"


def test_libm_and_the_routines_of_the_code_generator():
    module = module_of(
        "(%x: f64, %n: i32, %a: i128, %b: i128) -> (f64, f64, f64, i128)",
        """%gamma = call @tgamma(%x) : (f64) -> f64
        %tanh = math.tanh %x : f64
        %power = llvm.intr.powi(%x, %n) : (f64, i32) -> f64
        %quotient = arith.divsi %a, %b : i128
        return %gamma, %tanh, %power, %quotient : f64, f64, f64, i128""",
        "func.func private @tgamma(f64) -> f64",
    )
    assert jit(module, "f")(4.0, 3, -(10**30), 10**10) == (6, pytest.approx(math.tanh(4)), 64, -(10**20))


def test_doubles_are_rounded_once():
    module = module_of(
        "(%x: f64) -> (f16, bf16)",
        "%h = arith.truncf %x : f64 to f16\n%b = arith.truncf %x : f64 to bf16\nreturn %h, %b : f16, bf16",
    )
    kernel = jit(module, "f")
    assert kernel(1 + 2**-11 + 2**-40) == (1 + 2**-10, 1)
    assert kernel(-1 - 2**-8 - 2**-40)[1] == -1 - 2**-7
    assert kernel(1 + 2**-8)[1] == 1
    assert kernel(1e300) == (math.inf, math.inf)
    assert kernel(0.1) == (float(np.float16(0.1)), float(ml_dtypes.bfloat16(0.1)))
    assert all(map(math.isnan, kernel(math.nan)))


def test_a_function_of_the_program_does_not_take_the_place_of_libm():
    around = "func.func @tanh(%x: f64) -> f64 attributes {no_inline} { return %x : f64 }"
    body = "%y = call @tanh(%x) : (f64) -> f64\n%r = math.tanh %y : f64\nreturn %r : f64"
    assert jit(module_of("(%x: f64) -> f64", body, around), "f")(1) == pytest.approx(math.tanh(1))


@pytest.mark.parametrize("name", ["helper", "getpid"])
def test_an_unknown_symbol_is_an_error_even_if_another_kernel_or_libc_has_it(name):
    other = jit(parse("func.func @helper() { return }"), "helper")
    with pytest.raises(DiagnosticError, match=f":8:1: error: @{name} has no definition"):
        jit(module_of("()", f"call @{name}() : () -> ()\nreturn", f"func.func private @{name}()"), "f")
    other()


def test_a_failed_assertion_is_an_exception_and_the_kernel_goes_on():
    kernel = jit(module_of("(%p: i1, %q: i1)", 'cf.assert %p, "first"\ncf.assert %q, "zwölf"\nreturn'), "f")
    with pytest.raises(AssertionFailed, match=":9:1: error: failed assertion: zwölf"):
        kernel(True, False)
    with pytest.raises(AssertionFailed, match="first"):
        kernel(False, False)
    assert kernel(True, True) is None


def test_without_llvmlite_one_line_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    with pytest.raises(NotInstalled, match=r'^[^\n]*pip install "transform-opt\[native\]"$'):
        jit(module_of("()", "return"), "f")


def test_scalable_vectors_are_refused_where_the_cpu_has_none(monkeypatch):
    jit(module_of("()", "return"), "f")  # so that the target is still the real one
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_features", dict)
    with pytest.raises(DiagnosticError, match=":8:6: error: this CPU has no scalable vectors"):
        jit(module_of("() -> i64", '%n = "llvm.intr.vscale"() : () -> i64\nreturn %n : i64'), "f")


def test_a_program_may_call_memref_copy_itself():
    around = "func.func private @memrefCopy(i64, memref<*xi16>, memref<*xi16>) attributes {llvm.emit_c_interface}"
    body = "call @memrefCopy(%size, %a, %b) : (i64, memref<*xi16>, memref<*xi16>) -> ()\nreturn"
    kernel = jit(module_of("(%size: i64, %a: memref<*xi16>, %b: memref<*xi16>)", body, around), "f")
    source, target = np.arange(12, dtype=np.int16).reshape(2, 3, 2), np.zeros((2, 3, 2), np.int16)
    kernel(2, source.T, target)
    assert np.array_equal(target, source.T)


def test_a_function_may_have_the_name_of_one_that_its_code_calls():
    text = """
    memref.global "private" constant @free : memref<f64> = dense<2.0>
    func.func private @malloc(%x: f64) -> memref<f64> {
      %m = memref.alloc() : memref<f64>
      memref.store %x, %m[] : memref<f64>
      return %m : memref<f64>
    }
    func.func private @exp(%x: f64) -> f64 attributes {no_inline} {
      %two = memref.get_global @free : memref<f64>
      %factor = memref.load %two[] : memref<f64>
      %y = math.exp %x : f64
      %r = arith.mulf %y, %factor : f64
      return %r : f64
    }
    func.func @erf(%x: f64) -> f64 {
      %y = math.erf %x : f64
      %z = call @exp(%y) : (f64) -> f64
      %m = call @malloc(%z) : (f64) -> memref<f64>
      %r = memref.load %m[] : memref<f64>
      return %r : f64
    }"""
    kernel = jit(parse(text), "erf")
    assert (kernel.name, kernel(0.5)) == ("erf", pytest.approx(2 * math.exp(math.erf(0.5))))
    with pytest.raises(DiagnosticError, match="argument #0 of @erf is"):
        kernel("half")


def test_a_tensor_can_be_read_after_it_is_printed(capsys):
    text = """
    func.func private @printMemrefF32(tensor<*xf32>)
    func.func @f(%t: tensor<2xf32>) -> tensor<2xf32> {
      %any = tensor.cast %t : tensor<2xf32> to tensor<*xf32>
      call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
      %r = arith.addf %t, %t : tensor<2xf32>
      return %r : tensor<2xf32>
    }"""
    assert list(jit(parse(text), "f")([1, 2])) == [2, 4]
    assert "[1,  2]" in capsys.readouterr().out


@pytest.mark.parametrize("attributes", ["", "{alignment = 64}"])
def test_a_result_that_could_not_be_allocated_is_an_error(attributes):
    body = f"%m = memref.alloc(%n) {attributes} : memref<?xi8>\nreturn %m : memref<?xi8>"
    with pytest.raises(DiagnosticError, match="not enough memory for a result"):
        jit(module_of("(%n: index) -> memref<?xi8>", body), "f")(1 << 60)
