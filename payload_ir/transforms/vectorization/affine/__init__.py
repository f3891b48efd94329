"""Vectorizes nests of affine loops: the pass that MLIR calls its super-vectorizer."""
