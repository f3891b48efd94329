"""With more threads than tiles, some tiles are empty and may start past the end. Their slices must stay valid."""

from __future__ import annotations

from payload_ir.dialects import affine as affine_ops
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine, shapes


def may_be_empty(size: Mixed) -> bool:
    """Whether a tile size can be 0. By convention, the size of such a tile is always computed as `max(0, ...)`."""
    return isinstance(size, Value) and isinstance(size.producer, affine_ops.Max)


def clamped_like(builder: Builder, derived: Mixed, size: Mixed) -> Mixed:
    """Wraps a size that was derived from `size` in `max(0, ...)` if that one is, so that `may_be_empty` sees it."""
    return affine.maximum(builder, [0, derived]) if may_be_empty(size) else derived


def size_within(builder: Builder, whole: Value, dim: int, offset: Mixed, size: Mixed) -> Mixed:
    """Clamps the size of a range to what is left of a dimension after `offset`, which may be 0."""
    left = affine.subtract(builder, shapes.dim(builder, whole, dim), offset)
    return affine.maximum(builder, [0, affine.minimum(builder, [size, left])])
