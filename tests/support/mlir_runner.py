"""Compiles a program with MLIR's own tools, and runs it."""

import platform
import re
import shutil
import subprocess
from pathlib import Path

OPT, RUNNER = shutil.which("mlir-opt-22"), shutil.which("mlir-runner-22")
BUFFERIZATION = "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
LOWERING = [
    "--expand-realloc",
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

# Without optimization, LLVM 22 crashes on some copies of AVX-512's mask registers.
_CPU_FLAGS = ["--mattr=-avx512f"] if platform.machine() == "x86_64" else []


class NotCompiled(Exception):
    """MLIR accepts the program, but `LOWERING` does not bring it down to LLVM."""


def printed_text(text):
    """What `@main` prints."""
    has_tensors = re.search(r"(?<!> : )tensor<", text) is not None  # other than as the types of attributes
    lowered = _run([OPT, *[BUFFERIZATION] * has_tensors, *LOWERING], text)
    if lowered.returncode:
        verified = _run([OPT], text)
        assert verified.returncode == 0, f"mlir-opt rejects the program: {verified.stderr}"
        raise NotCompiled(lowered.stderr or f"mlir-opt ended with {lowered.returncode}")
    if left := re.search(r"^ *(?:%.*? = )?(?!llvm\.)([a-z]+\.[\w.]+)", lowered.stdout, re.MULTILINE):
        raise NotCompiled(f"{left[1]} is not lowered")
    return output_of_lowered(lowered.stdout)


def output_of_lowered(text):
    """What the `@main` of a module in the llvm dialect prints."""
    lib = Path(RUNNER).resolve().parents[1] / "lib"
    libraries = f"{lib}/libmlir_c_runner_utils.so,{lib}/libmlir_runner_utils.so"
    run = _run([RUNNER, *_CPU_FLAGS, "--entry-point-result=void", f"--shared-libs={libraries}"], text)
    assert run.returncode == 0, f"mlir-runner ended with {run.returncode}: {run.stderr}"
    return run.stdout


def printed_numbers(text):
    return list(map(float, re.findall(r"[^\s(),]+", printed_text(text))))


def _run(command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)
