"""`--run --native`, `--benchmark` and `--emit`."""

import ctypes
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from payload_ir.native.backend import Library, object_code
from payload_ir.native.runtime.symbols import address_of

EXAMPLES = Path(__file__).parents[3] / "examples/compiling"
PAYLOAD, SCHEDULE = EXAMPLES / "column-sums.mlir", EXAMPLES / "along-rows.mlir"

MIXED = """
func.func @f(%m: memref<?x2xf32, strided<[?, 3], offset: 4>>, %at: index, %t: tensor<2xi8>)
    -> (f32, tensor<2xi8>, i1) {
  %c1 = arith.constant 1 : index
  %tenth = arith.constant 0.1 : f32
  %x = memref.load %m[%c1, %c1] : memref<?x2xf32, strided<[?, 3], offset: 4>>
  %y = arith.addf %x, %tenth : f32
  %p = arith.cmpi sgt, %at, %c1 : index
  vector.print %at : index
  return %y, %t, %p : f32, tensor<2xi8>, i1
}"""
FAULTY = """
func.func @asserts() {
  %no = arith.constant false
  vector.print %no : i1
  cf.assert %no, "not so"
  return
}
func.func @crashes() -> i64 {
  %null = llvm.mlir.zero : !llvm.ptr
  %wild = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %x = llvm.load volatile %wild : !llvm.ptr -> i64
  return %x : i64
}
func.func @spins() {
  cf.br ^again
^again:
  cf.br ^again
}"""
WEIGHTS = f"""
memref.global "private" constant @"all weights" : memref<600xi32> = dense<{list(range(600))}>
func.func @f(%at: index) -> i32 {{
  %w = memref.get_global @"all weights" : memref<600xi32>
  %x = memref.load %w[%at] : memref<600xi32>
  return %x : i32
}}"""


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / "payload.mlir").write_text(text)
        return path

    return write


def test_native_prints_what_the_machine_prints(run, file, tmp_path):
    np.savez(inputs := tmp_path / "inputs.npz", np.ones((3, 2)), 7, [1, -2])
    for words in ([], ["--seed", 5], ["--inputs", inputs]):
        expected = run(file(MIXED), "--run", "f", *words)
        assert expected[0] == 0
        assert run(file(MIXED), "--run", "f", "--native", *words) == expected


def test_a_script_may_lower_all_the_way(run):
    expected = run(PAYLOAD, "--run", "column_sums")
    lowering = ["--one-shot-bufferize=bufferize-function-boundaries", "--test-lower-to-llvm"]
    assert run(PAYLOAD, *lowering, "--run", "column_sums", "--native") == expected


@pytest.mark.parametrize(
    ("name", "output", "message"),
    [
        ("asserts", "0\n", ":5:3: error: failed assertion: not so"),
        ("crashes", "", ":8:1: error: the compiled code crashed with SIGSEGV"),
        ("spins", "", ":14:1: error: the compiled code did not finish within the time limit of 0.1 s"),
    ],
)
def test_a_failure_is_a_diagnostic(run, file, name, output, message):
    limit = ["--time-limit", 0.1] * (name == "spins")
    status, printed, errors = run(file(FAULTY), "--run", name, "--native", *limit)
    assert (status, printed) == (1, output)
    assert message in errors.splitlines()[0]


def test_a_benchmark_gives_times_and_rates(run):
    status, output, errors = run(PAYLOAD, "--transform", SCHEDULE, "--benchmark", "column_sums", "--threads", 2)
    row = r" +[\d.]+ [mu]?s ± [\d.]+% +[\d.]+ GFLOP/s  \(\d+ samples\)"
    assert (status, errors) == (0, "")
    assert re.fullmatch(rf"@column_sums\n  before{row}\n  after{row}\n  speed-up [\d.]+x\n", output)


def assembled(text):
    return object_code(
        "".join(f'module asm "{line}"\n' for line in text.replace("\\", "\\\\").replace('"', "\\22").split("\n"))
    )


@pytest.mark.parametrize("format", ["llvm-ir", "asm", "object"])
def test_what_is_emitted_holds_its_weights(run, file, tmp_path, format):
    output = tmp_path / "out"
    assert run(file(WEIGHTS), "--emit", format, "-o", output) == (0, "", "")
    code = output.read_bytes()
    if format != "object":
        code = (assembled if format == "asm" else object_code)(code.decode())
    library = Library(code, ["f"], address_of)
    assert ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_int64)(library.addresses["f"])(599) == 599


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--native"], "--native has no effect without --run"),
        (["--run", "f", "--threads", 2], "--threads has no effect without"),
        (["--run", "f", "--emit", "asm"], "choose one"),
        (["--run", "f", "--native", "--max-steps", 5], "counts no steps"),
        (["--emit", "object", "--split-input-file"], "writes one file"),
    ],
)
def test_flags_that_do_not_go_together(run, words, message):
    status, _, errors = run(PAYLOAD, *words)
    assert status == 2
    assert message in errors


@pytest.mark.parametrize(
    "words", [["--run", "column_sums", "--native"], ["--benchmark", "column_sums"], ["--emit", "asm"]]
)
def test_without_llvmlite_one_line_says_what_to_install(run, monkeypatch, words):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    status, output, errors = run(PAYLOAD, *words)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert 'pip install "transform-opt[native]"' in errors
