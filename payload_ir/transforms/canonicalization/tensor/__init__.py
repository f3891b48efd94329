"""Folds and patterns of the tensor dialect."""

from payload_ir.transforms.canonicalization import shaped
from payload_ir.transforms.canonicalization.tensor import casts, elements, padding, reshapes, slices

__all__ = ["casts", "elements", "padding", "reshapes", "shaped", "slices"]
