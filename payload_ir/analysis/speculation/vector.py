"""When vector transfers cannot fault."""

from __future__ import annotations

from payload_ir.analysis.buffers import without_views
from payload_ir.analysis.control_flow.op_order import parallel_loop_around
from payload_ir.analysis.speculation.requirements import IS_VALID, are_natural, lies_inside
from payload_ir.dialects import vector
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import MemRefType
from payload_ir.schema import Allocation, GlobalBuffer
from payload_ir.schema.symbols import SymbolTable


@IS_VALID.of(vector.Transfer)
def _transfer(op: vector.Transfer) -> bool:
    """Along a dimension that is not `in_bounds`, the op itself stops at the end."""
    if isinstance(op, vector.TransferWrite) and isinstance(op.base.type, MemRefType) and _may_be_off_limits(op):
        return False
    checked = {dim for dim, trusted in zip(op.permutation_map.dim_positions, op.in_bounds, strict=True) if not trusted}
    return all(
        are_natural([index]) if dim in checked else not size.scalable and lies_inside(op.base, dim, index, size.size)
        for dim, (index, size) in enumerate(zip(op.indices, op.window, strict=True))
    )


def _may_be_off_limits(write: vector.TransferWrite) -> bool:
    """Even writing back what was read faults on a constant, and races with another thread."""
    if (threads := parallel_loop_around(write.block)) is not None and not threads.contains(write.base):
        return True
    if isinstance(without_views(write.base).producer, Allocation):
        return False
    return _has_constant_global(write.root)


def _has_constant_global(op: Operation) -> bool:
    if isinstance(op, SymbolTable):
        return any(_has_constant_global(each) for block in op.regions[0].blocks for each in block.ops)
    return isinstance(op, GlobalBuffer) and op.is_constant
