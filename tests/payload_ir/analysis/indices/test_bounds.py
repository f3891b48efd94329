import pytest

import payload_ir
from payload_ir.analysis.indices import bounds
from payload_ir.analysis.indices.bounds import Size

PROGRAM = """
func.func @f(%n: index, %go: i1, %t: tensor<?xf32>, %zero: f32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %length = tensor.dim {length} %t, %c0 : tensor<?xf32>
  %last = scf.for %i = %c0 to %length step %c4 iter_args(%acc = %t) -> (tensor<?xf32>) {
    %size = affine.min affine_map<(d0)[s0] -> (4, s0 - d0)>(%i)[%length] {size}
    %end = arith.addi %i, %size {end} : index
    %tile = tensor.extract_slice %acc[%i] [%size] [1] {tile} : tensor<?xf32> to tensor<?xf32>
    %gap = arith.subi %c4, %size : index
    %padded = tensor.pad %tile low[0] high[%gap] {
    ^bb0(%at: index):
      tensor.yield %zero : f32
    } {padded} : tensor<?xf32> to tensor<?xf32>
    %next = tensor.insert_slice %tile into %acc[%i] [%size] [1] : tensor<?xf32> into tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  } {kept}
  %grown = scf.for %i = %c0 to %c16 step %c4 iter_args(%acc = %t) -> (tensor<?xf32>) {
    %whole = affine.min affine_map<(d0) -> (4, 16 - d0)>(%i) {whole}
    %next = tensor.concat dim(0) %acc, %t : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  } {grown}
  %either = scf.if %go -> index {
    %empty = tensor.empty(%n) : tensor<?xf32>
    %d = tensor.dim %empty, %c0 : tensor<?xf32>
    scf.yield %d : index
  } else {
    scf.yield %n : index
  } {either}
  %rest = affine.apply affine_map<(d0) -> (d0 - (d0 floordiv 6) * 6)>(%n) {rest}
  return
}
"""


@pytest.fixture(scope="module")
def values():
    return {key: op.results[0] for op in payload_ir.parse(PROGRAM).walk() if op.results for key in op.attributes}


@pytest.mark.parametrize(
    ("name", "expected"),
    [("length", (0, None)), ("size", (1, 4)), ("whole", (4, 4)), ("rest", (0, 5)), ("either", (None, None))],
)
def test_constant_bounds(values, name, expected):
    assert (bounds.lower_bound(values[name]), bounds.upper_bound(values[name])) == expected


def test_sizes_follow_slices_and_pads(values):
    assert bounds.upper_bound(Size(values["tile"], 0)) == 4
    assert bounds.constant_value(Size(values["padded"], 0)) == 4


def test_comparisons(values):
    assert bounds.proves(values["end"], "<=", values["length"])
    assert not bounds.proves(values["end"], "<", values["length"])


def test_a_carried_size_is_known_only_if_each_iteration_keeps_it(values):
    assert bounds.constant_difference(Size(values["kept"], 0), values["length"]) == 0
    assert bounds.constant_difference(Size(values["grown"], 0), values["length"]) is None


def test_a_long_chain_gives_no_wrong_answer():
    chain = "\n".join(f"%v{i + 1} = arith.addi %v{i}, %v0 : index" for i in range(3000))
    module = payload_ir.parse(f"%v0 = arith.constant 1 : index\n{chain}")
    assert bounds.upper_bound(module.walk()[-1].results[0]) in (None, 3001)
    assert bounds.constant_value(module.walk()[11].results[0]) == 11


PRODUCTS = """
func.func @f(%a: index, %b: index) {
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %next = arith.addi %a, %c1 : index
  %factored = arith.muli %next, %b {factored} : index
  %product = arith.muli %b, %a {product} : index
  %expanded = arith.addi %b, %product {expanded} : index
  scf.for %i = %c6 to %a step %c8 {
    %stepping = affine.apply affine_map<(d0) -> (d0 * 3)>(%i) {stepping}
  }
  scf.for %i = %c6 to %c8 step %c8 {
    %once = affine.apply affine_map<(d0) -> (d0 * 3)>(%i) {once}
  }
  return
}
"""


@pytest.fixture(scope="module")
def products():
    return {key: op.results[0] for op in payload_ir.parse(PRODUCTS).walk() if op.results for key in op.attributes}


def test_products_of_values_compare_as_polynomials(products):
    assert bounds.proves(products["factored"], "==", products["expanded"])
    assert not bounds.proves(products["factored"], "==", products["product"])


@pytest.mark.parametrize(("name", "divisor"), [("stepping", 6), ("once", 18), ("product", 1)])
def test_known_divisor(products, name, divisor):
    assert bounds.known_divisor(products[name]) == divisor
