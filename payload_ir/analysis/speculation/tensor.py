"""When tensor ops cannot fault."""

from __future__ import annotations

from payload_ir.analysis.indices.affine_maps import bind_mixed
from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.analysis.speculation.requirements import (
    IS_VALID,
    are_natural,
    has_static_shapes,
    keeps_sizes,
    lies_inside,
)
from payload_ir.dialects import tensor
from payload_ir.ir.affine import AffineMap, symbol_exprs
from payload_ir.ir.graph import Operation

IS_VALID.of(tensor.Cast)(keeps_sizes)
IS_VALID.of(tensor.ExpandShape, tensor.Concat)(has_static_shapes)


@IS_VALID.of(tensor.Extract, tensor.Insert)
def _element(op: tensor.Extract | tensor.Insert) -> bool:
    whole = op.operands[isinstance(op, tensor.Insert)]
    return all(lies_inside(whole, dim, index) for dim, index in enumerate(op.indices))


@IS_VALID.of(tensor.Empty, tensor.Splat)
def _new_tensor(op: tensor.Empty | tensor.Splat) -> bool:
    return are_natural(op.dynamic_sizes)


@IS_VALID.of(tensor.Pad)
def _pad(op: tensor.Pad) -> bool:
    low, high, total = symbol_exprs(3)
    interior = AffineMap.of(0, 3, [total - low - high])
    return are_natural([*op.low, *op.high]) and all(
        proves(bind_mixed(interior, [op.low[dim], op.high[dim], size]), "==", Size(op.source, dim))
        for dim, size in enumerate(op.result_type.shape)
        if dim not in op.result_type.dynamic_dims
    )


@IS_VALID.of(tensor.Reshape, tensor.Gather, tensor.Scatter)
def _depends_on_data(op: Operation) -> bool:
    return False
