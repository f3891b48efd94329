"""Replaces a loop that runs once by its body."""

from __future__ import annotations

from payload_ir.analysis.indices.trip_counts import constant_trip_counts
from payload_ir.dialects import affine, func, scf
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import IsolatedFromAbove, Loop
from payload_ir.transforms.building.affine import apply
from payload_ir.transforms.building.arith import as_value, as_values
from payload_ir.transforms.building.control import inline_forall, inline_parallel, replace_by_block


def promote_if_one_iteration(rewriter: Rewriter, loop: Loop) -> None:
    """Leaves the loop alone unless its bounds show that it runs exactly once.

    for i = 3 to 5 step 2 { body(i) }   ->   body(3)
    """
    if any(trips != 1 for trips in constant_trip_counts(loop)):
        return
    builder = rewriter.before(loop)
    match loop:
        case scf.For():
            replace_by_block(rewriter, loop, loop.body.entry, [loop.lower, *loop.inits])
        case affine.For():
            first = apply(builder, loop.lower_map, loop.lower_operands)
            scope = loop.enclosing(IsolatedFromAbove)
            # Like mlir-opt, this puts a constant at the start of the function.
            start = as_value(rewriter.at_start(scope.body.entry) if isinstance(scope, func.Func) else builder, first)
            replace_by_block(rewriter, loop, loop.body.entry, [start, *loop.inits])
        case scf.Forall():
            inline_forall(rewriter, loop, as_values(builder, [limits.lower for limits in loop.bounds]))
        case scf.Parallel():
            inline_parallel(rewriter, loop)
