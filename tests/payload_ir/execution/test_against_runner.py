"""The machine prints what compiled code prints."""

import shutil
import subprocess
from pathlib import Path

import pytest

from payload_ir import execute, load

RUNNER = shutil.which("mlir-runner-22")
LOWER = [
    *("mlir-opt-22", "--convert-vector-to-scf=full-unroll", "--expand-strided-metadata", "--lower-affine"),
    *("--convert-scf-to-cf", "--convert-vector-to-llvm", "--convert-to-llvm", "--reconcile-unrealized-casts"),
]


@pytest.mark.skipif(not RUNNER or not shutil.which(LOWER[0]), reason="MLIR 22's tools are not installed")
def test_the_output_is_that_of_mlir_runner():
    program = Path(__file__).with_name("program.mlir")
    runtime = Path(RUNNER).resolve().parents[1] / "lib/libmlir_c_runner_utils.so"
    if not runtime.exists():
        pytest.skip("MLIR's runtime library is not installed")
    lowered = subprocess.run([*LOWER, program], capture_output=True, text=True, check=True).stdout
    command = [RUNNER, "--entry-point-result=void", f"--shared-libs={runtime}"]
    expected = subprocess.run(command, input=lowered, capture_output=True, text=True, check=True).stdout
    assert execute(load(program), "main").printed == expected
