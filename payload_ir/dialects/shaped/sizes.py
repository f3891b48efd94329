"""Sizes that may be dynamic, and the ops that ask for them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Sized
from math import prod

from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, RankedType, Shape, ShapedType
from payload_ir.schema import Op, Pure, operand, result_of
from payload_ir.schema.constraints import INDEX, Constraint
from payload_ir.schema.mixed import constant_int


def static_sum(terms: Sequence[int]) -> int:
    return DYNAMIC if DYNAMIC in terms else _representable(sum(terms))


def static_product(factors: Iterable[int]) -> int:
    """DYNAMIC if a factor is, unless another is zero."""
    factors = list(factors)
    return DYNAMIC if DYNAMIC in factors and 0 not in factors else _representable(prod(factors))


def _representable(number: int) -> int:
    return number if abs(number) < 2**63 else DYNAMIC


def is_refinement(shape: Shape, other: Shape) -> bool:
    """Whether `shape` has every static size of `other`."""
    return len(shape) == len(other) and all(known in (DYNAMIC, size) for size, known in zip(shape, other, strict=True))


def joined_shape(shape: Shape, other: Shape) -> Shape:
    """All that two compatible shapes know."""
    return tuple(map(max, shape, other))


def without_rank_zero(kind: Constraint) -> Constraint:
    return Constraint(
        f"{kind.description} that is not 0-ranked",
        lambda type: kind.accepts(type) and not (isinstance(type, RankedType) and type.rank == 0),
    )


def of_rank_one(kind: Constraint, element: Constraint) -> Constraint:
    return Constraint(
        f"1D {kind.description} of {element.description} values",
        lambda type: (
            kind.accepts(type) and isinstance(type, RankedType) and type.rank == 1 and element.accepts(type.element)
        ),
    )


def verify_dynamic_sizes(op: Op, type: RankedType, sizes: Sized) -> None:
    if len(sizes) != len(type.dynamic_dims):
        raise op.error(f"incorrect number of dynamic sizes, has {len(sizes)}, expected {len(type.dynamic_dims)}")


def verify_indices(op: Op, indexed: Value, indices: Sized) -> None:
    rank = indexed.type_as(RankedType).rank
    if len(indices) != rank:
        raise op.error(f"incorrect number of indices for '{indexed.type}', expected {rank} but got {len(indices)}")


def verify_same_element(op: Op, source: Value, result: Value) -> None:
    if source.type_as(ShapedType).element is not result.type_as(ShapedType).element:
        raise op.error(f"requires the same element type for '{source.type}' and '{result.type}'")


def verify_shape_operand(op: Op, shape: Value, result: Value) -> None:
    """For a reshape to sizes that are listed at run time."""
    if isinstance(result.type, RankedType):
        (length,) = shape.type_as(RankedType).shape
        if length == DYNAMIC:
            raise op.error("cannot use shape operand with dynamic length to reshape to a statically-ranked type")
        if length != result.type.rank:
            raise op.error("length of shape operand differs from the result's rank")


class DimLike(Pure, syntax="attr-dict $source `,` $index `:` type($source)"):
    """The size of one dimension."""

    source: Value = operand()
    index: Value = operand(INDEX)
    result: Value = result_of(INDEX, hint="dim")

    @property
    def dimension(self) -> int | None:
        """The index, if it is a constant within the source's known rank."""
        number, type = constant_int(self.index), self.source.type
        return number if number is not None and isinstance(type, RankedType) and 0 <= number < type.rank else None

    @property
    def is_speculatable(self) -> bool:
        return self.dimension is not None
