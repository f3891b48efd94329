"""MLIR's IR in Python: read it, inspect it, rewrite it, print it."""
