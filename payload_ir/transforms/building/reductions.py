"""The steps and neutral elements of reductions, as ops and attributes. A kind goes by its vector or its atomic name."""

from __future__ import annotations

from payload_ir.dialects import arith
from payload_ir.dialects.arith.reductions import reduction_kind_named, reduction_kind_of
from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import IntegerType, element_type
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.building.arith import number_attr, number_constant


def combine(builder: Builder, kind: str, lhs: Value, rhs: Value, *, fastmath: arith.FastMath | None = None) -> Value:
    """One step of a reduction, on scalars or vectors: MLIR's `makeArithReduction`."""
    reduction = reduction_kind_named(kind, element_type(lhs.type))
    assert reduction is not None, f"'{kind}' does not combine {lhs.type}"
    if issubclass(reduction.op, arith.FloatBinary):
        return builder.value(reduction.op(lhs=lhs, rhs=rhs, fastmath=fastmath or arith.FastMath()))
    return builder.value(reduction.op(lhs=lhs, rhs=rhs))


def can_reduce(kind: str, type: Type) -> bool:
    """Whether arith has an op and a neutral element for a kind of reduction. Its integers are signless."""
    return _neutral(kind, type) is not None and not (isinstance(type, IntegerType) and type.signedness)


def neutral_element(builder: Builder, kind: str, type: Type) -> Value:
    """The constant that a reduction starts from: MLIR's `getIdentityValue`."""
    number = _neutral(kind, type)
    assert number is not None, f"'{kind}' has no neutral element in {type}"
    return number_constant(builder, number, type)


def neutral_of(combiner: Operation) -> TypedAttr | None:
    """The neutral element of a scalar op, within its fast-math flags: MLIR's `getNeutralElement`."""
    number, type = neutral_number(combiner), combiner.results[0].type
    return number_attr(number, type) if number is not None and isinstance(type, NumberType) else None


def neutral_number(combiner: Operation) -> float | None:
    """Likewise for each element, where the op may work on vectors."""
    kind, type = reduction_kind_of(combiner), element_type(combiner.results[0].type)
    if kind is None or not isinstance(type, NumberType):
        return None
    return kind.neutral(type, combiner.fastmath.flags if isinstance(combiner, arith.FloatBinary) else ())


def _neutral(kind: str, type: Type) -> float | None:
    reduction = reduction_kind_named(kind, type)
    return reduction.neutral(type) if reduction and isinstance(type, NumberType) else None
