"""Recognizes the insertions that can happen in place, and the extractions that match them."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds import constant_difference
from payload_ir.ir.graph import Operation, Value
from payload_ir.schema import Slice, SubsetExtraction, SubsetInsertion
from payload_ir.transforms.bufferization.tensors import is_tensor


def as_tensor_insertion(op: Operation) -> SubsetInsertion | None:
    """The op, if it puts a tensor, element for element, into a known part of its destination."""
    if not isinstance(op, SubsetInsertion) or not is_tensor(op.part) or not op.is_exact:
        return None
    return op if op.replaces_whole or op.subset is not None else None


def is_replaced_by(value: Value, insertion: SubsetInsertion) -> bool:
    """Whether the value is the very part of the destination that is replaced: MLIR's `isEquivalentSubset`."""
    if insertion.replaces_whole:
        return value is insertion.whole
    op = value.producer
    if not isinstance(op, SubsetExtraction) or op.whole is not insertion.whole:
        return False
    return op.is_exact and _same_slice(op.subset, insertion.subset)


def _same_slice(left: Slice | None, right: Slice | None) -> bool:
    """False means only that no proof was found."""
    if left is None or right is None:
        return False
    pairs = (pair for items in zip(left, right, strict=True) for pair in zip(*items, strict=True))
    return all(a == b or constant_difference(a, b) == 0 for a, b in pairs)
