"""The table of reduction kinds, judged by what its ops compute."""

import math

import pytest

import interpreter
import payload_ir
from payload_ir.analysis.evaluation import evaluator_of
from payload_ir.dialects import arith
from payload_ir.dialects.arith.flags import ATOMIC_KIND
from payload_ir.dialects.arith.reductions import REDUCTION_KINDS, reduction_kind_named
from payload_ir.execution import ExecutionError, execute
from payload_ir.execution.machine.kernels import combiner_op, identity_of
from payload_ir.ir.floats import FLOAT_FORMATS
from payload_ir.ir.types import FloatType, IntegerType, f32

SMALL_FLOATS = [FloatType(keyword) for keyword, format in FLOAT_FORMATS.items() if format.width <= 8]
SMALL_INTEGERS = [IntegerType(width) for width in (1, 2, 8)]


@pytest.mark.parametrize("kind", REDUCTION_KINDS, ids=lambda kind: kind.atomic_name)
def test_the_neutral_element_changes_no_number(kind):
    is_float = issubclass(kind.op, arith.FloatBinary)
    for type in SMALL_FLOATS if is_float else SMALL_INTEGERS:
        assert reduction_kind_named(kind.vector_name, type) is reduction_kind_named(kind.atomic_name, type) is kind
        if kind.neutral(type) is None:
            assert (kind.atomic_name, str(type)) == ("addf", "f8E8M0FNU")  # which has no zero
            continue
        neutral, step = identity_of(kind.atomic_name, type), evaluator_of(combiner_op(kind.atomic_name, type))
        for bits in range(1 << type.width):
            if not is_float:
                assert step(neutral, bits) == bits, type
            elif not math.isnan(number := type.format.decode(bits)):
                assert type.format.decode(step(neutral, bits)) == number, type


def test_the_atomic_names_are_those_of_the_enum():
    for kind in REDUCTION_KINDS:
        assert ATOMIC_KIND.decode(ATOMIC_KIND.encode(kind.atomic_name)) == kind.atomic_name


@pytest.mark.parametrize(
    ("name", "flags", "bits"),
    [
        ("addf", (), 0),
        ("maxnumf", (), 0xFFC00000),
        ("minnumf", (), 0x7FC00000),
        ("maxnumf", ("nnan",), 0xFF800000),
        ("maxnumf", ("nnan", "ninf"), 0xFF7FFFFF),
        ("minimumf", ("ninf",), 0x7F7FFFFF),
    ],
)
def test_the_neutral_element_keeps_to_fast_math_flags(name, flags, bits):
    assert f32.format.encode(reduction_kind_named(name, f32).neutral(f32, flags)) == bits


def test_a_maximum_without_infinity_is_the_same_when_run_and_when_lowered():
    module = payload_ir.parse("""
        func.func @f() -> f32 {
          %x = arith.constant -2.0 : f8E4M3FN
          %max = affine.parallel (%i) = (0) to (2) reduce ("maximumf") -> f8E4M3FN { affine.yield %x : f8E4M3FN }
          %wide = arith.extf %max : f8E4M3FN to f32
          return %wide : f32
        }""")
    assert execute(module, "f").results == [-2.0]
    session = interpreter.Session(module)
    session.apply("apply_registered_pass", session.root, pass_name="lower-affine")
    assert "affine.parallel" not in str(module)
    assert execute(module, "f").results == [-2.0]


def test_a_masked_maximum_ignores_the_lanes_that_are_off():
    module = payload_ir.parse("""
        func.func @f() -> f32 {
          %v = arith.constant dense<[-3.0, 5.0, -2.0]> : vector<3xf32>
          %m = arith.constant dense<[true, false, true]> : vector<3xi1>
          %max = vector.mask %m { vector.reduction <maximumf>, %v : vector<3xf32> into f32 } : vector<3xi1> -> f32
          return %max : f32
        }""")
    assert execute(module, "f").results == [-2.0]


def test_an_integer_kind_is_not_run_on_floats():
    module = payload_ir.parse("""
        func.func @f() -> f32 {
          %v = arith.constant dense<[-3.0, -2.0]> : vector<2xf32>
          %acc = arith.constant -4.0 : f32
          %max = vector.multi_reduction <maxsi>, %v, %acc [0] : vector<2xf32> to f32
          return %max : f32
        }""")
    with pytest.raises(ExecutionError, match="'f32' can't be reduced by 'maxsi'"):
        execute(module, "f")
