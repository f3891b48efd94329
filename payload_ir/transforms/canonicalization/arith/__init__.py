"""Folds and patterns of the arith dialect. Importing a module registers its entries."""

from payload_ir.transforms.canonicalization.arith import bitwise, casts, comparisons, floats, integers, selects

__all__ = ["bitwise", "casts", "comparisons", "floats", "integers", "selects"]
