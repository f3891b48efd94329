"""Replaces a loop that runs once by its body."""

from __future__ import annotations

from payload_ir.analysis.indices.trip_counts import trip_count
from payload_ir.dialects import affine, scf
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.affine import apply
from payload_ir.transforms.building.arith import as_value, as_values
from payload_ir.transforms.building.control import inline_forall, inline_parallel, replace_by_block
from payload_ir.transforms.loops.ranges import static_affine_trip_count


def promote_if_one_iteration(rewriter: Rewriter, loop: Operation) -> None:
    """Leaves the loop alone unless its bounds show that it runs exactly once."""
    builder = rewriter.before(loop)
    match loop:
        case scf.For() if trip_count(loop.bounds[0], unsigned=loop.unsigned) == 1:
            replace_by_block(rewriter, loop, loop.body.entry, [loop.lower, *loop.inits])
        case affine.For() if static_affine_trip_count(loop) == 1:
            start = as_value(builder, apply(builder, loop.lower_map, loop.lower_operands))
            replace_by_block(rewriter, loop, loop.body.entry, [start, *loop.inits])
        case scf.Forall() if all(trip_count(limits) == 1 for limits in loop.bounds):
            inline_forall(rewriter, loop, as_values(builder, [limits.lower for limits in loop.bounds]))
        case scf.Parallel() if all(trip_count(limits) == 1 for limits in loop.bounds):
            inline_parallel(rewriter, loop)
