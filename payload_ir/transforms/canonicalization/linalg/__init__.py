"""Folds and patterns of linalg ops, and of the tensor ops that take their results."""

from payload_ir.transforms.canonicalization.linalg import casts, fills, rearrangements, redundancy, relayout

__all__ = ["casts", "fills", "rearrangements", "redundancy", "relayout"]
