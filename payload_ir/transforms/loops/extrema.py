"""Simplifies an `affine.min` or `affine.max` by value bounds: MLIR's `simplifyAffineMinMaxOps`."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.indices.affine_maps import composed
from payload_ir.analysis.indices.bounds import Assumption, proves
from payload_ir.dialects import affine
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineExpr
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building import affine as arithmetic
from payload_ir.transforms.building.arith import as_value
from payload_ir.transforms.canonicalization.driver import apply_patterns_to_ops
from payload_ir.transforms.canonicalization.tables import CANONICALIZATION


def drop_needless_options(rewriter: Rewriter, op: affine.Extremum) -> bool:
    """Drops each result of the map that another one always beats, and says whether there were any.

    affine.min(n, n + 4, m)   ->   affine.min(n, m)
    """
    kept = _needed_options(op, op.bound_map)
    if len(kept) == len(op.map.results):
        return False
    builder, choose = rewriter.before(op), arithmetic.maximum if isinstance(op, affine.Max) else arithmetic.minimum
    rewriter.replace(op, [as_value(builder, choose(builder, op.operands, op.map.with_results(kept)))])
    return True


def decide_extrema(rewriter: Rewriter, ops: Sequence[affine.Extremum], assume: Assumption) -> None:
    """Replaces each op by the option that it always chooses, given some facts, and canonicalizes it.

    affine.min(50, 100 - n), where n < 20   ->   50
    """
    patterns = PatternSet(CANONICALIZATION)

    @patterns.of(affine.Extremum)
    def take_only_option(op: affine.Extremum, rewriter: Rewriter) -> bool:
        bound = composed(op.bound_map)
        if len(kept := _needed_options(op, bound, assume)) != 1:
            return rewriter.no_match("no option is known always to be chosen")
        rewriter.replace(op, affine.Apply(map=bound.map.with_results(kept), inputs=bound.operands))
        return True

    apply_patterns_to_ops(rewriter, ops[::-1], patterns)


def _needed_options(op: affine.Extremum, bound: BoundMap, assume: Assumption | None = None) -> list[AffineExpr]:
    def beats(option: AffineExpr, other: AffineExpr) -> bool:
        margin = BoundMap(bound.map.with_results([option - other]), bound.operands)
        return proves(margin, ">=" if isinstance(op, affine.Max) else "<=", 0, assume)

    kept = list(dict.fromkeys(bound.map.results))
    # Of two equal options, a constant is the one to keep.
    for option in sorted(kept, key=lambda option: option.constant is not None):
        if any(beats(other, option) for other in kept if other is not option):
            kept.remove(option)
    return kept
