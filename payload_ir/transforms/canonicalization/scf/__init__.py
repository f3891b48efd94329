"""Folds and patterns of scf. Those for particular ops are tried before those that follow the flow of values."""

from payload_ir.transforms.canonicalization.scf import conditionals, parallel, sequential

# isort: split
from payload_ir.transforms.canonicalization.scf import flows

__all__ = ["conditionals", "flows", "parallel", "sequential"]
