"""MLIR text, read and printed."""
