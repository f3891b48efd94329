"""Folds and patterns of the vector dialect."""

from payload_ir.transforms.canonicalization.vector import elements, masks, reductions, shaping, slices, transfers

__all__ = ["elements", "masks", "reductions", "shaping", "slices", "transfers"]
