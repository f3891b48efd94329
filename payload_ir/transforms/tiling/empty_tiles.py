"""A spare thread gets an empty tile, which may start past the end. What it takes of an operand must stay valid."""

from __future__ import annotations

from payload_ir.dialects import affine as affine_ops
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine, shapes


def may_be_empty(size: Mixed) -> bool:
    """Whoever makes a tile that can be empty says so by computing its size as `max(0, ...)`."""
    return isinstance(size, Value) and isinstance(size.producer, affine_ops.Max)


def empty_like(builder: Builder, derived: Mixed, size: Mixed) -> Mixed:
    """A size that is computed from another, and says that it may be 0 if that one does."""
    return affine.maximum(builder, [0, derived]) if may_be_empty(size) else derived


def size_within(builder: Builder, whole: Value, dim: int, offset: Mixed, size: Mixed) -> Mixed:
    """As much of a range as a dimension has, which may be nothing."""
    left = affine.subtract(builder, shapes.dim(builder, whole, dim), offset)
    return affine.maximum(builder, [0, affine.minimum(builder, [size, left])])
