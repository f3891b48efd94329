"""Subtly wrong rewrites that a comparison must catch, though few inputs show them."""

import pytest

from payload_ir.execution import Settings, assert_same_behaviour, compare
from tests.support.functions import module_of


def mutants(signature, body, old, new):
    assert old in body
    return module_of(signature, body), module_of(signature, body.replace(old, new))


def choice(type, condition, *parameters):
    """Gives 1 where the condition holds, and 0 elsewhere. A mutant gives 2 for 1."""
    signature = f"({', '.join([f'%x: {type}', *parameters])}) -> index"
    ending = "%r = scf.if %p -> index { scf.yield %c1 : index } else { scf.yield %c0 : index }\nreturn %r : index"
    return signature, f"{condition}\n{ending}", "scf.yield %c1", "scf.yield %c2"


def extremum(kind, type, start):
    body = f"""%start = arith.constant dense<{start}> : tensor<{type}>
      %r = linalg.reduce {{ arith.{kind} }} ins(%a : tensor<40x{type}>) outs(%start : tensor<{type}>) dimensions = [0]
      return %r : tensor<{type}>"""
    return f"(%a: tensor<40x{type}>) -> tensor<{type}>", body, start, "0.0" if "f" in type else "0"


def hoisted(parameters, access):
    loop = "scf.for %i = %c0 to %n step %c1 {"
    body = f"{loop}\n{access}\nvector.print %v : index\n}}\nreturn"
    return f"({parameters}, %n: index)", body, f"{loop}\n{access}", f"{access}\n{loop}"


def summed_after(op, type="f32", first=""):
    """One element spoils the sum, if it lies outside the op's domain."""
    body = f"""{first}
      %y = {op} : vector<64x{type}>
      %r = vector.reduction <add>, %y : vector<64x{type}> into {type}
      return %r : {type}"""
    return f"(%x: vector<64x{type}>) -> {type}", body, "return %r", f"%s = arith.addf %r, %r : {type}\nreturn %s"


I32 = "%k = arith.constant {} : i32\n"
CLAMP = """%six = arith.constant dense<6.0> : tensor<8xf32>
  %r = arith.minimumf %x, %six : tensor<8xf32>
  return %r : tensor<8xf32>"""
SUM = """%a, %b, %c = vector.to_elements %x : vector<3xi32>
  %s = arith.addi %a, %b overflow<nsw> : i32
  %r = arith.addi %s, %c overflow<nsw> : i32
  return %r : i32"""

WRONG = {
    "a negative integer": choice("i32", I32.format(0) + "%p = arith.cmpi slt, %x, %k : i32"),
    "one large integer": choice("i32", I32.format(12345) + "%p = arith.cmpi eq, %x, %k : i32"),
    "an offset": choice(
        "i32",
        I32.format(700)
        + "%y = arith.subi %k, %x : i32\n%z = arith.constant -5 : i32\n%p = arith.cmpi eq, %y, %z : i32",
    ),
    "a multiple": choice(
        "index", "%k = arith.constant 3000 : index\n%y = arith.muli %x, %c3 : index\n%p = index.cmp eq(%y, %k)"
    ),
    "a conjunction": choice(
        "i32",
        I32.format(500) + "%l = arith.constant -77 : i32\n%a = arith.cmpi sgt, %x, %k : i32\n"
        "%b = arith.cmpi eq, %y, %l : i32\n%p = arith.andi %a, %b : i1",
        "%y: i32",
    ),
    "a large float": choice("f32", "%k = arith.constant 1.0e9 : f32\n%p = arith.cmpf ogt, %x, %k : f32"),
    "a large size": choice(
        "tensor<?xf32>",
        "%k = arith.constant 100 : index\n%n = tensor.dim %x, %c0 : tensor<?xf32>\n%p = arith.cmpi ugt, %n, %k : index",
    ),
    "a large size without a rank": choice(
        "memref<*xf32>",
        "%m = memref.cast %x : memref<*xf32> to memref<?xf32>\n%k = arith.constant 50 : index\n"
        "%n = memref.dim %m, %c0 : memref<?xf32>\n%p = arith.cmpi eq, %n, %k : index",
    ),
    "an element of a buffer": choice(
        "memref<4xi32>", I32.format(99) + "%y = memref.load %x[%c2] : memref<4xi32>\n%p = arith.cmpi eq, %y, %k : i32"
    ),
    "a strict comparison": (*choice("i32", I32.format(64) + "%p = arith.cmpi slt, %x, %k : i32")[:2], "slt", "sle"),
    "a case of a switch": (
        "(%x: index)",
        "scf.index_switch %x case 40 { scf.yield }\n"
        "case 77 { vector.print %c1 : index\nscf.yield }\ndefault {}\nreturn",
        "print %c1",
        "print %c2",
    ),
    "an affine condition": (
        "(%x: index)",
        "affine.if affine_set<()[s0] : (s0 - 300 >= 0)>()[%x] { vector.print %c1 : index }\nreturn",
        "print %c1",
        "print %c2",
    ),
    "a dropped clamp": ("(%x: tensor<8xf32>) -> tensor<8xf32>", CLAMP, "return %r", "return %x"),
    "a maximum from zero": extremum("maximumf", "f32", "0xFF800000"),
    "a minimum from zero": extremum("minsi", "i32", "2147483647"),
    "a load from an empty buffer": hoisted("%m: memref<?xindex>", "%v = memref.load %m[%c0] : memref<?xindex>"),
    "a load at a negative index": hoisted(
        "%m: memref<32xindex>, %j: index", "%v = memref.load %m[%j] : memref<32xindex>"
    ),
    "a division by zero": hoisted("%d: index", "%v = arith.divui %c4, %d : index"),
    "after a root": summed_after("math.sqrt %x"),
    "after an arc sine": summed_after("math.asin %x"),
    "after an area cosine": summed_after("math.acosh %x"),
    "after an overflow": summed_after("math.exp %w", "f16", "%w = math.exp %x : vector<64xf16>"),
    "a flag that no longer holds": (
        "(%x: vector<3xi32>) -> i32",
        SUM,
        "%a, %b, %c = ",
        "%a, %c, %b = ",
    ),
    "small results": (
        "(%x: f32) -> f32",
        "%k = arith.constant 1.0e-7 : f32\n%r = arith.mulf %x, %k : f32\n%s = arith.addf %r, %r : f32\nreturn %r : f32",
        "return %r",
        "return %s",
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_mistake_that_few_inputs_show(name):
    before, after = mutants(*WRONG[name])
    assert compare(before, after)[0].fault
    assert_same_behaviour(before, before, strict=True)


def test_results_that_tell_nothing_are_not_a_pass():
    module = module_of(
        "(%x: f32) -> f32", "%z = arith.subf %x, %x : f32\n%r = arith.divf %z, %z : f32\nreturn %r : f32"
    )
    (verdict,) = compare(module, module)
    assert "tell nothing" in verdict.obstacle.message
    with pytest.raises(AssertionError, match="tell nothing"):
        assert_same_behaviour(module, module, strict=True)


def test_the_count_of_trials_is_kept_to():
    module = module_of(*WRONG["a conjunction"][:2])
    assert [compare(module, module, settings=Settings(trials=it))[0].trials for it in (1, 12, 30)] == [1, 12, 30]
