"""When branches and loops cannot fault: they end, and what they decide on is not poison."""

from __future__ import annotations

from collections.abc import Iterable

from payload_ir.analysis.indices.bounds import proves
from payload_ir.analysis.speculation.requirements import IS_VALID
from payload_ir.dialects import arith, index, scf, ub, vector
from payload_ir.dialects.arith.arithmetic import MaybeExact, Overflowing
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import explore
from payload_ir.ir.types import IntegerType, element_type
from payload_ir.schema import Loop
from payload_ir.schema.mixed import constant_int


@IS_VALID.of(scf.If, scf.IndexSwitch)
def _branch(op: Operation) -> bool:
    return _are_defined(op.operands)


@IS_VALID.of(scf.For, scf.Forall, scf.Parallel, scf.While)
def _loop(op: Loop) -> bool:
    """One without bounds may never end."""
    if op.bounds is None or not all(constant_int(it.step) == 1 or proves(it.step, ">", 0) for it in op.bounds):
        return False
    return _are_defined(item for bounds in op.bounds for item in bounds if isinstance(item, Value))


def _are_defined(values: Iterable[Value]) -> bool:
    """Poison itself may leave a loop, so this looks at all that the values are computed from."""
    behind = explore(values, lambda value: value.producer.operands if value.producer else ())
    return not any(value.producer and _may_make_poison(value.producer) for value in behind)


def _may_make_poison(op: Operation) -> bool:
    if (isinstance(op, Overflowing) and op.overflow.flags) or (isinstance(op, MaybeExact) and op.exact):
        return True
    if isinstance(op, arith.ShLI | arith.ShRSI | arith.ShRUI | index.Shl | index.ShrS | index.ShrU):
        amount, number = op.operands[1], element_type(op.results[0].type)
        width = number.width if isinstance(number, IntegerType) else 32
        return not (proves(amount, ">=", 0) and proves(amount, "<", width))
    if isinstance(op, vector.Extract):
        return len(op.operands) > 1
    return isinstance(op, ub.Poison | arith.FPToSI | arith.FPToUI)
