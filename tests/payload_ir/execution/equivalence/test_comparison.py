"""Which inputs a comparison tries, and what it counts as a difference."""

import pytest

from payload_ir.execution import assert_same_behaviour, compare
from tests.support.functions import CONVOLUTION, MATMUL, module_of


@pytest.mark.parametrize("program", [MATMUL, CONVOLUTION])
def test_dynamic_shapes_are_made_consistent(program):
    module = module_of(program[0], f"{program[1]}\nreturn %r : {program[0].rpartition('-> ')[2]}")
    assert assert_same_behaviour(module, module)[0].trials == 8


def test_inputs_cover_each_pair_of_flags():
    signature, body = "(%p: i1, %q: i1) -> i1", "%r = arith.{} %p, %q : i1\nreturn %r : i1"
    for old, new in (("ori", "xori"), ("andi", "cmpi eq,"), ("cmpi ugt,", "xori"), ("cmpi ult,", "xori")):
        (verdict,) = compare(module_of(signature, body.format(old)), module_of(signature, body.format(new)))
        assert verdict.fault.kind == "different behaviour"


def test_an_undefined_element_may_become_defined_but_not_the_reverse():
    unset, zeros = (
        module_of("() -> tensor<2xf32>", f"%r = {maker} : tensor<2xf32>\nreturn %r : tensor<2xf32>")
        for maker in ("tensor.empty()", "arith.constant dense<0.0>")
    )
    assert_same_behaviour(unset, zeros)
    assert compare(zeros, unset)[0].fault.kind == "uninitialized value"


@pytest.mark.parametrize(
    "target", ["(%x: f32, %m: memref<2xf32>)", "(%x: f32, %m: memref<2xf32>, %out: memref<2xf32>)"]
)
def test_a_result_is_found_in_an_argument(target):
    fill = "%r = linalg.fill ins(%x : f32) outs(%t : tensor<2xf32>) -> tensor<2xf32>\nreturn %r : tensor<2xf32>"
    before = module_of("(%x: f32, %t: tensor<2xf32>) -> tensor<2xf32>", fill)
    buffer = "%out" if "%out" in target else "%m"
    assert_same_behaviour(
        before, module_of(target, f"linalg.fill ins(%x : f32) outs({buffer} : memref<2xf32>)\nreturn")
    )
    assert compare(before, module_of(target, "return"))[0].fault.kind == "different behaviour"


@pytest.mark.parametrize(
    "test",
    [
        "arith.cmpf uno, %x, %x : f32",
        "arith.cmpf une, %x, %x : f32",
        "arith.cmpf oeq, %x, %lowest : f32",
        "math.isnan %x : f32",
        "math.isinf %x : f32",
    ],
)
def test_a_function_that_tests_for_nan_or_infinity_is_given_one(test):
    signature = "(%t: tensor<4xf32>) -> f32"
    start = "%x = tensor.extract %t[%c1] : tensor<4xf32>\n%lowest = arith.constant 0xFF800000 : f32"
    guarded = f"%zero = arith.constant 0.0 : f32\n%odd = {test}\n%r = arith.select %odd, %zero, %x : f32"
    before = module_of(signature, f"{start}\n{guarded}\nreturn %r : f32")
    assert_same_behaviour(before, before, strict=True)
    assert compare(before, module_of(signature, f"{start}\nreturn %x : f32"))[0].fault


@pytest.mark.parametrize(("kind", "usual"), [("and", "false"), ("or", "true")])
def test_an_array_of_flags_is_tried_all_true_and_all_false(kind, usual):
    signature = "(%v: vector<61xi1>) -> i1"
    before = module_of(signature, f"%r = vector.reduction <{kind}>, %v : vector<61xi1> into i1\nreturn %r : i1")
    assert compare(before, module_of(signature, f"%r = arith.constant {usual}\nreturn %r : i1"))[0].fault
