"""Simplifies an `affine.min` or `affine.max` by value bounds: MLIR's `simplifyAffineMinMaxOps`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice

from payload_ir.analysis.indices.affine_maps import composed
from payload_ir.analysis.indices.bounds import Assumption, Facts, proves
from payload_ir.dialects import affine
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineExpr
from payload_ir.ir.graph import Value
from payload_ir.ir.reachability import explore
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import constant_int
from payload_ir.transforms.building import affine as arithmetic
from payload_ir.transforms.building.arith import as_value
from payload_ir.transforms.canonicalization.driver import apply_patterns_to_ops
from payload_ir.transforms.canonicalization.tables import CANONICALIZATION

_MOST_INPUTS = 8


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


def decide_extrema(
    rewriter: Rewriter, ops: Sequence[affine.Extremum], ranges: Iterable[tuple[Value, int, int]]
) -> None:
    """Replaces each op by the option that it always chooses, given half-open ranges, and canonicalizes it.

    affine.min(50, 100 - n), where n < 20   ->   50
    """
    patterns, assume = PatternSet(CANONICALIZATION), _assuming(ranges)

    @patterns.of(affine.Extremum)
    def take_only_option(op: affine.Extremum, rewriter: Rewriter) -> bool:
        bound = composed(op.bound_map)
        if len(kept := _needed_options(op, bound, assume)) != 1:
            return rewriter.no_match("no option is known always to be chosen")
        rewriter.replace(op, affine.Apply(map=bound.map.with_results(kept), inputs=bound.operands))
        return True

    apply_patterns_to_ops(rewriter, ops[::-1], patterns)


def _assuming(ranges: Iterable[tuple[Value, int, int]]) -> Assumption:
    """A query is told of a range when it comes to that value, or to one that the value is computed from."""

    def state(value: Value, lower: int, upper: int, facts: Facts) -> None:
        facts.at_most(lower, value)
        facts.at_most(value, upper, gap=1)

    def operands(value: Value) -> Iterable[Value]:
        return (each for each in value.producer.operands if constant_int(each) is None) if value.producer else ()

    by_input = defaultdict[Value, list[Assumption]](list)
    for value, lower, upper in ranges:
        for each in islice(explore([value], operands), _MOST_INPUTS):
            by_input[each].append(partial(state, value, lower, upper))

    def assume(facts: Facts) -> None:
        facts.on_demand = by_input

    return assume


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
