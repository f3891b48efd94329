"""The kinds of reduction that `affine.parallel` and `memref.atomic_rmw` name."""

from __future__ import annotations

from collections.abc import Callable
from math import copysign, inf, isinf, isnan, nan

from payload_ir.dialects import arith
from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, IntegerType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.transforms.building.arith import number_attr, number_constant

_KINDS: dict[str, tuple[type[arith.IntegerBinary | arith.FloatBinary], Callable[[int], float]]] = {
    "addf": (arith.AddF, lambda _: 0.0),
    "addi": (arith.AddI, lambda _: 0),
    "andi": (arith.AndI, lambda _: -1),
    "maximumf": (arith.MaximumF, lambda _: -inf),
    "maxnumf": (arith.MaxNumF, lambda _: -nan),
    "maxs": (arith.MaxSI, lambda width: -(1 << width - 1)),
    "maxu": (arith.MaxUI, lambda _: 0),
    "minimumf": (arith.MinimumF, lambda _: inf),
    "minnumf": (arith.MinNumF, lambda _: nan),
    "mins": (arith.MinSI, lambda width: (1 << width - 1) - 1),
    "minu": (arith.MinUI, lambda _: -1),
    "mulf": (arith.MulF, lambda _: 1.0),
    "muli": (arith.MulI, lambda _: 1),
    "ori": (arith.OrI, lambda _: 0),
    "xori": (arith.XOrI, lambda _: 0),
}
"""The op of each kind, and its neutral element for a width."""


def can_reduce(kind: str, type: Type) -> bool:
    """Whether arith has an op and a neutral element for a kind of reduction."""
    return kind in _KINDS and not (isinstance(type, IntegerType) and type.signedness)


def _kind_of(combiner: Operation) -> str | None:
    """The kind of reduction that an op is a step of."""
    return next((kind for kind, (step, _) in _KINDS.items() if isinstance(combiner, step)), None)


def reduce_pair(builder: Builder, kind: str, lhs: Value, rhs: Value) -> Value:
    return builder.value(_KINDS[kind][0](lhs=lhs, rhs=rhs))


def neutral_element(builder: Builder, kind: str, type: Type) -> Value:
    assert isinstance(type, NumberType)
    return number_constant(builder, _KINDS[kind][1](type.width), type)


def neutral_of(combiner: Operation) -> TypedAttr | None:
    """The number that an op combines with any other to give that other. It keeps the op's fast-math promises."""
    kind, type = _kind_of(combiner), combiner.results[0].type
    if kind is None or not isinstance(type, NumberType):
        return None
    number = _KINDS[kind][1](type.width)
    if isinstance(combiner, arith.FloatBinary) and isinstance(type, FloatType):
        promises, format = combiner.fastmath.flags, type.format
        if isnan(number) and ("nnan" in promises or not isnan(format.decode(format.nan))):
            number = copysign(inf, number)
        if isinf(number) and ("ninf" in promises or not isinf(format.decode(format.encode(number)))):
            number = copysign(format.decode(format.largest), number)
    return number_attr(number, type)
