"""Each expansion gives the bits that its op gives, at the values where it could go wrong."""

from itertools import product
from math import inf, nan

import pytest

from payload_ir import execute, parse
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.types import FloatType
from tests.support.passes import after

EVERYTHING = {"include-bf16": "true", "include-f8e8m0": "true", "include-f4e2m1": "true"}

SPECIAL = [0.0, -0.0, 1.0, -2.0, inf, -inf, nan]
TIES = [0.25, 0.75, 1.25, 1.5, 1.75, 2.5, 3.5, 5.0, 7.0, 1 + 2**-8, 1 + 3 * 2**-8, 2.0**-127, 1.5 * 2**-127, 3.4e38]
HARD = SPECIAL + [sign * tie * nudge for tie in TIES for sign in (1, -1) for nudge in (1, 1 - 2**-23, 1 + 2**-23)]


def constant(numbers, type):
    if type.startswith(("f", "bf")):
        numbers = [hex(FloatType(type).format.encode(float(number))) for number in numbers]
    return f"arith.constant dense<[{', '.join(map(str, numbers))}]> : vector<{len(numbers)}x{type}>"


def assert_expands(name, body, type):
    module = parse(f"func.func @f() -> {type} {{\n{body}\nreturn %r : {type} }}")
    expanded = after(module, "arith-expand", **EVERYTHING)
    assert not [op for op in expanded.walk() if op.name == name and not is_between_usual_floats(op)]
    old, new = (execute(each, "f").ending.results[0] for each in (module, expanded))
    assert spelled(new) == spelled(old)


def is_between_usual_floats(op):
    types = {str(value.type.element) for value in (*op.operands, *op.results)}
    return op.name in ("arith.extf", "arith.truncf") and types <= {"f16", "f32", "f64"}


def spelled(contents):
    """Tells the zeros apart, but not the NaNs."""
    decode = contents.number.format.decode if isinstance(contents.number, FloatType) else int
    return [(repr(decode(int(bits))), flaw) for bits, flaw in contents.cells[["bits", "flaw"]].tolist()]


def assert_binary_expands(name, pairs, element):
    lhs, rhs = zip(*pairs, strict=True)
    type = f"vector<{len(lhs)}x{element}>"
    body = f"%a = {constant(lhs, element)}\n%b = {constant(rhs, element)}\n%r = {name} %a, %b : {type}"
    assert_expands(name, body, type)


@pytest.mark.parametrize("op", ["ceildivsi", "ceildivui", "floordivsi", "maxsi", "maxui", "minsi", "minui"])
def test_all_small_integers(op):
    pairs = [pair for pair in product(range(-8, 8), repeat=2) if pair[1] and pair != (-8, -1)]
    assert_binary_expands(f"arith.{op}", pairs, "i4")


@pytest.mark.parametrize("op", ["maximumf", "minimumf", "maxnumf", "minnumf"])
def test_zeros_and_nans(op):
    either_zero_will_do = "num" in op
    pairs = [pair for pair in product(SPECIAL, repeat=2) if any(pair) or not either_zero_will_do]
    assert_binary_expands(f"arith.{op}", pairs, "f32")


@pytest.mark.parametrize(
    ("source", "target", "rounding"),
    [
        ("f32", "bf16", ""),
        *product(["f16", "f32", "f64"], ["f8E8M0FNU"], ["", "toward_zero"]),
        *product(["f16", "f32", "f64"], ["f4E2M1FN"], [""]),
    ],
)
def test_truncation(source, target, rounding):
    old, new = (f"vector<{len(HARD)}x{element}>" for element in (source, target))
    body = f"%a = {constant(HARD, source)}\n%r = arith.truncf %a {rounding} : {old} to {new}"
    assert_expands("arith.truncf", body, new)


@pytest.mark.parametrize(("source", "target"), list(product(["bf16", "f8E8M0FNU", "f4E2M1FN"], ["f32", "f64"])))
def test_extension(source, target):
    old, new = (f"vector<{len(HARD)}x{element}>" for element in (source, target))
    assert_expands("arith.extf", f"%a = {constant(HARD, source)}\n%r = arith.extf %a : {old} to {new}", new)


@pytest.mark.parametrize(
    ("name", "source", "target"), [("arith.scaling_extf", "f4E2M1FN", "f32"), ("arith.scaling_truncf", "f32", "f16")]
)
def test_scaling(name, source, target):
    old, scale, new = (f"vector<3x{element}>" for element in (source, "f16", target))
    operands = f"%a = {constant([1.5, -3, 6], source)}\n%s = {constant([1.75, 0.3, 8], 'f16')}"
    assert_expands(name, f"{operands}\n%r = {name} %a, %s : {old}, {scale} to {new}", new)


def test_another_rounding_mode_is_refused():
    module = parse("func.func @f(%a: f32) -> bf16 { %r = arith.truncf %a upward : f32 to bf16\n return %r : bf16 }")
    with pytest.raises(DiagnosticError, match="rounding mode 'upward'"):
        after(module, "arith-expand", **EVERYTHING)
