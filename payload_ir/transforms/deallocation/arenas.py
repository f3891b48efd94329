"""What ownership-based deallocation leaves alone in a function whose memory has been planned.

That pass tells allocations apart by their addresses, so it can't follow the views of an arena through joins. It need
not: the arena has its frees, and outlives its views.
"""

from __future__ import annotations

from payload_ir.analysis.buffers import AliasAnalysis, Origin
from payload_ir.analysis.buffers.arenas import PLANNED
from payload_ir.dialects import memref
from payload_ir.ir.graph import Value
from payload_ir.schema.functions import FunctionLike


def needing_no_owner(function: FunctionLike) -> set[Value]:
    """The arenas, and the buffers that can only be parts of them or of other memory that nothing frees."""
    arenas = {op.source for op in function.walk(memref.View) if PLANNED in op.attributes}
    if not arenas:
        return set()
    aliasing = AliasAnalysis(function)
    ownable = (
        buffer
        for buffer, definition in aliasing.definitions.items()
        if definition.origin & (Origin.HEAP | Origin.UNKNOWN) and not (buffer in arenas and _is_freed_directly(buffer))
    )
    return aliasing.downstream(*arenas).keys() - aliasing.downstream(*ownable).keys()


def _is_freed_directly(arena: Value) -> bool:
    others = [op for op in arena.users if PLANNED not in op.attributes]
    frees = [op for op in others if not isinstance(op, memref.ExtractAlignedPointerAsIndex)]
    return bool(frees) and all(isinstance(op, memref.Dealloc) for op in frees)
