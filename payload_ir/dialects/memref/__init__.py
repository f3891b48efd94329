"""The memref dialect."""

from payload_ir.dialects.memref.accesses import (
    AtomicRMW,
    AtomicYield,
    Copy,
    DmaStart,
    DmaWait,
    ElementAccess,
    GenericAtomicRMW,
    Load,
    Prefetch,
    Store,
)
from payload_ir.dialects.memref.allocation import (
    Alloc,
    Alloca,
    AllocaScope,
    AllocaScopeReturn,
    AllocLike,
    Dealloc,
    GetGlobal,
    Global,
    Realloc,
)
from payload_ir.dialects.memref.layouts import (
    collapsed_type,
    expanded_type,
    has_identity_layout,
    subview_type,
    transposed_type,
)
from payload_ir.dialects.memref.views import (
    AssumeAlignment,
    Cast,
    CollapseShape,
    Dim,
    DistinctObjects,
    ExpandShape,
    ExtractAlignedPointerAsIndex,
    ExtractStridedMetadata,
    MemorySpaceCast,
    Rank,
    ReinterpretCast,
    Reshape,
    SubView,
    Transpose,
    View,
)

__all__ = [
    "Alloc", "AllocLike", "Alloca", "AllocaScope", "AllocaScopeReturn", "AssumeAlignment", "AtomicRMW", "AtomicYield",
    "Cast", "CollapseShape", "Copy", "Dealloc", "Dim", "DistinctObjects", "DmaStart", "DmaWait", "ElementAccess",
    "ExpandShape", "ExtractAlignedPointerAsIndex", "ExtractStridedMetadata", "GenericAtomicRMW", "GetGlobal", "Global",
    "Load", "MemorySpaceCast", "Prefetch", "Rank", "Realloc", "ReinterpretCast", "Reshape", "Store", "SubView",
    "Transpose", "View", "collapsed_type", "expanded_type",
    "has_identity_layout", "subview_type", "transposed_type",
]  # fmt: skip
