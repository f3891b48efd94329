"""Marks for tests that need a tool which may not be installed."""

import pytest

from tests.support.mlir_runner import OPT, RUNNER

needs_mlir_opt = pytest.mark.skipif(not OPT, reason="mlir-opt-22 is not installed")
needs_mlir_runner = pytest.mark.skipif(not (OPT and RUNNER), reason="mlir-opt-22 or mlir-runner-22 is not installed")
