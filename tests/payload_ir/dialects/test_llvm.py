import subprocess
from pathlib import Path

import pytest

import payload_ir
from payload_ir.syntax.printer import print_op
from tests.support.markers import needs_mlir_opt

EVERY_OP = Path(__file__).with_name("llvm.mlir")
PARAMETERS = "%i: i64, %s: !llvm.struct<(ptr, i64)>, %v: !v, %m: vector<4xi1>, %n: i32"


@needs_mlir_opt
@pytest.mark.parametrize("generic", [False, True])
def test_every_op_prints_as_in_mlir_opt(generic):
    command = ["mlir-opt-22", EVERY_OP, *["--mlir-print-op-generic"] * generic]
    expected = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert print_op(payload_ir.load(EVERY_OP), generic=generic).strip() == expected.strip()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("llvm.sext %i : i64 to i32", "expected 'i32' to be wider"),
        ("llvm.bitcast %i : i64 to f32", "as many bits"),
        ("llvm.fptosi %i : i64 to i32", "cannot convert 'i64' to 'i32'"),
        ("llvm.extractvalue %s[2] : !llvm.struct<(ptr, i64)>", "position out of bounds"),
        ("llvm.insertvalue %i, %s[0] : !llvm.struct<(ptr, i64)>", "'!llvm.ptr'"),
        ("llvm.call @f(%i) : (i64) -> ()", "type mismatch"),
        ("llvm.mlir.addressof @g : !llvm.ptr", "must reference a global"),
        ("llvm.mlir.constant(1 : index) : index", "LLVM dialect-compatible"),
        ('llvm.mlir.zero : !llvm.struct<"node", (i8)>', "named LLVM structs are not supported"),
        ('"llvm.intr.vp.fadd"(%v, %v, %m, %n) : (!v, !v, vector<4xi1>, i32) -> !v', "cannot make"),
        ('"llvm.intr.vp.sext"(%v, %m, %n) : (!v, vector<4xi1>, i32) -> vector<2xi16>', "as many lanes"),
        ("llvm.intr.matrix.transpose %v {rows = 3 : i32, columns = 2 : i32} : !v into !v", "a 3x2 matrix"),
        ("llvm.intr.smax(%i) : (i64) -> i64", "expected 2 operands"),
    ],
)
def test_invalid_ops_are_errors_on_their_line(line, message):
    with pytest.raises(payload_ir.DiagnosticError, match=message) as caught:
        payload_ir.parse(f"!v = vector<4xi8> llvm.func @f({PARAMETERS}) {{\n{line}\nllvm.return\n}}")
    assert caught.value.diagnostics[0].location.line == 2
