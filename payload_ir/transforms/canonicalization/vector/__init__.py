"""Folds and patterns of the vector dialect."""

from payload_ir.transforms.canonicalization.vector import (
    elements,
    extractions,
    masks,
    reductions,
    shaping,
    slices,
    transfers,
)

__all__ = ["elements", "extractions", "masks", "reductions", "shaping", "slices", "transfers"]
