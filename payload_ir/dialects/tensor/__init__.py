"""The tensor dialect."""

from payload_ir.dialects.tensor.elements import (
    Dim,
    ElementBody,
    Empty,
    Extract,
    FromElements,
    Gather,
    Generate,
    Insert,
    Rank,
    Scatter,
    Sized,
    Splat,
    Yield,
)
from payload_ir.dialects.tensor.shaping import (
    Bitcast,
    Cast,
    CollapseShape,
    Concat,
    ExpandShape,
    ExtractSlice,
    InsertSlice,
    Pad,
    ParallelInsertSlice,
    Reshape,
    SliceInsertion,
    padded_shape,
)

__all__ = [
    "Bitcast", "Cast", "CollapseShape", "Concat", "Dim", "ElementBody", "Empty", "ExpandShape", "Extract",
    "ExtractSlice", "FromElements", "Gather", "Generate", "Insert", "InsertSlice", "Pad", "ParallelInsertSlice", "Rank",
    "Reshape", "Scatter", "Sized", "SliceInsertion", "Splat", "Yield", "padded_shape",
]  # fmt: skip
