"""Folds and patterns of the vector dialect."""

from payload_ir.transforms.canonicalization.vector import (
    elements,
    extractions,
    masked_accesses,
    masks,
    reductions,
    shaping,
    slices,
    transfers,
)

__all__ = ["elements", "extractions", "masked_accesses", "masks", "reductions", "shaping", "slices", "transfers"]
