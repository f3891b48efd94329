from itertools import product

import pytest

import payload_ir
from payload_ir.analysis.indices.bounds import upper_bound
from payload_ir.analysis.indices.trip_counts import TripCount, constant_trip_counts, trip_count
from payload_ir.ir.graph import Block, Region
from payload_ir.ir.types import index
from payload_ir.schema import Bounds, Loop, region

PRELUDE = """
func.func @f(%n: index, %m: index, %byte: i8, %stride: i8, %go: i1, %t: tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %minus1 = arith.constant -1 : index
  %two = arith.constant 2 : i8
  %false = arith.constant false
  %true = arith.constant true
  %length = tensor.dim %t, %c0 : tensor<?xf32>
  %longer = arith.addi %length, %c1 : index
  %n4 = arith.addi %n, %c4 : index
  %nm = arith.addi %n, %m : index
  %tile = affine.min affine_map<()[s0] -> (4, s0)>()[%n]
  %wraps = arith.addi %byte, %two : i8
  %fits = arith.addi %byte, %two overflow<nsw> : i8
"""


def loops_in(text):
    return payload_ir.parse(f"{PRELUDE}{text}\nreturn\n}}").walk(Loop)


@pytest.mark.parametrize(
    ("text", "least", "most"),
    [
        ("scf.for %i = %c0 to %n step %c1 {}", 0, None),
        ("scf.for %i = %n to %n step %m {}", 0, 0),
        ("scf.for %i = %length to %c0 step %c1 {}", 0, 0),
        ("scf.for %i = %c0 to %longer step %c4 {}", 1, None),
        ("scf.for %i = %n to %n4 step %c1 {}", 4, 4),
        ("scf.for %i = %c0 to %tile step %c4 {}", 0, 1),
        ("scf.for %i = %c0 to %c4 step %m {}", 1, 4),
        ("scf.for %i = %n to %nm step %m {}", 0, 1),
        ("scf.for %i = %c0 to %c4 step %c0 {}", 0, None),
        ("scf.for unsigned %i = %minus1 to %c4 step %c1 {}", 0, 0),
        ("scf.for unsigned %i = %minus1 to %length step %c1 {}", 0, None),
        ("scf.for unsigned %i = %length to %minus1 step %c1 {}", 0, None),
        ("scf.for %i = %byte to %wraps step %two : i8 {}", 0, None),
        ("scf.for %i = %byte to %fits step %two : i8 {}", 1, 1),
        ("scf.for %i = %byte to %fits step %stride : i8 {}", 1, 2),
        ("scf.for unsigned %i = %byte to %fits step %two : i8 {}", 0, None),
        ("scf.forall (%i, %j) in (2, 3) {}", 6, 6),
        ("scf.forall (%i, %j) in (%n, 0) {}", 0, 0),
        ("scf.forall (%i, %j) in (%n, 1) {}", 0, None),
        ("scf.parallel (%i, %j) = (%c0, %n) to (%tile, %n4) step (%c4, %c4) { scf.reduce }", 0, 1),
        ("affine.for %i = 0 to 7 step 2 {}", 4, 4),
        ("affine.for %i = 0 to min affine_map<()[s0] -> (s0, 8)>()[%n] step 2 {}", 0, 4),
        ("affine.for %i = max affine_map<()[s0] -> (s0, 8)>()[%n] to 8 {}", 0, 0),
        ("affine.parallel (%i, %j) = (0, symbol(%n)) to (3, symbol(%n) + 2) {}", 6, 6),
        ("scf.while : () -> () { scf.condition(%go) } do { scf.yield }", 0, None),
        ("scf.while : () -> () { scf.condition(%false) } do { scf.yield }", 0, 1),
        ("scf.while : () -> () { scf.condition(%true) } do { scf.yield }", 1, None),
    ],
)
def test_limits(text, least, most):
    (loop,) = loops_in(text)
    assert trip_count(loop) == (least, most)


@pytest.mark.parametrize("unsigned", [False, True])
def test_every_loop_with_a_three_bit_counter(unsigned):
    numbers = range(8) if unsigned else range(-4, 4)
    cases = list(product(numbers, numbers, range(1, numbers.stop)))
    lines = [f"%k{number % 8} = arith.constant {number} : i3" for number in numbers]
    for lower, upper, step in cases:
        lines.append(f"scf.for {'unsigned' * unsigned} %i = %k{lower % 8} to %k{upper % 8} step %k{step} : i3 {{}}")
    assert [trip_count(loop).exactly for loop in loops_in("\n".join(lines))] == [len(range(*case)) for case in cases]


def test_constant_counts_are_for_each_dimension_and_prove_nothing():
    (loop,) = loops_in("scf.forall (%i, %j, %k) = (0, %n, 2) to (5, %n4, 1) step (2, 1, 1) {}")
    assert constant_trip_counts(loop) == [3, None, 0]


@pytest.mark.parametrize(
    ("count", "answers"),
    [
        (TripCount(), (False, False, False, None)),
        (TripCount(0, 0), (True, True, False, 0)),
        (TripCount(0, 1), (False, True, False, None)),
        (TripCount(1, 1), (False, True, True, 1)),
        (TripCount(2, 3), (False, False, True, None)),
    ],
)
def test_answers(count, answers):
    assert (count.never, count.at_most_once, count.at_least_once, count.exactly) == answers


class Thrice(Loop, name="test.thrice"):
    body: Region = region()

    @property
    def induction_variables(self):
        return self.body.entry.arguments

    @property
    def bounds(self):
        return [Bounds(0, 6, 2)]


def test_a_plugins_loop_only_states_its_bounds():
    loop = Thrice(body=Region(Block([index])))
    assert trip_count(loop).exactly == 3
    assert upper_bound(loop.induction_variables[0]) == 4
