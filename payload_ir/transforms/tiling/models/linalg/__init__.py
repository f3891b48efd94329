"""Tilings of linalg ops."""

from payload_ir.transforms.tiling.models.linalg import relayout, softmax, structured, winograd

__all__ = ["relayout", "softmax", "structured", "winograd"]
