"""Marks for tests that need a tool which may not be installed."""

import shutil

import pytest

needs_mlir_opt = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="mlir-opt-22 is not installed")
