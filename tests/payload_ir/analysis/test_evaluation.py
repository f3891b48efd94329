"""Evaluators against numpy, and against values that can be worked out on paper."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import payload_ir
from payload_ir.analysis.evaluation import EVALUATORS, Poisoned, Undefined, evaluator_of, floats
from payload_ir.catalog import REGISTRY
from payload_ir.ir.floats import FLOAT_FORMATS
from payload_ir.schema import ConstantLike

F16, F32, F128 = (FLOAT_FORMATS[name] for name in ("f16", "f32", "f128"))
seeded = settings(derandomize=True, max_examples=300, deadline=None)


def evaluator(text, type):
    module = payload_ir.parse(f"func.func @f(%a: {type}, %b: {type}) {{\n {text}\n return }}")
    return evaluator_of(module.walk()[2])


def test_every_computing_op_has_an_evaluator():
    names = [name for name in REGISTRY.names("op") if name.partition(".")[0] in ("arith", "math", "index")]
    kinds = [REGISTRY.find("op", name) for name in names]
    assert len(kinds) > 100
    assert [k.name for k in kinds if not issubclass(k, ConstantLike) and not EVALUATORS.get(k.create())] == []


@pytest.mark.parametrize(
    ("name", "lhs", "rhs", "expected"),
    [
        ("arith.addi", 127, 1, -128),
        ("arith.muli", 16, 17, 16),
        ("arith.divsi", -7, 2, -3),
        ("arith.divui", -7, 2, 124),
        ("arith.floordivsi", -7, 2, -4),
        ("arith.ceildivsi", -7, -2, 4),
        ("arith.ceildivui", -1, 2, 128),
        ("arith.remsi", -7, 2, -1),
        ("arith.remsi", 7, -2, 1),
        ("arith.shrsi", -128, 7, -1),
        ("arith.shrui", -128, 7, 1),
        ("arith.maxui", -1, 5, -1),
        ("arith.maxsi", -1, 5, 5),
        ("math.ipowi", 3, 5, 243),
        ("math.ipowi", -1, -3, -1),
        ("math.ipowi", 2, -1, 0),
    ],
)
def test_bytes(name, lhs, rhs, expected):
    assert evaluator(f"{name} %a, %b : i8", "i8")(lhs % 256, rhs % 256) == expected % 256


@pytest.mark.parametrize(
    ("text", "lhs", "rhs", "outcome"),
    [
        ("arith.divui %a, %b", 1, 0, Undefined),
        ("arith.remsi %a, %b", 1, 0, Undefined),
        ("arith.divsi %a, %b", 128, 255, Undefined),
        ("math.ipowi %a, %b", 0, 255, Undefined),
        ("arith.shli %a, %b", 1, 8, Poisoned),
        ("arith.addi %a, %b overflow<nsw>", 127, 1, Poisoned),
        ("arith.subi %a, %b overflow<nuw>", 0, 1, Poisoned),
        ("arith.shli %a, %b overflow<nsw>", 64, 1, Poisoned),
        ("arith.divsi %a, %b exact", 7, 2, Poisoned),
        ("arith.shrui %a, %b exact", 3, 1, Poisoned),
    ],
)
def test_no_number(text, lhs, rhs, outcome):
    with pytest.raises(outcome):
        evaluator(f"{text} : i8", "i8")(lhs, rhs)


@seeded
@given(st.integers(0, 0xFFFF), st.integers(0, 0xFFFF))
def test_half_precision_agrees_with_numpy(lhs, rhs):
    a, b = np.array([lhs, rhs], np.uint16).view(np.float16)
    pairs = {floats.add: np.add, floats.multiply: np.multiply, floats.divide: np.divide, floats.remainder: np.fmod}
    for ours, theirs in pairs.items():
        with np.errstate(all="ignore"):
            expected = theirs(a, b)
        result = ours(F16, lhs, rhs)
        assert floats.is_nan(F16, result) if np.isnan(expected) else result == expected.view(np.uint16)


@seeded
@given(st.floats(width=32, allow_nan=False, allow_infinity=False))
def test_directed_rounding_brackets_the_value(value):
    down, up, inward = (
        F16.decode(floats.convert(F32, F16, F32.encode(value), mode)) for mode in ("downward", "upward", "toward_zero")
    )
    assert down <= value <= up
    with np.errstate(over="ignore"):
        assert up in (down, np.nextafter(np.float16(down), np.float16(math.inf)))
    assert inward == (down if value > 0 else up)


def test_wide_formats_keep_their_precision():
    one, tiny = F128.encode(1.0), F128.encode(2.0**-100)
    assert floats.subtract(F128, floats.add(F128, one, tiny), one) == tiny
    assert floats.multiply(F128, F128.largest, F128.encode(-0.0)) == F128.sign_bit


def test_multiply_add_rounds_once():
    near_one = F32.encode(1 + 2.0**-13)
    assert F32.decode(floats.multiply_add(F32, near_one, near_one, F32.encode(-1 - 2.0**-12))) == 2.0**-26


@pytest.mark.parametrize(
    ("name", "argument", "expected"),
    [
        ("log", 0.0, "-inf"),
        ("log", -1.0, "nan"),
        ("exp", 1000.0, "inf"),
        ("sinh", -1000.0, "-inf"),
        ("atanh", 1.0, "inf"),
        ("rsqrt", -0.0, "-inf"),
        ("round", -2.5, "-3.0"),
        ("roundeven", 2.5, "2.0"),
        ("ceil", -0.5, "-0.0"),
    ],
)
def test_edges_of_functions(name, argument, expected):
    assert str(F32.decode(evaluator(f"math.{name} %a : f32", "f32")(F32.encode(argument)))) == expected
