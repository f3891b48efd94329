"""Types and attributes, one at a time: how they print, and why they are refused."""

import re
import subprocess

import pytest

from payload_ir import DiagnosticError, parse
from payload_ir.syntax.printer import print_op
from tests.support.markers import needs_mlir_opt

SPELLINGS = {
    "255 : i8": "-1 : i8",
    "0xFF : ui8": "255 : ui8",
    "- 5": "-5 : i64",
    "1 : i1": "true",
    "0.1 : f32": "1.000000e-01 : f32",
    "0.123456789 : f32": "0.123456791 : f32",
    "16777216.0 : f32": "0x4B800000 : f32",
    "-0.0 : f8E5M2FNUZ": "0.000000e+00 : f8E5M2FNUZ",
    "0x7FC00001 : f32": "0x7FC00001 : f32",
    "1.0e400": "0x7FF0000000000000 : f64",
    "0.1 : f80": "0.100000000000000005551 : f80",
    '"\\ff\\t" : none': '"\\FF\\09"',
    "{b, a = unit}": "{a, b}",
    "tensor<0xf32>": "tensor<0xf32>",
    "tensor <4 x ? // rows\n x f32>": "tensor<4x?xf32>",
    "memref<4xf32, affine_map<(i) -> (i)>, 0>": "memref<4xf32>",
    "memref<*xi8, 3 : i32>": "memref<*xi8, 3 : i32>",
    "() -> (() -> i1)": "() -> (() -> i1)",
    "strided<[-1, ?], offset: 0>": "strided<[-1, ?]>",
    "dense<[7, 7]> : vector<2xi4>": "dense<7> : vector<2xi4>",
    "dense<[[], []]> : tensor<2x0xi1>": "dense<> : tensor<2x0xi1>",
    "dense<[1, // one\n 2]> : tensor<2xindex>": "dense<[1, 2]> : tensor<2xindex>",
    'dense<"0x05"> : tensor<3xi1>': "dense<[true, false, true]> : tensor<3xi1>",
    f"dense<[{'true, ' * 100}false]> : tensor<101xi1>": f'dense<"0x{"FF" * 12}0F"> : tensor<101xi1>',
    'dense<["a", "a"]> : tensor<2x!x.y>': 'dense<"a"> : tensor<2x!x.y>',
    "dense<0> : tensor<999999999x999999999xi8>": "dense<0> : tensor<999999999x999999999xi8>",
    "sparse<> : tensor<2xf32>": "sparse<> : tensor<2xf32>",
    "sparse<[1], [2.0]> : tensor<2xf32>": "sparse<1, 2.000000e+00> : tensor<2xf32>",
    "affine_map<(i, mod) -> (2 + mod + i, i - i floordiv 4 * 4)>": "affine_map<(d0, d1) -> (d0 + d1 + 2, d0 mod 4)>",
    "affine_set<() : ()>": "affine_set<() : (0 == 0)>",
    'loc(fused["a", unknown, fused["a"]])': 'loc("a")',
    "!x<y<(i1) -> i1>>": "!x.y<(i1) -> i1>",
    "#x<a b> : i1": "#x<a b> : i1",
}

REFUSALS = {
    "256 : i8": "integer constant out of range",
    "128 : si8": "integer constant out of range",
    "-1 : ui8": "negative integer literal not valid",
    "1 : f32": "unexpected decimal integer literal",
    "1.0 : i32": "floating point value not valid",
    "0x10000 : f16": "hexadecimal float constant out of range",
    "i16777216": "integer bitwidth is limited",
    "tensor<4f32>": "expected 'x' in dimension list",
    "tensor<4xtensor<f32>>": "invalid tensor element type",
    "tensor<*xf32, 1>": "cannot apply encoding to unranked tensor",
    "vector<0xf32>": "vector types must have positive constant sizes",
    "vector<2xcomplex<f32>>": "failed to verify 'elementType'",
    "complex<index>": "invalid element type for complex",
    "memref<2xtuple<>>": "invalid memref element type",
    "memref<2xf32, strided<[1, 1]>>": "expected the number of strides to match the rank",
    "memref<2xf32, affine_map<() -> (0)>>": "memref layout mismatch",
    "memref<2xf32, 1, 2>": "multiple memory spaces",
    "memref<2xf32, [1]>": "unsupported memory space",
    "array<i3: 1>": "bitwidth must be a multiple of 8",
    "dense<[1, 2]> : tensor<3xi8>": "does not match type",
    "dense<[[1], 2]> : tensor<2x1xi8>": "ranks are not consistent",
    "dense<1> : tensor<?xi8>": "must have static shape",
    "dense<> : tensor<1xi8>": "parsed zero elements",
    'dense<"0x010203"> : tensor<2xi8>': "hex data size is invalid",
    "sparse<[[2]], [1]> : tensor<2xi8>": "sparse index #0 is not contained",
    "affine_map<(i, j) -> (i * j)>": "non-affine expression",
    "affine_map<(i, i) -> (i)>": "redefinition of identifier 'i'",
    "affine_map<(i) -> (j)>": "use of undeclared identifier",
    "{a, a}": "duplicate key 'a'",
    "[distinct[0]<1>, distinct[0]<2>]": "does not match previous definition",
    "#missing": "undefined symbol alias id 'missing'",
    "#x<(]>": "unbalanced",
}


def holder(term):
    return f'"x.holder"() {{a = [{term}, 0]}} : () -> ()\n'


def read(term):
    return parse(holder(term), allow_unregistered=True).contents.first.attributes["a"].items[0]


def mlir_opt(text, *flags):
    command = ["mlir-opt-22", "--allow-unregistered-dialect", *flags]
    return subprocess.run(command, input=text, text=True, capture_output=True, check=False)


@pytest.mark.parametrize(("written", "printed"), SPELLINGS.items())
def test_spelling(written, printed):
    assert str(read(written)) == printed


@pytest.mark.parametrize(("written", "reason"), REFUSALS.items())
def test_refusal(written, reason):
    with pytest.raises(DiagnosticError, match=re.escape(reason)):
        read(written)


@needs_mlir_opt
def test_mlir_opt_prints_the_same():
    text = "".join(map(holder, SPELLINGS))
    assert str(parse(text, allow_unregistered=True)).strip() == mlir_opt(text).stdout.strip()


@needs_mlir_opt
def test_mlir_opt_refuses_for_the_same_reasons():
    output = mlir_opt("// -----\n".join(map(holder, REFUSALS)), "--split-input-file").stderr
    errors = re.findall("error: (.*)", output)
    assert [reason for reason, error in zip(REFUSALS.values(), errors, strict=True) if reason not in error] == []


def test_an_error_points_at_the_faulty_part():
    with pytest.raises(DiagnosticError, match=":3:5: error: integer constant out of range"):
        read("dense<[\n 1,\n 2, 300]> : tensor<3xi8>")


def test_a_remembered_text_does_not_hide_the_type_after_it():
    first, second = read("[#x.y, #x.y : i8]").items
    assert (str(first), str(second)) == ("#x.y", "#x.y : i8")


def test_an_alias_inside_an_unknown_attribute_is_written_out():
    module = parse("#m = affine_map<(i) -> (i)>\n" + holder("#x.y<{order = #m}>"), allow_unregistered=True)
    assert "#x.y<{order = affine_map<(d0) -> (d0)>}>" in str(module)


def test_an_unknown_dialect_names_the_flag():
    with pytest.raises(DiagnosticError, match="--allow-unregistered-dialect"):
        parse("func.func private @f(!x.y)")


def test_a_missing_location_alias_does_not_hide_the_fault_that_lost_it():
    use = '"x.y"() : () -> () loc(#a)\n'
    with pytest.raises(DiagnosticError, match=":1:24: error: operation location alias was never defined"):
        parse(use, allow_unregistered=True)
    with pytest.raises(DiagnosticError, match=":2:1: error: custom op 'a' is unknown"):
        parse(use + "a = loc(unknown)", allow_unregistered=True)


def test_an_argument_attribute_takes_an_alias_only_from_another_use():
    once, twice = "affine_map<(d0) -> (d0 + 1)>", "affine_map<(d0) -> (d0 + 2)>"
    text = f"func.func @f(%a: i1 {{x.a = {once}, x.b = {twice}}}) {{ {holder(twice)} return }}"
    assert f"{{x.a = {once}, x.b = #map}}" in str(parse(text, allow_unregistered=True))


def test_regions_can_be_left_out():
    assert print_op(parse("func.func @f() { return }").contents.first, skip_regions=True) == "func.func @f() {...}"
