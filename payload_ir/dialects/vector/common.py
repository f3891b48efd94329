"""What the vector ops share: attributes, constraints, and shapes whose dimensions may be scalable."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from payload_ir.dialects.arith.reductions import REDUCTION_KINDS, reduction_kind_named
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import ComplexType, FloatType, IndexType, IntegerType, VectorType, element_type, i1
from payload_ir.schema import Op
from payload_ir.schema.constraints import BOOL, VECTOR, Constraint, shaped_of
from payload_ir.schema.enums import EnumAttr
from payload_ir.schema.kinds import enum_of


class CombiningKind(EnumAttr):
    mnemonic = "vector.kind"
    cases = tuple(dict.fromkeys(kind.vector_name for kind in REDUCTION_KINDS))


KIND = enum_of(CombiningKind)


def can_combine(kind: str, element: Type) -> bool:
    return reduction_kind_named(kind, element) is not None


class Dim(NamedTuple):
    """A dimension of a vector. A scalable one has `size * vscale` lanes."""

    size: int
    scalable: bool = False


UNIT_DIM = Dim(1)


def dims_of(type: Type) -> tuple[Dim, ...]:
    """A scalar has none."""
    return tuple(map(Dim, type.shape, type.scalable)) if isinstance(type, VectorType) else ()


def vector_of(dims: Iterable[Dim], element: Type) -> VectorType:
    dims = list(dims)
    return VectorType(tuple(dim.size for dim in dims), element, tuple(dim.scalable for dim in dims))


def vector_or_scalar(dims: Sequence[Dim], element: Type) -> Type:
    return vector_of(dims, element) if dims else element


def lane_type(type: Type) -> Type:
    """The element of a vector, or the type itself."""
    return type.element if isinstance(type, VectorType) else type


def transfer_mask_type(vector: VectorType, permutation_map: AffineMap) -> VectorType:
    """A transfer's mask is laid out as the memory is, and has no broadcast dimensions."""
    pairs = zip(permutation_map.dim_positions, dims_of(vector), strict=False)
    in_memory_order = sorted((position, dim) for position, dim in pairs if position is not None)
    return vector_of([dim for _, dim in in_memory_order] or [UNIT_DIM], i1)


def bit_width(type: Type) -> int:
    """Types that a dialect defines count as wide as a pointer."""
    if isinstance(type, ComplexType):
        return 2 * bit_width(type.element)
    return type.width if isinstance(type, IntegerType | FloatType) else IndexType.width


def vector_where(
    description: str, *, rank: int | None = None, min_rank: int = 0, scalable: bool | None = None
) -> Constraint:
    return Constraint(
        description,
        lambda type: (
            isinstance(type, VectorType)
            and rank in (None, type.rank)
            and type.rank >= min_rank
            and scalable in (None, any(type.scalable))
        ),
    )


RANKED_VECTOR = vector_where("vector of rank 1 or more", min_rank=1)
FIXED_VECTOR = vector_where("fixed-length vector", scalable=False)
ANY_MASK = shaped_of(VECTOR, BOOL)
MASK = shaped_of(RANKED_VECTOR, BOOL)


class Maskable(Op):
    """May be the op inside a `vector.mask`."""

    supports_passthru: ClassVar[bool] = False

    @property
    def mask_type(self) -> VectorType:
        """The type that the mask around it must have."""
        raise NotImplementedError


def verify_common_element(op: Op, subject: str, *values: Value) -> None:
    if len({element_type(value.type) for value in values}) > 1:
        raise op.error(f"failed to verify that {subject} have same element type")
