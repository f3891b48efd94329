"""Running the linalg dialect."""

from payload_ir.execution.semantics.linalg import aggregates, structured

__all__ = ["aggregates", "structured"]
