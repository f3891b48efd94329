"""What ops require of their operands, as far as their interfaces say, and the proofs that the models share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import prod
from typing import Any

from payload_ir.analysis.buffers import accessed
from payload_ir.analysis.indices.affine_maps import bind_mixed
from payload_ir.analysis.indices.bounds import Quantity, Size, proves, upper_bound
from payload_ir.ir.affine import AffineMap, symbol_exprs
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import AnyMemRefType, AnyTensorType, RankedType
from payload_ir.schema import ALLOCATE, Allocation, Elementwise, ModelTable
from payload_ir.schema.mixed import Mixed, constant_int
from payload_ir.schema.subsets import Slice, SubsetOp

_MOST_ON_STACK = 1 << 16
"""A stack buffer of more elements than this may overflow the stack."""

IS_VALID = ModelTable[Callable[[Any], bool]]("payload_ir.analysis.speculation")
"""Whether the operands provably meet what the op requires of them. An op without a model requires nothing."""


def lies_inside(whole: Value, dim: int, offset: Mixed, size: Mixed = 1, stride: Mixed = 1) -> bool:
    if (step := constant_int(stride)) is None or step < 0:
        return False
    first, count = symbol_exprs(2)
    last = bind_mixed(AffineMap.of(0, 2, [first + (count - 1) * step]), [offset, size])
    return are_natural([offset, size]) and proves(last, "<", Size(whole, dim))


def slice_lies_inside(whole: Value, box: Slice) -> bool:
    return all(lies_inside(whole, dim, *items) for dim, items in enumerate(zip(*box, strict=True)))


def are_natural(quantities: Iterable[Quantity]) -> bool:
    return all(proves(quantity, ">=", 0) for quantity in quantities)


def has_static_shapes(op: Operation) -> bool:
    """The verifier has then seen that they fit."""
    types = (each.type for each in (*op.operands, *op.results) if isinstance(each.type, AnyTensorType | AnyMemRefType))
    return all(isinstance(type, RankedType) and type.is_static for type in types)


def keeps_sizes(cast: Operation) -> bool:
    """Whether all sizes that the new type claims are known of the source."""
    source, new = cast.operands[0], cast.results[0].type
    if not isinstance(new, RankedType):
        return True
    static = (dim for dim in range(new.rank) if dim not in new.dynamic_dims)
    return isinstance(source.type, RankedType) and all(
        proves(Size(source, dim), "==", new.shape[dim]) for dim in static
    )


@IS_VALID.of(SubsetOp)
def _subset(op: SubsetOp) -> bool:
    return op.subset is not None and slice_lies_inside(op.whole, op.subset)


@IS_VALID.of(Elementwise)
def _elementwise(op: Operation) -> bool:
    return len({each for each in op.operands if isinstance(each.type, AnyTensorType)}) < 2 or has_static_shapes(op)


@IS_VALID.of(Allocation)
def _allocation(op: Allocation) -> bool:
    (buffer,) = op.results
    if accessed(op, ALLOCATE):
        # A request that is too large faults only where the buffer is used.
        return are_natural(op.operands)
    if not isinstance(buffer.type, RankedType) or not are_natural(op.operands):
        return False
    limits = [upper_bound(Size(buffer, dim)) for dim in range(buffer.type.rank)]
    return None not in limits and prod(filter(None, limits)) <= _MOST_ON_STACK
