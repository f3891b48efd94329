"""Simplifies `affine.for`, `affine.parallel` and `affine.if`."""

from __future__ import annotations

from payload_ir.analysis.indices.affine_maps import canonical, composed
from payload_ir.analysis.indices.trip_counts import constant_trip_counts
from payload_ir.dialects import affine
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.control import replace_by_block
from payload_ir.transforms.canonicalization.affine.counters import without_dominated_results
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded


def _trips(loop: affine.For) -> int | None:
    return constant_trip_counts(loop)[0] if loop.bounds else None


def _simplest_limit(limit: BoundMap, *, greatest: bool) -> BoundMap:
    limit = without_dominated_results(canonical(composed(limit)), greatest=greatest)
    if (number := limit.map.single_constant) is not None:
        return BoundMap(AffineMap.constant(number))
    return BoundMap(limit.map.with_results(dict.fromkeys(limit.map.results)), limit.operands)


@IN_PLACE_FOLDS.of(affine.For)
def simplify_bounds(loop: affine.For, rewriter: Rewriter) -> bool:
    lower, upper = _simplest_limit(loop.lower, greatest=True), _simplest_limit(loop.upper, greatest=False)
    if (lower.map, upper.map) == (loop.lower_map, loop.upper_map):
        return rewriter.no_match("the bounds are as simple as they get")
    rewriter.update(
        loop, lower_map=lower.map, lower_operands=lower.operands, upper_map=upper.map, upper_operands=upper.operands
    )
    return True


@FOLDS.of(affine.For)
def _idle_loop(loop: affine.For) -> Folded:
    """A loop that never runs, or that only yields, gives its inits or the yielded values."""
    trips, body = _trips(loop), loop.body.entry
    if not loop.results or (trips != 0 and body.first is not body.last):
        return None
    if trips == 0 or loop.yielded == tuple(loop.iter_args):
        return loop.inits
    if trips is None or loop.induction_variable in loop.yielded:
        return None
    inits: dict[Value, Value] = dict(zip(loop.iter_args, loop.inits, strict=True))
    is_shuffled = any(new in inits and new is not old for new, old in zip(loop.yielded, loop.iter_args, strict=True))
    return None if is_shuffled and trips > 1 else [inits.get(value, value) for value in loop.yielded]


@IN_PLACE_FOLDS.of(affine.Parallel)
def compose_bounds(loop: affine.Parallel, rewriter: Rewriter) -> bool:
    """A bound that is an `affine.apply` moves into the loop's own map."""
    lower, upper = composed(loop.lower), composed(loop.upper)
    if (lower, upper) == (loop.lower, loop.upper):
        return rewriter.no_match("composing leaves the bounds as they are")
    rewriter.update(loop, lower_map=lower.map, upper_map=upper.map, inputs=[*lower.operands, *upper.operands])
    return True


@IN_PLACE_FOLDS.of(affine.If)
def compose_condition(op: affine.If, rewriter: Rewriter) -> bool:
    """An operand that is an `affine.apply` moves into the condition."""
    is_computed = any(isinstance(value.producer, affine.Apply) for value in op.operands)
    constraints = canonical(composed(op.constraints) if is_computed else op.constraints)
    if constraints == op.constraints:
        return rewriter.no_match("the condition is as simple as it gets")
    rewriter.update(op, condition=op.condition.with_map(constraints.map), inputs=constraints.operands)
    return True


@PATTERNS.of(affine.If)
def drop_empty_else(op: affine.If, rewriter: Rewriter) -> bool:
    blocks = op.else_region.blocks
    if op.results or not blocks or blocks[0].first is not blocks[0].last:
        return rewriter.no_match("it has results, or no empty else block")
    rewriter.erase_blocks(blocks)
    return True


@PATTERNS.of(affine.If)
def take_known_branch(op: affine.If, rewriter: Rewriter) -> bool:
    """`if (0 == 0) A else B` becomes A, and `if (1 == 0) A else B` becomes B."""
    number = op.condition.as_map.single_constant
    if number not in (0, 1) or op.condition.equalities != (True,):
        return rewriter.no_match("the condition is neither `0 == 0` nor `1 == 0`")
    branch = op.regions[number == 1]
    if branch.blocks:
        replace_by_block(rewriter, op, branch.entry)
    else:
        rewriter.erase(op)
    return True
