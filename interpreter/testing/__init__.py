"""Support for tests that are written as `.mlir` files."""
