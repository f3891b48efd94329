"""Simplifications of the memref dialect."""

from payload_ir.transforms.canonicalization import shaped
from payload_ir.transforms.canonicalization.memref import allocation, casts, metadata, views

__all__ = ["allocation", "casts", "metadata", "shaped", "views"]
