"""Measures transform-opt beside mlir-opt and xdsl-opt. Run `python -m benchmarks` from the root of the repository."""
