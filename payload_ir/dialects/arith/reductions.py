"""The kinds of reduction: each associative and commutative arith op, its other names, and its neutral element.

This is MLIR's `vector::CombiningKind` and `arith::AtomicRMWKind`, with `getReductionOp` and `getIdentityValue`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from math import copysign, inf, isinf, isnan, nan
from typing import NamedTuple

from payload_ir.dialects.arith import arithmetic as ops
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType


class ReductionKind(NamedTuple):
    op: type[ops.IntegerBinary | ops.FloatBinary]
    vector_name: str
    """In `vector.reduction <add>` and the like. The integer and the float op may share it."""
    atomic_name: str
    """In `memref.atomic_rmw` and `affine.parallel`."""
    neutral_for_width: Callable[[int], float]
    """For floats, in a format that has infinities and NaN."""

    def neutral(self, type: NumberType, fastmath: Collection[str] = ()) -> float | None:
        """The `e` for which `op(e, x)` is `x`, if the type has one.

        Where the type lacks NaN or infinity, or the fast-math flags rule it out, the next most extreme number serves.
        """
        number = self.neutral_for_width(type.width)
        if not isinstance(type, FloatType):
            return number
        format = type.format
        if isnan(number) and ("nnan" in fastmath or not isnan(format.decode(format.nan))):
            number = copysign(inf, number)
        if isinf(number) and ("ninf" in fastmath or not isinf(format.decode(format.encode(number)))):
            greatest = format.decode(format.largest)
            least = -greatest if format.is_signed else format.decode(0)
            return greatest if number > 0 else least
        return None if number == 0 and format.decode(0) != 0 else number


REDUCTION_KINDS = (
    ReductionKind(ops.AddI, "add", "addi", lambda _: 0),
    ReductionKind(ops.MulI, "mul", "muli", lambda _: 1),
    ReductionKind(ops.AndI, "and", "andi", lambda _: -1),
    ReductionKind(ops.OrI, "or", "ori", lambda _: 0),
    ReductionKind(ops.XOrI, "xor", "xori", lambda _: 0),
    ReductionKind(ops.MaxSI, "maxsi", "maxs", lambda width: -((1 << width) >> 1)),
    ReductionKind(ops.MinSI, "minsi", "mins", lambda width: ((1 << width) >> 1) - 1),
    ReductionKind(ops.MaxUI, "maxui", "maxu", lambda _: 0),
    ReductionKind(ops.MinUI, "minui", "minu", lambda _: -1),
    # Sums start from 0.0, as in MLIR, although that turns a sum of -0.0 alone into 0.0.
    ReductionKind(ops.AddF, "add", "addf", lambda _: 0.0),
    ReductionKind(ops.MulF, "mul", "mulf", lambda _: 1.0),
    ReductionKind(ops.MaximumF, "maximumf", "maximumf", lambda _: -inf),
    ReductionKind(ops.MinimumF, "minimumf", "minimumf", lambda _: inf),
    # These two ignore a NaN of either sign. The sign says which infinity stands in for it.
    ReductionKind(ops.MaxNumF, "maxnumf", "maxnumf", lambda _: -nan),
    ReductionKind(ops.MinNumF, "minnumf", "minnumf", lambda _: nan),
)

_BY_OP: dict[type[Operation], ReductionKind] = {kind.op: kind for kind in REDUCTION_KINDS}
_BY_NAME = {
    (name, issubclass(kind.op, ops.FloatBinary)): kind
    for kind in REDUCTION_KINDS
    for name in (kind.vector_name, kind.atomic_name)
}


def reduction_kind_of(combiner: Operation | None) -> ReductionKind | None:
    """The kind of reduction that repeats this op."""
    return None if combiner is None else _BY_OP.get(type(combiner))


def reduction_kind_named(name: str, element: Type) -> ReductionKind | None:
    """The kind with this vector or atomic name, if it applies to the element type."""
    return _BY_NAME.get((name, isinstance(element, FloatType))) if isinstance(element, NumberType) else None


def combining_kind(combiner: Operation | None) -> str | None:
    """The vector dialect's name for the reduction that repeats this op: MLIR's `getCombinerOpKind`."""
    kind = reduction_kind_of(combiner)
    return None if kind is None else kind.vector_name
