"""Folds and patterns of affine."""

from payload_ir.transforms.canonicalization.affine import control, digits, maps

__all__ = ["control", "digits", "maps"]
