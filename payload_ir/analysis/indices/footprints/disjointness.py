"""Two accesses are disjoint if, along some dimension, one ends before the other starts.

With `constants_only`, nothing is proved of indices that are not constants. That is quick enough for a fold, and is as
far as mlir-opt's folds look.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from payload_ir.analysis.indices.affine_maps import bind_mixed
from payload_ir.analysis.indices.bounds import Assumption, Quantity, proves
from payload_ir.dialects import memref, vector
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.affine import AffineMap, symbol_exprs
from payload_ir.ir.graph import Operation, Value
from payload_ir.schema.mixed import Mixed, constant_int, folded

_OFFSET, _SIZE, _STRIDE = symbol_exprs(3)
_LAST = AffineMap.of(0, 3, [_OFFSET + (_SIZE - 1) * _STRIDE])


class _Interval(NamedTuple):
    """The lowest and the highest index that an access touches along one dimension. None where it is not known."""

    lowest: Quantity | None
    highest: Quantity | None


def are_disjoint(
    first: Slice, second: Slice, assume: Assumption | None = None, *, constants_only: bool = False
) -> bool:
    """For two slices of one tensor or buffer. False means only that no proof was found."""
    return _lie_apart(map(_interval, *first), map(_interval, *second), assume, constants_only)


def transfers_are_disjoint(first: vector.Transfer, second: vector.Transfer, *, constants_only: bool = False) -> bool:
    """For two transfers on one base. As in MLIR, only those of one vector type are told apart."""
    if first.vector.type is not second.vector.type or not _moves_scalars(first):
        return False
    return _lie_apart(_transfer_intervals(first), _transfer_intervals(second), None, constants_only)


def is_transfer_beside(op: Operation, transfer: vector.Transfer, *, constants_only: bool = False) -> bool:
    """Whether an op is a transfer of other elements of the same base."""
    if not isinstance(op, vector.Transfer) or op.base is not transfer.base:
        return False
    return transfers_are_disjoint(op, transfer, constants_only=constants_only)


def views_are_disjoint(first: Value, second: Value) -> bool:
    """Whether two buffers lie within disjoint subviews of one buffer."""
    pairs = product(_subviews_around(first), _subviews_around(second))
    return any(ours.source is theirs.source and are_disjoint(ours.slice, theirs.slice) for ours, theirs in pairs)


def _lie_apart(
    first: Iterable[_Interval], second: Iterable[_Interval], assume: Assumption | None, constants_only: bool
) -> bool:
    def is_below(lower: Quantity | None, upper: Quantity | None) -> bool:
        if isinstance(lower, int) and isinstance(upper, int):
            return lower < upper
        return not constants_only and lower is not None and upper is not None and proves(upper, ">", lower, assume)

    return any(
        is_below(ours.highest, theirs.lowest) or is_below(theirs.highest, ours.lowest)
        for ours, theirs in zip(first, second, strict=True)
    )


def _interval(offset: Mixed, size: Mixed, stride: Mixed) -> _Interval:
    """A stride may be negative, and then the offset is the highest index."""
    first, count, step = folded(offset), folded(size), constant_int(stride)
    if count == 1:
        return _Interval(first, first)
    if step is None:
        return _Interval(None, None)
    last: Quantity
    if isinstance(first, int) and isinstance(count, int):
        last = first + (count - 1) * step
    else:
        last = bind_mixed(_LAST, [first, count, step])
    return _Interval(first, last) if step >= 0 else _Interval(last, first)


def _transfer_intervals(op: vector.Transfer) -> Iterator[_Interval]:
    for index, (size, is_scalable) in zip(op.indices, op.window, strict=True):
        start = folded(index)
        if is_scalable:
            yield _Interval(start, None)
        else:
            yield _Interval(start, start + size - 1) if isinstance(start, int) else _interval(start, size, 1)


def _moves_scalars(op: vector.Transfer) -> bool:
    """False where the elements of its base are vectors themselves."""
    return op.vector_type.element is op.base_type.element


def _subviews_around(buffer: Value) -> list[memref.SubView]:
    """The subviews that a buffer surely lies within."""
    found = []
    while isinstance(view := buffer.producer, memref.SubView | memref.Cast | memref.ExpandShape | memref.CollapseShape):
        if isinstance(view, memref.SubView):
            found.append(view)
        buffer = view.operands[0]
    return found
