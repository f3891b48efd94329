"""The vector ops that LLVM has instructions for. `conversion.vector_to_llvm` rewrites the others into these."""

from payload_ir.transforms.conversion.to_llvm.vector import accesses, arithmetic, elements, printing

__all__ = ["accesses", "arithmetic", "elements", "printing"]
