"""Index arithmetic in the arith dialect, for code that must not emit affine ops. Other code uses `building.affine`.

Operands and results are `Mixed`, and signed. Each function is `createOrFold` of one op, and leaves no unused constant:

    multiply(builder, 6, 7)     ->    42
    multiply(builder, %n, 1)    ->    %n
    multiply(builder, %n, 4)    ->    arith.muli %n, %c4
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from payload_ir.dialects import arith
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.listeners import NewOps
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed, folded
from payload_ir.transforms.building.arith import as_value, bool_constant


def add(builder: Builder, lhs: Mixed, rhs: Mixed) -> Mixed:
    return _fold(builder, arith.AddI, lhs, rhs)


def subtract(builder: Builder, lhs: Mixed, rhs: Mixed) -> Mixed:
    return _fold(builder, arith.SubI, lhs, rhs)


def multiply(builder: Builder, lhs: Mixed, rhs: Mixed) -> Mixed:
    return _fold(builder, arith.MulI, lhs, rhs)


def divide(builder: Builder, dividend: Mixed, divisor: Mixed) -> Mixed:
    """Rounds towards zero, where an affine `floordiv` rounds down."""
    return _fold(builder, arith.DivSI, dividend, divisor)


def ceil_divide(builder: Builder, dividend: Mixed, divisor: Mixed) -> Mixed:
    return _fold(builder, arith.CeilDivSI, dividend, divisor)


def remainder(builder: Builder, dividend: Mixed, divisor: Mixed) -> Mixed:
    """What `divide` leaves, which has the sign of the dividend."""
    return _fold(builder, arith.RemSI, dividend, divisor)


def minimum(builder: Builder, lhs: Mixed, rhs: Mixed) -> Mixed:
    return _fold(builder, arith.MinSI, lhs, rhs)


def maximum(builder: Builder, lhs: Mixed, rhs: Mixed) -> Mixed:
    return _fold(builder, arith.MaxSI, lhs, rhs)


def compare(builder: Builder, predicate: str, lhs: Mixed, rhs: Mixed) -> bool | Value:
    """The answer if it is known, or else an `i1`. The predicate is one of `arith.cmpi`, such as "slt"."""
    answer = _fold(builder, partial(arith.CmpI, predicate=predicate), lhs, rhs)
    return bool(answer) if isinstance(answer, int) else answer


def as_condition(builder: Builder, answer: bool | Value) -> Value:
    """What `compare` gave, as an `i1`."""
    return bool_constant(builder, answer) if isinstance(answer, bool) else answer


def _fold(builder: Builder, make: Callable[..., Operation], lhs: Mixed, rhs: Mixed) -> Mixed:
    with builder.rewriter.listening(NewOps()) as new:
        result = folded(builder.fold(make(lhs=as_value(builder, lhs), rhs=as_value(builder, rhs))))
    for op in new.ops:
        if isinstance(op, arith.Constant) and not op.result.is_used:
            builder.rewriter.erase(op)
    return result
