import pytest

from payload_ir.ir.types import i1
from payload_ir.transforms.building import index_arith
from payload_ir.transforms.building.arith import index_constant

OF_MINUS_7_AND_2 = [
    (index_arith.add, "arith.addi", -5),
    (index_arith.subtract, "arith.subi", -9),
    (index_arith.multiply, "arith.muli", -14),
    (index_arith.divide, "arith.divsi", -3),
    (index_arith.ceil_divide, "arith.ceildivsi", -3),
    (index_arith.remainder, "arith.remsi", -1),
    (index_arith.minimum, "arith.minsi", -7),
    (index_arith.maximum, "arith.maxsi", 2),
]


def built(builder):
    return [op.name for op in builder.block.ops[:-1]]


@pytest.mark.parametrize(("function", "name", "number"), OF_MINUS_7_AND_2)
def test_only_a_value_needs_an_op(place, function, name, number):
    builder, a, _ = place
    assert (function(builder, -7, 2), built(builder)) == (number, [])
    assert function(builder, a, 2).producer.name == name
    assert built(builder) == ["arith.constant", name]


def test_identities_leave_nothing(place):
    builder, a, _ = place
    assert index_arith.add(builder, 0, a) is a
    assert index_arith.divide(builder, a, 1) is a
    assert index_arith.multiply(builder, a, 0) == 0
    assert index_arith.subtract(builder, a, a) == 0
    assert built(builder) == []


def test_the_callers_constants_stay(place):
    builder, *_ = place
    three = index_constant(builder, 3)
    assert index_arith.multiply(builder, three, 4) == 12
    assert builder.block.ops[0] is three.producer


def test_a_division_by_zero_is_left_to_the_program(place):
    assert index_arith.divide(place[0], 1, 0).producer.name == "arith.divsi"


def test_comparisons(place):
    builder, a, b = place
    assert index_arith.compare(builder, "slt", -1, 0) is True
    assert index_arith.compare(builder, "ne", a, a) is False
    assert built(builder) == []
    answers = True, index_arith.compare(builder, "sle", a, b)
    assert [index_arith.as_condition(builder, answer).type for answer in answers] == [i1, i1]
