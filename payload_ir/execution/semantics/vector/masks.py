"""Making masks, and running an op under one."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from payload_ir.dialects import vector
from payload_ir.execution.machine.cells import VSCALE, Array, Cells, make_cells, shape_of_type
from payload_ir.execution.machine.core import SEMANTICS, Frame, Results
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import VectorType


def active_lanes(op: Operation, frame: Frame, own: Value | None = None) -> Array | None:
    """The lanes that the op's own mask and a `vector.mask` around it leave on. None if it has neither."""
    parent = op.parent
    masks = [mask for mask in (own, parent.mask if isinstance(parent, vector.Mask) else None) if mask is not None]
    flags = [frame.proper(mask, "a mask") != 0 for mask in masks]
    return np.asarray(flags[0] & flags[-1]) if flags else None


def in_vector_order(op: vector.Transfer, mask: Array) -> Array:
    """A transfer's mask follows the dimensions of its base. This gives one that broadcasts to its vector."""
    dims = op.permutation_map.dim_positions
    followed = [dim for dim in dims if dim is not None]
    turned = mask.transpose([sorted(followed).index(dim) for dim in followed]) if followed else mask.reshape(())
    return np.expand_dims(turned, [at for at, dim in enumerate(dims) if dim is None])


def _leading(sizes: Sequence[int], result: Value, frame: Frame) -> Cells:
    shape = shape_of_type(result.type)
    flags = frame.filled(result.type, 0, shape or (1,))["bits"].copy()
    flags[tuple(slice(max(size, 0)) for size in sizes)] = 1
    return make_cells(result.type, flags.reshape(shape))


@SEMANTICS.of(vector.CreateMask)
def _create(op: vector.CreateMask, frame: Frame) -> Results:
    return _leading(frame.indices(op.sizes, "a mask"), op.result, frame)


@SEMANTICS.of(vector.ConstantMask)
def _constant(op: vector.ConstantMask, frame: Frame) -> Results:
    pairs = zip(op.sizes, op.result.type_as(VectorType).scalable or [False], strict=True)
    return _leading([size * VSCALE if scales else size for size, scales in pairs], op.result, frame)


@SEMANTICS.of(vector.Mask)
def _mask(op: vector.Mask, frame: Frame) -> Results:
    results = frame.run(op.body)
    if op.passthru is None:
        return results
    mask = frame.proper(op.mask, "a mask")
    if isinstance(op.masked, vector.Transfer):
        mask = in_vector_order(op.masked, mask)
    return np.where(mask, frame.cells(frame.end.operands[0]), frame.cells(op.passthru))
