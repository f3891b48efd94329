"""Right rewrites that only round differently pass, while mistakes that are as small as their rounding fail."""

import ml_dtypes
import numpy as np
import pytest

import interpreter
from payload_ir import parse
from payload_ir.execution import Settings, assert_same_behaviour, compare, execute, results_difference
from payload_ir.execution.equivalence.widening import execute_in_doubles
from tests.support.functions import module_of

SCRIPT = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %r:4 = transform.structured.split_reduction %op {split_factor = 4}
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}"""


def chain(element, length, size=32, ending=""):
    """Of matmuls. `ending` makes a new result from `%last`."""
    type = f"tensor<{size}x{size}x{element}>"
    lines = [f"%x{at + 1} = linalg.matmul ins(%x{at}, %w : T, T) outs(%z : T) -> T" for at in range(length)]
    lines += [ending.replace("%last", f"%x{length}"), f"return {'%new' if ending else f'%x{length}'} : T"]
    body = "\n".join(lines).replace("T", type).replace("E", element)
    return module_of(f"(%x0: {type}, %w: {type}, %z: {type}) -> {type}", body)


def regrouped(module):
    interpreter.apply(module, SCRIPT)
    return module


CHAINS = [("f32", 7), ("bf16", 1), ("bf16", 4), ("f16", 2), ("f16", 6), ("f64", 14)]


@pytest.mark.parametrize(("element", "length"), CHAINS)
def test_regrouped_sums_pass(element, length):
    assert_same_behaviour(chain(element, length), regrouped(chain(element, length)), strict=True)


def test_a_tolerance_that_is_given_decides_alone():
    modules = chain("bf16", 1), regrouped(chain("bf16", 1))
    assert [bool(compare(*modules, settings=Settings(tolerance=it))[0].fault) for it in (1e-3, 10)] == [True, False]


ONE_ELEMENT = """%v = tensor.extract %last[%c1, %c2] : T
  %k = arith.constant 1.03125 : f64
  %factor = arith.truncf %k : f64 to E
  %more = arith.mulf %v, %factor : E
  %new = tensor.insert %more into %last[%c1, %c2] : T"""


@pytest.mark.parametrize(("element", "length"), CHAINS[:-1])
def test_one_wrong_element_among_regrouped_sums_fails(element, length):
    (verdict,) = compare(chain(element, length), regrouped(chain(element, length, ending=ONE_ELEMENT)))
    assert "at [1, 2]" in verdict.fault.message
    assert "(1 of 1024" in verdict.fault.message


def dot(element, start=0, step="%p = arith.mulf %a, %b : E\n%next = arith.addf %sum, %p : E", index="%i"):
    body = f"""%zero = arith.constant 0.0 : E
      %start = arith.constant {start} : index
      %n = arith.constant 300 : index
      %r = scf.for %i = %start to %n step %c1 iter_args(%sum = %zero) -> E {{
        %back = affine.apply affine_map<(i) -> (299 - i)>(%i)
        %e = tensor.extract %x[{index}] : tensor<300xE>
        %a = math.sin %e : E
        %b = tensor.extract %y[{index}] : tensor<300xE>
        {step}
        scf.yield %next : E
      }}
      vector.print %r : E
      return"""
    return module_of(f"(%x: tensor<300x{element}>, %y: tensor<300x{element}>)", body.replace("E", element))


@pytest.mark.parametrize("element", ["bf16", "f16", "f32"])
def test_a_printed_sum_may_be_reversed_and_fused_but_not_cut_short(element):
    assert_same_behaviour(dot(element), dot(element, step="%next = math.fma %a, %b, %sum : E", index="%back"))
    assert "line 1 of the output" in compare(dot(element), dot(element, start=1, index="%back"))[0].fault.message


def test_a_loss_of_precision_fails():
    ending = "%narrow = arith.truncf %last : T to tensor<32x32xf16>\n%new = arith.extf %narrow : tensor<32x32xf16> to T"
    assert compare(chain("f32", 2), chain("f32", 2, ending=ending))[0].fault


def test_a_folded_constant_keeps_its_rounding():
    body = """%a = arith.constant 0.1 : bf16
      %b = arith.constant 3.3 : bf16
      %p = arith.mulf %x, %a : bf16
      %r = arith.mulf %p, %b : bf16
      return %r : bf16"""
    folded = "%k = arith.constant 0.33 : bf16\n%r = arith.mulf %x, %k : bf16\nreturn %r : bf16"
    assert_same_behaviour(*(module_of("(%x: bf16) -> bf16", it) for it in (body, folded)))


def test_sums_in_a_view_of_bytes_may_be_regrouped():
    type = "memref<32x32xbf16>"
    body = f"""%bytes = memref.alloca() : memref<2048xi8>
      %view = memref.view %bytes[%c0][] : memref<2048xi8> to {type}
      memref.copy %c, %view : {type} to {type}
      linalg.matmul ins(%a, %b : {type}, {type}) outs(%view : {type})
      memref.copy %view, %c : {type} to {type}
      return"""
    module = module_of(f"(%a: {type}, %b: {type}, %c: {type})", body)
    arguments = np.random.default_rng(0).integers(-99, 99, (3, 32, 32))
    exact = execute_in_doubles(module.contents.ops[0], arguments).buffers[2]
    assert (exact == arguments[0] @ arguments[1] + arguments[2]).all()


def test_plain_arrays_are_judged_by_a_reference():
    module = chain("bf16", 1)
    arguments = np.random.default_rng(0).standard_normal((3, 32, 32)).astype(ml_dtypes.bfloat16)
    expected, actual = (execute(it, "f", *arguments).results for it in (module, regrouped(parse(str(module)))))
    reference = execute_in_doubles(module.contents.ops[0], arguments).results
    assert results_difference(expected, actual)
    assert results_difference(expected, actual, reference=reference) is None
    actual[0][3, 4] += 8
    assert results_difference(expected, actual, reference=reference).startswith("result #0 at [3, 4] is")
    assert results_difference(expected, [actual[0][1:]]) == "result #0 is 31x32, but was 32x32"


def test_a_regrouped_product_may_overflow_before_it_meets_a_zero():
    start = "%zero = arith.constant 0.0 : f16\n%large = arith.constant 1000.0 : f16\n%y = arith.addf %x, %large : f16"
    before, after = (
        module_of(
            "(%x: f16) -> f16",
            f"{start}\n%p = arith.mulf %y, {first} : f16\n%r = arith.mulf %p, {second} : f16\nreturn %r : f16",
        )
        for first, second in (("%zero", "%y"), ("%y", "%zero"))
    )
    assert_same_behaviour(before, after)
