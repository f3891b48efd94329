"""How linalg ops bufferize."""

from payload_ir.transforms.bufferization.models.linalg import relayout, structured

__all__ = ["relayout", "structured"]
