"""When linalg ops cannot fault."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.analysis.speculation.requirements import IS_VALID, has_static_shapes
from payload_ir.dialects import linalg

IS_VALID.of(linalg.Pack, linalg.UnPack)(has_static_shapes)


@IS_VALID.of(linalg.Structured)
def _structured(op: linalg.Structured) -> bool:
    """Whether the operands agree on the size of each loop."""
    if has_static_shapes(op):
        return True
    sizes: dict[int, Size] = {}
    for operand, indexing in zip(op.operands, op.indexing_maps, strict=True):
        for dim, loop in enumerate(indexing.dim_positions):
            size = Size(operand, dim)
            if loop is None or not proves(sizes.setdefault(loop, size), "==", size):
                return False
    return True
