"""Simplifies an `affine.min` or `affine.max` by value bounds: MLIR's `simplifyAffineMinMaxOps`."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds import proves
from payload_ir.dialects import affine
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineExpr
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building import affine as arithmetic
from payload_ir.transforms.building.arith import as_value


def drop_needless_options(rewriter: Rewriter, op: affine.Extremum) -> bool:
    """Drops each result of the map that another one always beats, and says whether there were any.

    affine.min(n, n + 4, m)   ->   affine.min(n, m)
    """
    is_max = isinstance(op, affine.Max)

    def beats(option: AffineExpr, other: AffineExpr) -> bool:
        margin = BoundMap(op.map.with_results([option - other]), op.operands)
        return proves(margin, ">=" if is_max else "<=", 0)

    kept = list(dict.fromkeys(op.map.results))
    # Of two equal options, a constant is the one to keep.
    for option in sorted(kept, key=lambda option: option.constant is not None):
        if any(beats(other, option) for other in kept if other is not option):
            kept.remove(option)
    if len(kept) == len(op.map.results):
        return False
    builder, choose = rewriter.before(op), arithmetic.maximum if is_max else arithmetic.minimum
    rewriter.replace(op, [as_value(builder, choose(builder, op.operands, op.map.with_results(kept)))])
    return True
