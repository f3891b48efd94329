"""The affine dialect."""

from payload_ir.dialects.affine.control import For, If, Parallel, Yield
from payload_ir.dialects.affine.indexing import Apply, DelinearizeIndex, Extremum, LinearizeIndex, MapOp, Max, Min
from payload_ir.dialects.affine.memory import (
    Access,
    DmaStart,
    DmaWait,
    Load,
    Prefetch,
    Store,
    VectorLoad,
    VectorStore,
)
from payload_ir.dialects.affine.operands import BoundMap, is_valid_dim, is_valid_symbol

__all__ = [
    "Access", "Apply", "BoundMap", "DelinearizeIndex", "DmaStart", "DmaWait", "Extremum", "For", "If",
    "LinearizeIndex", "Load", "MapOp", "Max", "Min", "Parallel", "Prefetch", "Store", "VectorLoad", "VectorStore",
    "Yield", "is_valid_dim", "is_valid_symbol",
]  # fmt: skip
