"""The machine computes what LLVM does for the llvm ops that payloads mix with other dialects."""

import numpy as np
import pytest

import payload_ir

F, I, B = "vector<4xf32>", "vector<4xi16>", "vector<4xi1>"  # noqa: E741
TYPES = {"%x": F, "%y": F, "%i": I, "%j": I, "%s": "f32", "%n": "i32", "%m": B, "%length": "i32", "%k": "i16"}


def intrinsics(names, operands, result, attributes=""):
    types = ", ".join(TYPES[name] for name in operands.split(", "))
    return [(f'"llvm.intr.{name}"({operands}) {attributes} : ({types}) -> {result}', result) for name in names.split()]


LINES = [
    *intrinsics("fabs ceil floor trunc round roundeven rint nearbyint sqrt exp exp2 exp10 log log2 log10", "%x", F),
    *intrinsics("sin cos tan asin acos atan sinh cosh tanh", "%x", F),
    *intrinsics("pow atan2 copysign maxnum minnum maximum minimum", "%x, %y", F),
    *intrinsics("fma fmuladd", "%x, %y, %x", F),
    *intrinsics("powi", "%x, %n", F),
    *intrinsics("ctpop bitreverse bswap", "%i", I),
    *intrinsics("smax smin umax umin", "%i, %j", I),
    *intrinsics("sadd.sat uadd.sat ssub.sat usub.sat", "%i, %j", I),
    *intrinsics("expect", "%k, %k", "i16"),
    *intrinsics("get.active.lane.mask", "%length, %n", B),
    *intrinsics("matrix.transpose", "%x", F, "{rows = 2 : i32, columns = 2 : i32}"),
    *intrinsics("matrix.multiply", "%x, %y", F, "{lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32}"),
    *intrinsics("fshl fshr", "%i, %j, %i", I),
    *intrinsics("abs", "%i", I, "{is_int_min_poison = false}"),
    *intrinsics("ctlz cttz", "%i", I, "{is_zero_poison = false}"),
    *intrinsics(
        " ".join(f"vector.reduce.{it}" for it in ["add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin"]),
        "%i",
        "i16",
    ),
    *intrinsics(" ".join(f"vector.reduce.f{it}" for it in ("max", "min", "maximum", "minimum")), "%x", "f32"),
    *intrinsics("vector.reduce.fadd vector.reduce.fmul", "%s, %x", "f32"),
    *[
        (f"llvm.{name} %i, %j : {I}", I)
        for name in ["add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "and", "or", "xor", "shl", "lshr", "ashr"]
    ],
    *[(f"llvm.{name} %x, %y : {F}", F) for name in ("fadd", "fsub", "fmul", "fdiv", "frem")],
    *[(f"llvm.{name} %i : {I} to {F}", F) for name in ("sitofp", "uitofp")],
    (f"llvm.fneg %x : {F}", F),
    (f'llvm.icmp "ult" %i, %j : {I}', B),
    (f'llvm.fcmp "oge" %x, %y : {F}', B),
    (f"llvm.mlir.constant(dense<[1, 2, 3, -4]> : {I}) : {I}", I),
    ("llvm.mlir.constant(-7 : index) : i16", "i16"),
    (f"llvm.mlir.zero : {F}", F),
]


def predicated(names, operands, result):
    return intrinsics(" ".join(f"vp.{name}" for name in names.split()), f"{operands}, %m, %length", result)


ON_ACTIVE_LANES = [
    *predicated("add sub mul sdiv udiv srem urem and or xor shl lshr ashr smax smin umax umin", "%i, %j", I),
    *predicated("fadd fsub fmul fdiv frem", "%x, %y", F),
    *predicated("fneg", "%x", F),
    *predicated("fma fmuladd", "%x, %y, %x", F),
    *predicated("trunc", "%i", "vector<4xi8>"),
    *predicated("zext sext", "%i", "vector<4xi32>"),
    *predicated("fptrunc", "%x", "vector<4xf16>"),
    *predicated("fpext", "%x", "vector<4xf64>"),
    *predicated("fptoui fptosi", "%y", I),
    *predicated("uitofp sitofp", "%i", F),
]
LINES += [
    *predicated("reduce.add reduce.mul reduce.and reduce.or reduce.xor", "%k, %j", "i16"),
    *predicated("reduce.smax reduce.smin reduce.umax reduce.umin", "%k, %i", "i16"),
    *predicated("reduce.fadd reduce.fmul reduce.fmax reduce.fmin", "%s, %x", "f32"),
    *intrinsics("vp.merge", "%m, %x, %y, %length", F),
]
SELECT = intrinsics("vp.select", "%m, %x, %y, %length", F)
ARGUMENTS = np.float32([0.5, -0.75, 2.5, 3]), np.float32([2, -3, 2.5, 0.5]), np.int16([0, -5, 300, 77]), [3, 9, 1, 15]


def function(lines):
    types = ", ".join(type for _, type in lines)
    body = "\n".join(f"%r{at} = {line}" for at, (line, _) in enumerate(lines))
    return payload_ir.parse(f"""
    func.func @f(%x: {F}, %y: {F}, %i: {I}, %j: {I}, %s: f32, %n: i32) -> ({types}) {{
      %m = arith.constant dense<[true, false, true, true]> : {B}
      %length = arith.constant 3 : i32
      %k = arith.constant 7 : i16
      {body}
      return {", ".join(f"%r{at}" for at in range(len(lines)))} : {types}
    }}""")


@pytest.mark.parametrize(("lines", "lanes"), [(LINES, ...), (ON_ACTIVE_LANES, [0, 2]), (SELECT * 2, [0, 1, 2])])
def test_the_machine_agrees_with_compiled_code(lines, lanes):
    module, arguments = function(lines), (*ARGUMENTS[:3], np.int16(ARGUMENTS[3]), 1.5, -2)
    results = zip(
        payload_ir.execute(module, "f", *arguments).results, payload_ir.jit(module, "f")(*arguments), strict=True
    )
    for (line, _), (ours, llvms) in zip(lines, results, strict=True):
        np.testing.assert_allclose(np.ma.filled(ours, 99)[lanes], np.asarray(llvms)[lanes], 1e-6, err_msg=line)


@pytest.mark.parametrize(
    ("lines", "poisoned"),
    [
        (intrinsics("ctlz", "%i", I, "{is_zero_poison = true}"), [True, False, False, False]),
        ([(f"llvm.or disjoint %i, %j : {I}", I)], [False, True, False, True]),
        ([(f"llvm.sub %i, %j overflow<nuw> : {I}", I)], [True, False, False, False]),
        (predicated("sdiv", "%j, %j", I), [False, True, False, True]),
        (SELECT, [False, False, False, True]),
        ([(f"llvm.mlir.poison : {I}", I)], [True] * 4),
    ],
)
def test_poison(lines, poisoned):
    (result,) = payload_ir.execute(function(lines), "f", *ARGUMENTS, 0, 0).results
    assert list(result.mask) == poisoned
