"""Ops that put one tensor into a part of another, and how to recognize that part."""

from __future__ import annotations

from typing import NamedTuple

from payload_ir.analysis.indices.bounds import constant_difference
from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.graph import Use, Value


class Insertion(NamedTuple):
    source: Use
    dest: Use
    slice: Slice | None = None
    """None where the source replaces all of the destination."""

    def is_target(self, value: Value) -> bool:
        """Whether the value is the very part of the destination that the source replaces."""
        if self.slice is None:
            return value is self.dest.value
        op = value.producer
        return (
            isinstance(op, tensor.ExtractSlice) and op.source is self.dest.value and _same_slice(op.slice, self.slice)
        )


def _same_slice(left: Slice, right: Slice) -> bool:
    """False means only that no proof was found."""
    pairs = (pair for items in zip(left, right, strict=True) for pair in zip(*items, strict=True))
    return all(a == b or constant_difference(a, b) == 0 for a, b in pairs)
