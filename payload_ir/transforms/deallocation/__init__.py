"""Freeing every heap buffer exactly once: our own transform, starting in `driver`, and the passes of MLIR 22."""
