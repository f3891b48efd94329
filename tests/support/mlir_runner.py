"""Compiles a program with MLIR's own tools, and runs it."""

import re
import shutil
import subprocess
from pathlib import Path

OPT, RUNNER = shutil.which("mlir-opt-22"), shutil.which("mlir-runner-22")
LOWERING = [
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--scf-forall-to-for",
    "--lower-vector-multi-reduction",
    "--lower-vector-mask",
    "--convert-vector-to-scf=full-unroll",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def printed_text(text):
    """What `@main` prints."""
    library = Path(RUNNER).resolve().parents[1] / "lib/libmlir_c_runner_utils.so"
    for command in ([OPT, *LOWERING], [RUNNER, "--entry-point-result=void", f"--shared-libs={library}"]):
        run = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)
        assert run.returncode == 0, f"{Path(command[0]).name} ended with {run.returncode}: {run.stderr}"
        text = run.stdout
    return text


def printed_numbers(text):
    return list(map(float, re.findall(r"[^\s(),]+", printed_text(text))))
