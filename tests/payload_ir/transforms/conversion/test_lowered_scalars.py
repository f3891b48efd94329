"""Lowered arith, math and index ops compute what the reference machine does, at values where they could go wrong."""

from itertools import product
from math import inf, nan

import pytest

from payload_ir import execute, parse
from payload_ir.ir.types import FloatType
from tests.support.lowering import RUNTIME, assert_prints_alike, printing
from tests.support.markers import needs_mlir_runner
from tests.support.mlir_runner import printed_text
from tests.support.passes import after

pytestmark = needs_mlir_runner

FLOATS = [0.0, -0.0, 0.5, -1.5, 2.5, 1e-7, -3.0, inf, -inf, nan]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
ROUNDINGS = ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"]


def integers(width):
    return [0, 1, -1, 2, -7, 2 ** (width - 1) - 1, -(2 ** (width - 1))]


def literal(number, type):
    return hex(FloatType(type).format.encode(float(number))) if "f" in type else str(number)


def module_of(types, rows, cases):
    """Prints, for each row of `%a`, `%b` and `%c`, the `%r` of each case. A case is its ops and the type of `%r`."""
    tables, loads = [], []
    for name, type, column in zip("abc", types, zip(*rows, strict=True), strict=False):
        table = f"memref<{len(rows)}x{type}>"
        tables.append(f"memref.global @{name} : {table} = dense<[{', '.join(literal(n, type) for n in column)}]>")
        loads.append(f"%{name}s = memref.get_global @{name} : {table}\n%{name} = memref.load %{name}s[%row] : {table}")
    blocks = [f"scf.execute_region {{\n{ops}\n{printing('%r', type)}\nscf.yield }}" for ops, type in cases]
    main = ["func.func @main() {", f"affine.for %row = 0 to {len(rows)} {{", *loads, *blocks, "}", "return }"]
    return parse("\n".join([RUNTIME, *tables, *main]))


def named(names, operands, type):
    return [(f"%r = {name} {operands} : {type}", type) for name in names.split()]


def with_prefix(prefix, names):
    return " ".join(prefix + name for name in names.split())


@pytest.mark.parametrize(("type", "width"), [("i8", 8), ("i64", 64)])
def test_integer_ops(type, width):
    rows = [(a, b) for a, b in product(integers(width), repeat=2) if b and (a, b) != (-(2 ** (width - 1)), -1) and a]
    names = (
        "addi subi muli divsi divui remsi remui ceildivsi ceildivui floordivsi andi ori xori maxsi maxui minsi minui"
    )
    cases = named(with_prefix("arith.", names) + " math.ipowi", "%a, %b", type)
    cases += named("math.absi math.ctlz math.cttz math.ctpop", "%a", type)
    cases += [(f"%r = arith.cmpi {predicate}, %a, %b : {type}", "i1") for predicate in PREDICATES]
    cases += [(f"%low, %r = arith.{name}_extended %a, %b : {type}", type) for name in ("mulsi", "mului")]
    cases += [(f"%sum, %r = arith.addui_extended %a, %b : {type}, i1", "i1")]
    cases += [(f"%r = arith.{name} %a : {type} to index", "index") for name in ("index_cast", "index_castui")]
    cases += [(f"%r = arith.{name} %a : {type} to f32", "f32") for name in ("sitofp", "uitofp")]
    assert_prints_alike(module_of([type] * 2, rows, cases))


def test_index_ops():
    rows = [(a, b) for a, b in product([*integers(64), 1 - 2**63], repeat=2) if b and (a, b) != (-(2**63), -1)]
    names = "add sub mul divs divu rems remu ceildivs ceildivu floordivs and or xor maxs maxu mins minu"
    cases = [(f"%r = index.{name} %a, %b", "index") for name in names.split()]
    cases += [(f"%n = index.constant 5\n%r = index.{name} %a, %n", "index") for name in ("shl", "shrs", "shru")]
    cases += [("%r = index.cmp ult(%a, %b)", "i1"), ("%r = index.casts %a : index to i8", "i8")]
    assert_prints_alike(module_of(["index"] * 2, rows, [*cases, ("%r = index.sizeof", "index")]))


@pytest.mark.parametrize("type", ["f16", "f64"])
def test_exact_float_ops(type):
    binary = with_prefix("arith.", "addf subf mulf divf remf maximumf minimumf") + " math.copysign"
    cases = named(binary, "%a, %b", type) + named("math.fma", "%a, %b, %b", type)
    cases += named("arith.negf " + with_prefix("math.", "absf ceil floor trunc round roundeven sqrt"), "%a", type)
    cases += [(f"%r = math.{name} %a : {type}", "i1") for name in ("isnan", "isinf", "isfinite", "isnormal")]
    cases += [(f"%r = arith.cmpf {each}, %a, %b : {type}", "i1") for each in ("false", "oeq", "ult", "uno", "true")]
    cases += [(f"%two = arith.constant 2.0 : {type}\n%r = math.clampf %a to [%b, %two] : {type}", type)]
    assert_prints_alike(module_of([type] * 2, list(product(FLOATS, FLOATS[1::2])), cases))


@pytest.mark.parametrize("type", ["f32", "f64"])
def test_transcendental_ops(type):
    names = "rsqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
    cases = named(with_prefix("math.", f"{names} erf erfc"), "%a", type) + named("math.powf math.atan2", "%a, %b", type)
    cases += [(f"%sin, %r = math.sincos %a : {type}", type), (f"%r = math.fpowi %a, %c : {type}, i64", type)]
    rows = [(a, b, c) for a in FLOATS for b, c in [(2.0, -3), (-0.5, 2**60 + 1)]]
    assert_prints_alike(module_of([type, type, "i64"], rows, cases), rtol=1e-5)


def test_rounding_modes():
    near = [1 + 2**-11, 1 + 3 * 2**-11, 1 + 2**-12, 1 + 3 * 2**-12, 2.0**-25, 2.0**-30, 65519.0, 65520.0, 1e9]
    rows = [(number,) for number in FLOATS + near + [-each for each in near]]
    cases = [
        (f"%h = arith.truncf %a {mode} : f32 to f16\n%r = arith.extf %h : f16 to f32", "f32") for mode in ROUNDINGS
    ]
    assert_prints_alike(module_of(["f32"], rows, cases))


def test_scaled_tiny_floats():
    ops = (
        "%t = arith.scaling_truncf %a, %b : f32, f32 to f4E2M1FN\n%r = arith.scaling_extf %t, %b : f4E2M1FN, f32 to f32"
    )
    assert_prints_alike(module_of(["f32"] * 2, [(3.0, 2.0), (-0.7, 0.25), (100.0, 4.0)], [(ops, "f32")]))


def test_vectors_of_two_dimensions():
    """mlir-opt lowers the vector ops and the rest."""
    ints, floats, flags = "vector<2x3xi8>", "vector<2x3xf32>", "vector<2x3xi1>"
    module = parse(f"""
        func.func @f(%a: {ints}, %b: {ints}) {{
          %sum, %carry = arith.addui_extended %a, %b : {ints}, {flags}
          %low, %high = arith.mulsi_extended %a, %b : {ints}
          %chosen = arith.select %carry, %high, %low : {flags}, {ints}
          %quotient = arith.floordivsi %chosen, %b : {ints}
          %float = arith.sitofp %quotient : {ints} to {floats}
          %sin, %cos = math.sincos %float : {floats}
          %erf = math.erf %cos : {floats}
          vector.print %sum : {ints}
          vector.print %quotient : {ints}
          vector.print %erf : {floats}
          return
        }}
        func.func @main() {{
          %a = arith.constant dense<[[-100, 7, 127], [-1, 50, 3]]> : {ints}
          %b = arith.constant dense<[[-90, 3, 2], [1, -7, 5]]> : {ints}
          call @f(%a, %b) : ({ints}, {ints}) -> ()
          return
        }}""")
    lowered = after(module, "convert-math-to-llvm", "convert-math-to-libm", "convert-arith-to-llvm")
    assert not {"arith", "math"} & {op.dialect for op in lowered.walk()}
    assert printed_text(str(lowered)) == execute(module, "main").printed
