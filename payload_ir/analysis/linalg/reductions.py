"""How the body of a structured op accumulates into its inits."""

from __future__ import annotations

from payload_ir.dialects import arith, linalg
from payload_ir.dialects.arith.reductions import reduction_kind_of
from payload_ir.ir.graph import Operation
from payload_ir.schema.traits import has_no_effects


def combiner_of(op: linalg.Structured, init: int) -> Operation | None:
    """The `f` of a body that yields `f(old, x)` or `f(x, old)` for an init, and has no other use for either.

    This is MLIR's `matchReduction`, for a single combiner op.
    """
    old, new = op.init_arguments[init], op.yielded[init]
    combiner = new.producer
    if combiner is None or len(combiner.operands) != 2 or old not in combiner.operands:
        return None
    return combiner if old.has_one_use and new.has_one_use else None


def depends_on_order(op: linalg.Structured) -> bool:
    """Whether reordering the reduction loops could change more than the rounding of floats."""
    for init, old in enumerate(op.init_arguments):
        combiner = combiner_of(op, init)
        subtracts = isinstance(combiner, arith.SubI | arith.SubF) and combiner.operands[0] is old
        if old.is_used and not (reduction_kind_of(combiner) or subtracts):
            return True
    return not all(map(has_no_effects, op.body.ops))
