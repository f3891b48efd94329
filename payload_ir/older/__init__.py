"""The payload spellings of MLIR 13 to 21. They are upgraded while reading, and nothing else knows of them."""

from payload_ir.older import attributes, buffers, loops, standard, structured, vectors

__all__ = ["attributes", "buffers", "loops", "standard", "structured", "vectors"]
