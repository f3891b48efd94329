"""The `transform.test_*` ops, with which MLIR's own handle tests, and yours, provoke each rule."""
