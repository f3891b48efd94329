"""Reorders the loops of a generic op."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.linalg.iteration_order import IterationOrder
from payload_ir.dialects import linalg
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.permutations import inverse, is_permutation
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.structured.overflow import drop_overflow_flags


def interchange(rewriter: Rewriter, op: linalg.Generic, order: Sequence[int]) -> None:
    """Makes the loop that was at `order[i]` the i-th. With `[1, 0]`, `(d0, d1) -> (d0)` becomes `(d0, d1) -> (d1)`."""
    if len(order) != op.num_loops or not is_permutation(order):
        raise Refusal(f"{list(order)} is not a permutation of the op's {op.num_loops} loops", op.location)
    iterations = IterationOrder(op, rewriter.analyses)
    if not iterations.allows(order):
        raise Refusal("the result depends on the order of the loops, which would change", op.location)
    if not iterations.is_kept_by(order):
        drop_overflow_flags(rewriter, op)
    new_positions = inverse(order)
    old_loops = AffineMap.permutation(new_positions)
    rewriter.update(
        op,
        indexing_maps=[map.compose(old_loops) for map in op.indexing_maps],
        iterator_types=[op.iterator_types[loop] for loop in order],
    )
    for index in op.index_ops:
        rewriter.update(index, dim=new_positions[index.dim])
