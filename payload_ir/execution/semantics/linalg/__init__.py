"""Running the linalg dialect."""

from payload_ir.execution.semantics.linalg import aggregates, structured, winograd

__all__ = ["aggregates", "structured", "winograd"]
