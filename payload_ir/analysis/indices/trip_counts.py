"""How many times a loop runs, where its bounds show it."""

from __future__ import annotations

from payload_ir.dialects import arith
from payload_ir.ir.graph import Value
from payload_ir.ir.types import IndexType, IntegerType
from payload_ir.schema import Bounds
from payload_ir.schema.mixed import Mixed, constant_int


def trip_count(bounds: Bounds, *, unsigned: bool = False) -> int | None:
    """None also where the step is not positive, unless the range is empty."""
    span, step = _span(bounds.lower, bounds.upper, unsigned), _number(bounds.step, unsigned)
    if span is not None and span <= 0:
        return 0
    return None if span is None or step is None or step <= 0 else -(-span // step)


def _span(lower: Mixed, upper: Mixed, unsigned: bool) -> int | None:
    if lower == upper:
        return 0
    first, end = _number(lower, unsigned), _number(upper, unsigned)
    if first is not None and end is not None:
        return end - first
    total = upper.producer if isinstance(upper, Value) else None
    if not isinstance(total, arith.AddI) or ("nuw" if unsigned else "nsw") not in total.overflow.flags:
        return None
    if total.lhs is lower:
        return _number(total.rhs, unsigned)
    return _number(total.lhs, unsigned) if total.rhs is lower else None


def _number(item: Mixed, unsigned: bool) -> int | None:
    number = constant_int(item)
    if number is None or isinstance(item, int) or not isinstance(item.type, IntegerType | IndexType):
        return number
    modulus = 1 << item.type.width
    return number % modulus if unsigned else (number + modulus // 2) % modulus - modulus // 2


def runs_once(bounds: Bounds) -> bool:
    """Whether they are numbers that give one iteration."""
    lower, upper, step = map(constant_int, bounds)
    return lower is not None and upper is not None and step is not None and lower < upper <= lower + step
