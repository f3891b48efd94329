from itertools import product

import pytest

import payload_ir
from payload_ir.analysis.indices.footprints import are_disjoint, transfers_are_disjoint, views_are_disjoint
from payload_ir.dialects.shaped.slices import Slice

PROGRAM = """
func.func @f(%n: index, %size: index, %m: memref<?xf32>, %other: memref<?xf32>, %pad: f32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n3 = affine.apply affine_map<(d0) -> (d0 + 3)>(%n) {n3}
  %n4 = arith.addi %n, %c4 {n4} : index
  %end = arith.addi %n, %size : index
  %0 = vector.transfer_read %m[%c0], %pad {at_0} : memref<?xf32>, vector<4xf32>
  %1 = vector.transfer_read %m[%c4], %pad {at_4} : memref<?xf32>, vector<4xf32>
  %2 = vector.transfer_read %m[%n], %pad {at_n} : memref<?xf32>, vector<4xf32>
  %3 = vector.transfer_read %m[%n3], %pad {at_n3} : memref<?xf32>, vector<4xf32>
  %4 = vector.transfer_read %m[%n4], %pad {at_n4} : memref<?xf32>, vector<4xf32>
  %5 = vector.transfer_read %m[%c0], %pad {scalable_0} : memref<?xf32>, vector<[4]xf32>
  %6 = vector.transfer_read %m[%c4], %pad {scalable_4} : memref<?xf32>, vector<[4]xf32>
  %7 = memref.subview %m[%n] [%size] [1] {head} : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %8 = memref.subview %m[%end] [%size] [1] {tail} : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %9 = memref.subview %m[%end] [%size] [-1] {back} : memref<?xf32> to memref<?xf32, strided<[-1], offset: ?>>
  %10 = memref.subview %other[%end] [%size] [1] {foreign} : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
  return
}
"""


@pytest.fixture(scope="module")
def ops():
    return {key: op for op in payload_ir.parse(PROGRAM).walk() for key in op.discardable_attributes}


def test_static_slices_are_disjoint_exactly_if_one_ends_before_the_other():
    slices = {
        Slice.of([offset], [size], [stride]): [offset + at * stride for at in range(size)]
        for offset, size, stride in product(range(6), range(1, 4), range(-2, 3))
    }
    for (first, ours), (second, theirs) in product(slices.items(), repeat=2):
        assert are_disjoint(first, second) == (max(ours) < min(theirs) or max(theirs) < min(ours))


def test_an_unknown_stride_may_run_backwards(ops):
    stride = ops["n3"].result
    assert not are_disjoint(Slice.of([0], [4]), Slice.of([5], [4], [stride]))
    assert are_disjoint(Slice.of([0], [4]), Slice.of([5], [1], [stride]))


@pytest.mark.parametrize(
    ("first", "second", "proved", "by_constants"),
    [
        ("at_0", "at_4", True, True),
        ("at_n", "at_n4", True, False),
        ("at_n", "at_n3", False, False),
        ("at_0", "at_n", False, False),
        ("scalable_0", "scalable_4", False, False),
    ],
)
def test_transfers(ops, first, second, proved, by_constants):
    for pair in ((ops[first], ops[second]), (ops[second], ops[first])):
        assert transfers_are_disjoint(*pair) == proved
        assert transfers_are_disjoint(*pair, constants_only=True) == by_constants


@pytest.mark.parametrize(("name", "expected"), [("tail", True), ("head", False), ("back", False), ("foreign", False)])
def test_views_of_dynamic_size(ops, name, expected):
    assert views_are_disjoint(ops["head"].result, ops[name].result) == expected
