"""Running the vector dialect."""

from payload_ir.execution.semantics.vector import arithmetic, masks, memory, shaping

__all__ = ["arithmetic", "masks", "memory", "shaping"]
