"""The kernels that are timed are vectorized, and right."""

import shutil

import pytest

from benchmarks.native import compare, leaky_relu, matmul, scheduled


@pytest.mark.parametrize("case", [matmul(32), leaky_relu(64)], ids=lambda case: case.name)
def test_a_kernel_is_checked_and_timed(case, capsys):
    assert "vector.store" in str(scheduled(case))
    compare(case, shutil.which("mlir-opt-22"), seconds_each=0)
    assert capsys.readouterr().out.startswith(f"| {case.name} {case.size} |")
